"""One timed fit on one prepared split. Measuring, probing and tuning all fit through here."""

import time
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from advisor.algorithms import ALGORITHMS, Algorithm, Params
from advisor.tables import Dataset
from advisor.tables.preparation import make_preparation
from advisor.trials.metrics import rarer_class, score_predictions
from advisor.trials.splits import Split


@dataclass(frozen=True)
class PreparedSplit:
    """A split encoded once, for all the trials that run on it. The held-out blocks lie end to end."""

    train_values: np.ndarray
    train_labels: np.ndarray
    test_values: np.ndarray
    test_labels: np.ndarray
    blocks: tuple[slice, ...]
    n_classes: int
    rarer: int
    seconds: float
    test_weights: np.ndarray | None = None  # where the held-out rows are not in the table's class proportions


@dataclass(frozen=True)
class Fit:
    estimator: Any
    predictions: np.ndarray  # held-out rows x classes
    scores: np.ndarray  # blocks x STORED_METRICS
    fit_seconds: float
    predict_seconds: float


def prepare_split(dataset: Dataset, split: Split) -> PreparedSplit:
    started, preparation = time.thread_time(), make_preparation(dataset.categorical)
    test = np.concatenate(split.blocks)
    ends = np.cumsum([len(block) for block in split.blocks]).tolist()
    return PreparedSplit(
        train_values=np.ascontiguousarray(preparation.fit_transform(dataset.values[split.train])),
        train_labels=dataset.labels[split.train],
        test_values=np.ascontiguousarray(preparation.transform(dataset.values[test])),
        test_labels=dataset.labels[test],
        blocks=tuple(slice(start, end) for start, end in zip([0, *ends], ends, strict=False)),
        n_classes=len(dataset.class_names),
        rarer=rarer_class(dataset.class_counts),
        seconds=time.thread_time() - started,
    )


def class_scores(algorithm: Algorithm, estimator: Any, values: np.ndarray) -> np.ndarray:
    """A column of scores for each class that the estimator was trained on."""
    if algorithm.has_probabilities:
        return estimator.predict_proba(values)
    decision = estimator.decision_function(values)
    return np.column_stack([-decision, decision]) if decision.ndim == 1 else decision


def run_fit(algorithm: Algorithm, params: Params, split: PreparedSplit) -> Fit:
    """Seconds are this thread's CPU time, so the caller must hold the libraries to one thread."""
    estimator = algorithm.build(params)
    started = time.thread_time()
    estimator.fit(split.train_values, split.train_labels)
    fitted = time.thread_time()
    predictions = class_scores(algorithm, estimator, split.test_values)
    predicted = time.thread_time()
    if not np.isfinite(predictions).all():
        raise ValueError("the predictions are not finite")
    scores = [
        score_predictions(
            split.test_labels[block],
            predictions[block],
            probabilities=algorithm.has_probabilities,
            rarer=split.rarer,
            weights=None if split.test_weights is None else split.test_weights[block],
        )
        for block in split.blocks
    ]
    return Fit(estimator, predictions, np.array(scores), fitted - started, predicted - fitted)


def describe_failure(error: BaseException) -> str:
    return "out of memory" if isinstance(error, MemoryError) else f"{type(error).__name__}: {error}"[:200]


@cache
def warm_up(name: str) -> None:
    """Load the library and its lazy parts, so that the first timed fit doesn't pay for them."""
    values, labels = np.arange(24.0).reshape(12, 2), np.arange(12) % 2
    algorithm = ALGORITHMS[name]
    class_scores(algorithm, algorithm.build({}).fit(values, labels), values)
