"""The metrics. Their values equal scikit-learn's, without its checks on every call."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from advisor.errors import InputError
from advisor.table_options import TaskName

SHORTFALL = "_shortfall"  # ends the name of a user's scorer that is taken as an error


@dataclass(frozen=True)
class Predictions:
    """What a fit says of some rows, beside the truth."""

    truth: np.ndarray
    output: np.ndarray  # a column of scores for each class, or one number for each row
    weights: np.ndarray
    are_probabilities: bool = True
    rarer: int = 1  # the class that two-class average precision is about
    stated: np.ndarray | None = None  # the predicted classes, where they need not follow from the scores

    def take(self, rows: np.ndarray | slice) -> Predictions:
        stated = None if self.stated is None else self.stated[rows]
        return replace(
            self, truth=self.truth[rows], output=self.output[rows], weights=self.weights[rows], stated=stated
        )

    @cached_property
    def classes(self) -> np.ndarray:
        if self.stated is not None:
            return self.stated
        if self.are_probabilities:
            return self.output.argmax(axis=1)
        if self.output.shape[1] == 2:
            return (self.output[:, 1] >= 0).astype(int)
        # SVC's decision values are votes plus a tie-breaker under 1/3, which its own predict ignores.
        return self.output.round().argmax(axis=1)

    @cached_property
    def counts(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each class: its rows, the rows predicted as it, and the rows that are both."""
        size, hits = self.output.shape[1], self.weights * (self.classes == self.truth)
        return (
            np.bincount(self.truth, self.weights, size),
            np.bincount(self.classes, self.weights, size),
            np.bincount(self.truth, hits, size),
        )

    @cached_property
    def ranking(self) -> tuple[float, float]:
        """AUC and average precision. With more than two classes, each against the rest, macro."""
        present = np.flatnonzero(self.counts[0]).tolist()
        if len(present) < 2:
            return np.nan, np.nan
        if self.output.shape[1] == 2:
            of_second = self._against_rest(1)
            return of_second if self.rarer else (of_second[0], self._against_rest(0)[1])
        auc, average_precision = np.mean([self._against_rest(index) for index in present], axis=0)
        return auc, average_precision

    def _against_rest(self, index: int) -> tuple[float, float]:
        score = self.output[:, index]
        order = np.argsort(-score)
        order = order[self.weights[order] > 0]
        last_of_tie = np.append(np.flatnonzero(np.diff(score[order])), len(order) - 1)
        hits = np.cumsum((self.weights * (self.truth == index))[order])[last_of_tie]
        ranked = np.cumsum(self.weights[order])[last_of_tie]
        misses = ranked - hits
        new_hits, new_misses = hits.copy(), misses.copy()
        new_hits[1:] -= hits[:-1]
        new_misses[1:] -= misses[:-1]
        auc = new_misses @ (hits - new_hits / 2) / (hits[-1] * misses[-1])
        return auc, new_hits @ (hits / ranked) / hits[-1]

    def mean(self, values: np.ndarray) -> float:
        return self.weights @ values / self.weights.sum()


def _accuracy(p: Predictions) -> float:
    return p.counts[2].sum() / p.counts[0].sum()


def _balanced_accuracy(p: Predictions) -> float:
    true, _, correct = p.counts
    return (correct[true > 0] / true[true > 0]).mean()


def _f1(p: Predictions) -> float:
    true, predicted, correct = p.counts
    named = true + predicted > 0
    return (2 * correct[named] / (true + predicted)[named]).mean()


def _log_loss(p: Predictions) -> float:
    if not p.are_probabilities:
        return np.nan
    tiny = np.finfo(p.output.dtype).eps
    return -p.mean(np.log(p.output[np.arange(len(p.truth)), p.truth].clip(tiny, 1 - tiny)))


