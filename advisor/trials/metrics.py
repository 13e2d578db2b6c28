"""All metrics from one set of predictions. Equal to scikit-learn's, without its per-call checks."""

from typing import Literal, get_args

import numpy as np

Metric = Literal["auc", "accuracy", "balanced_accuracy", "f1", "average_precision"]
METRICS: tuple[Metric, ...] = get_args(Metric)
STORED_METRICS = (*METRICS, "log_loss")


def _auc_and_average_precision(is_positive: np.ndarray, score: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    order = np.argsort(-score)
    last_of_tie = np.append(np.flatnonzero(np.diff(score[order])), len(score) - 1)
    hits = np.cumsum((weights * is_positive)[order])[last_of_tie]
    ranked = np.cumsum(weights[order])[last_of_tie]
    misses = ranked - hits
    new_hits, new_misses = hits.copy(), misses.copy()
    new_hits[1:] -= hits[:-1]
    new_misses[1:] -= misses[:-1]
    auc = new_misses @ (hits - new_hits / 2) / (hits[-1] * misses[-1])
    return auc, new_hits @ (hits / ranked) / hits[-1]


def predicted_classes(scores: np.ndarray, *, probabilities: bool) -> np.ndarray:
    if probabilities:
        return scores.argmax(axis=1)
    if scores.shape[1] == 2:
        return (scores[:, 1] >= 0).astype(int)
    # SVC's decision values are votes plus a tie-breaker under 1/3, which its own predict ignores.
    return scores.round().argmax(axis=1)


def rarer_class(class_counts: tuple[int, ...] | np.ndarray) -> int:
    """The class that two-class average precision is about."""
    return int(class_counts[1] <= class_counts[0])


def score_predictions(
    labels: np.ndarray, scores: np.ndarray, *, probabilities: bool, rarer: int, weights: np.ndarray | None = None
) -> np.ndarray:
    """STORED_METRICS for one block. `scores` has a column a class. Multi-class AUC is one-against-rest, macro."""
    n_classes = scores.shape[1]
    weights = np.ones(len(labels)) if weights is None else weights
    predicted = predicted_classes(scores, probabilities=probabilities)
    true_counts = np.bincount(labels, weights, n_classes)
    correct = np.bincount(labels, weights * (predicted == labels), n_classes)
    true_or_predicted = true_counts + np.bincount(predicted, weights, n_classes)
    present, named = np.flatnonzero(true_counts), np.flatnonzero(true_or_predicted)

    def against_rest(index: int) -> tuple[float, float]:
        return _auc_and_average_precision(labels == index, scores[:, index], weights)

    if len(present) < 2:
        auc = average_precision = np.nan
    elif n_classes == 2:
        auc, average_precision = against_rest(1)
        if rarer == 0:
            average_precision = against_rest(0)[1]
    else:
        auc, average_precision = np.mean([against_rest(index) for index in present.tolist()], axis=0)

    log_loss = np.nan
    if probabilities:
        tiny = np.finfo(scores.dtype).eps
        log_loss = -weights @ np.log(scores[np.arange(len(labels)), labels].clip(tiny, 1 - tiny)) / true_counts.sum()
    accuracy = correct.sum() / true_counts.sum()
    balanced_accuracy = (correct[present] / true_counts[present]).mean()
    f1 = (2 * correct[named] / true_or_predicted[named]).mean()
    return np.array([auc, accuracy, balanced_accuracy, f1, average_precision, log_loss])
