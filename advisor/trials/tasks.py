"""Classification and regression: all that the core does differently for the two."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from advisor.algorithms import Params
from advisor.errors import InputError
from advisor.table_options import TaskName
from advisor.tables import Dataset
from advisor.trials.metrics import METRICS, Metric, Predictions, find_metric

AMOUNT_STRATA = 10


@dataclass(frozen=True)
class Target:
    """A split's labels as they are fitted, and the way from a fitted estimator back to the truth's terms."""

    fitted: np.ndarray
    predict: Callable[[Any, Any, np.ndarray, np.ndarray], Predictions]  # estimator, matrix, its labels, their weights


@dataclass(frozen=True)
class Task:
    name: TaskName
    strata: Callable[[np.ndarray], np.ndarray]  # from labels, the codes that splits and samples keep in proportion
    can_score: Callable[
        [np.ndarray, np.ndarray], np.ndarray
    ]  # from training and held-out labels, a flag for the latter
    target: Callable[[np.ndarray, int, bool], Target]  # from training labels, the rarer class and whether to scale
    naive_errors: Callable[[np.ndarray], dict[str, float]]  # of predicting a constant, by each metric that is an error
    landmarkers: dict[str, tuple[str, Params]]
    own_metric: Metric | None = None

    @property
    def metrics(self) -> list[Metric]:
        """The default comes first."""
        return [metric for metric in (self.own_metric, *METRICS.values()) if metric and metric.task == self.name]

    def metric(self, name: str | None) -> Metric:
        metric = self.metrics[0] if name is None else find_metric(name)
        if metric.task != self.name:
            choices = ", ".join(own.name for own in self.metrics)
            message = f"{metric.name} is for {metric.task}, but the task is {self.name}. Choose from {choices}."
            raise InputError("bad_option", message)
        return metric


def _class_target(labels: np.ndarray, rarer: int, _scale: bool) -> Target:
    """Classes are renumbered, since training rows that are split by group or time may lack some."""
    classes, codes = np.unique(labels, return_inverse=True)

    def predict(estimator: Any, matrix: Any, truth: np.ndarray, weights: np.ndarray) -> Predictions:
        has_probabilities = hasattr(estimator, "predict_proba")
        if has_probabilities:
            output = estimator.predict_proba(matrix)
        elif hasattr(estimator, "decision_function"):
            output = estimator.decision_function(matrix)
        else:
            output = np.eye(len(classes))[np.ravel(estimator.predict(matrix)).astype(int)]
        output = np.column_stack([-output, output]) if output.ndim == 1 else output
        return Predictions(np.searchsorted(classes, truth), output, weights, has_probabilities, rarer)

    return Target(codes, predict)


def _amount_target(labels: np.ndarray, _rarer: int, scale: bool) -> Target:
    from advisor.tables.matrix import standardise_target

    fitted, mean, spread = standardise_target(labels) if scale else (labels, 0.0, 1.0)

    def predict(estimator: Any, matrix: Any, truth: np.ndarray, weights: np.ndarray) -> Predictions:
        return Predictions(truth, mean + spread * np.asarray(estimator.predict(matrix), dtype=float).ravel(), weights)

    return Target(fitted, predict)


def _amount_strata(labels: np.ndarray) -> np.ndarray:
    edges = np.quantile(labels, np.linspace(0, 1, AMOUNT_STRATA + 1)[1:-1], method="lower")
    return np.unique(np.searchsorted(edges, labels), return_inverse=True)[1]


def _entropy(labels: np.ndarray) -> dict[str, float]:
    shares = np.unique(labels, return_counts=True)[1] / len(labels)
    return {"log_loss": float(-shares @ np.log(shares))}


def _spreads(labels: np.ndarray) -> dict[str, float]:
    return {"rmse": float(labels.std()), "mae": float(abs(labels - labels.mean()).mean())}


_SMALL_TREE = {"max_depth": 6, "min_samples_leaf": 5}

TASKS: dict[TaskName, Task] = {
    "classification": Task(
        "classification",
        strata=lambda labels: labels,
        can_score=lambda trained_on, held_out: np.isin(held_out, trained_on),
        target=_class_target,
        naive_errors=_entropy,
        landmarkers={
            "one_nn": ("knn", {"n_neighbors": 1}),
            "naive_bayes": ("naive_bayes", {}),
            "linear": ("logistic_regression", {"max_iter": 30}),
            "small_tree": ("decision_tree", _SMALL_TREE),
        },
    ),
    "regression": Task(
        "regression",
        strata=_amount_strata,
        can_score=lambda _, held_out: np.ones(len(held_out), dtype=bool),
        target=_amount_target,
        naive_errors=_spreads,
        landmarkers={
            "one_nn": ("knn_regressor", {"n_neighbors": 1}),
            "stump": ("decision_tree_regressor", {"max_depth": 1, "min_samples_leaf": 5}),
            "linear": ("ridge_regressor", {"alpha": 3.0}),
            "small_tree": ("decision_tree_regressor", _SMALL_TREE),
        },
    ),
}


def task_of(dataset: Dataset) -> Task:
    return TASKS[dataset.task] if dataset.metric is None else replace(TASKS[dataset.task], own_metric=dataset.metric)


def naive_errors(dataset: Dataset) -> dict[str, float]:
    own = {dataset.metric.name: dataset.metric.naive_error} if dataset.metric else {}
    return task_of(dataset).naive_errors(dataset.labels) | own


def rarer_class(dataset: Dataset) -> int:
    counts = dataset.class_counts
    return int(len(counts) != 2 or counts[1] <= counts[0])