def _r2(p: Predictions) -> float:
    if np.ptp(p.truth) == 0:
        return np.nan
    return 1 - p.mean((p.truth - p.output) ** 2) / p.mean((p.truth - p.mean(p.truth)) ** 2)


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    sklearn_name: str
    task: TaskName
    function: Callable[[Predictions], float]
    is_error: bool = False  # lower is better, and a gain is a share of the baseline's error
    class_weights: bool = False  # whether a search may use them; under the other metrics they only spoil probabilities
    needs_probabilities: bool = False
    lowest: float = 0.0
    similar_to: str = ""  # for a user's scorer: the metric whose record the metamodels go by
    naive_error: float = 0.0  # for a user's scorer: that of predicting a constant

    @property
    def measured_as(self) -> str:
        return self.similar_to or self.name

    @property
    def served_as(self) -> str:
        """The metric whose algorithms suit it."""
        return "log_loss" if self.needs_probabilities else "auc" if self.similar_to else self.name

    @property
    def highest(self) -> float:
        return np.inf if self.is_error else 1.0

    def merit(self, score: np.ndarray | float, baseline: np.ndarray | float) -> np.ndarray:
        """A score on the scale where higher is better, and where differences are gains."""
        return np.asarray(-score / np.maximum(baseline, 1e-300) if self.is_error else score)

    def gain(self, score: np.ndarray | float, baseline: np.ndarray | float) -> np.ndarray:
        return self.merit(score, baseline) - self.merit(baseline, baseline)

    def after_gain(self, baseline: float, gain: float) -> float:
        return baseline * (1 - gain) if self.is_error else baseline + gain

    def format_gain(self, gain: float, sign: str = "") -> str:
        return f"{gain:{sign}z.1%}" if self.is_error else f"{gain:{sign}z.3f}"

    def format_score(self, score: float) -> str:
        return f"{score:,.0f}" if abs(score) >= 1000 else f"{score:#.4g}" if self.is_error else f"{score:z.3f}"


METRICS = {
    metric.name: metric
    for metric in (
        Metric("auc", "AUC", "roc_auc", "classification", lambda p: p.ranking[0]),
        Metric("accuracy", "Accuracy", "accuracy", "classification", _accuracy, class_weights=True),
        Metric(
            "balanced_accuracy",
            "Balanced accuracy",
            "balanced_accuracy",
            "classification",
            _balanced_accuracy,
            class_weights=True,
        ),
        Metric("f1", "Macro F1", "f1_macro", "classification", _f1, class_weights=True),
        Metric("average_precision", "Average precision", "average_precision", "classification", lambda p: p.ranking[1]),
        Metric(
            "log_loss", "Log loss", "neg_log_loss", "classification", _log_loss, is_error=True, needs_probabilities=True
        ),
        Metric(
            "rmse",
            "RMSE",
            "neg_root_mean_squared_error",
            "regression",
            lambda p: np.sqrt(p.mean((p.truth - p.output) ** 2)),
            is_error=True,
        ),
        Metric(
            "mae",
            "MAE",
            "neg_mean_absolute_error",
            "regression",
            lambda p: p.mean(abs(p.truth - p.output)),
            is_error=True,
        ),
        Metric("r2", "R²", "r2", "regression", _r2, lowest=-np.inf),
    )
}
_SPELLINGS = METRICS | {metric.sklearn_name: metric for metric in METRICS.values()} | {"roc_auc_ovr": METRICS["auc"]}


def is_ours(name: object) -> bool:
    return isinstance(name, str) and name in _SPELLINGS


def metric_of_result(name: str, task: TaskName) -> Metric:
    """A result keeps only the name of a user's scorer, which is enough to show and compare its scores."""
    return METRICS.get(name) or Metric(name, name, name, task, lambda _: np.nan, is_error=name.endswith(SHORTFALL))


def find_metric(name: str) -> Metric:
    if not is_ours(name):
        raise InputError("bad_option", f"Unknown metric {name!r}. Choose from {', '.join(METRICS)}.")
    return _SPELLINGS[name]
