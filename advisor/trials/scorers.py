"""A user's scikit-learn scorer as a Metric. It is shown stored predictions, so no fit is repeated for it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import get_scorer
from sklearn.utils.metaestimators import available_if

from advisor.errors import InputError
from advisor.tables import Dataset
from advisor.trials.metrics import METRICS, SHORTFALL, Metric, Predictions
from advisor.trials.trial import describe_failure

MAX_TRIED_ROWS = 20_000


class _Amounts(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    def __init__(self, predictions: Predictions) -> None:
        self.predictions = predictions

    def predict(self, _: Any) -> np.ndarray:
        return self.predictions.output


class _Classes(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """In the user's labels, with the classes sorted as scikit-learn has them."""

    def __init__(self, predictions: Predictions, labels: np.ndarray) -> None:
        self.predictions, self.labels = predictions, labels
        self.classes_, self._scores = np.sort(labels), predictions.output[:, np.argsort(labels)]

    def predict(self, _: Any) -> np.ndarray:
        return self.labels[self.predictions.classes]

    @available_if(lambda self: self.predictions.are_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, _: Any) -> np.ndarray:
        return self._scores

    @available_if(lambda self: not self.predictions.are_probabilities)  # type: ignore[untyped-decorator]
    def decision_function(self, _: Any) -> np.ndarray:
        return self._scores[:, 1] if len(self.labels) == 2 else self._scores


def _perfect(predictions: Predictions) -> Predictions:
    truth, output = predictions.truth, predictions.output
    return Predictions(truth, truth if output.ndim == 1 else np.eye(output.shape[1])[truth], predictions.weights)


@dataclass(frozen=True, eq=False)
class _Scoring:
    scorer: Any
    labels: np.ndarray  # by class code
    takes_weights: bool = False
    is_shortfall: bool = False

    def score(self, p: Predictions) -> float:
        model, truth = (_Classes(p, self.labels), self.labels[p.truth]) if len(self.labels) else (_Amounts(p), p.truth)
        return float(self.scorer(model, None, truth, **{"sample_weight": p.weights} if self.takes_weights else {}))

    def works_on(self, predictions: Predictions) -> bool:
        try:
            self.score(predictions)
        except AttributeError, TypeError, ValueError:
            return False
        return True

    def __call__(self, predictions: Predictions) -> float:
        if predictions.output.shape[1:] not in ((), self.labels.shape):  # the training rows lacked a class
            return np.nan
        try:
            score = self.score(predictions)
        except ValueError:  # as for our metrics, such as on a block of one class
            return np.nan
        return self.score(_perfect(predictions)) - score if self.is_shortfall else score


def _constant(dataset: Dataset) -> Predictions:
    truth = dataset.labels[np.random.RandomState(0).permutation(dataset.n_rows)[:MAX_TRIED_ROWS]]
    usual = dataset.class_counts / dataset.n_rows if dataset.class_names else truth.mean()
    return Predictions(truth, np.full((len(truth), *np.shape(usual)), usual), np.ones(len(truth)))


def _name(given: Any) -> str:
    function = getattr(given, "_score_func", given)  # no public attribute names a scorer
    name = given if isinstance(given, str) else getattr(function, "__name__", type(function).__name__)
    return f"own_{name}" if name in METRICS else name.strip("<>")


def metric_of_scorer(given: Any, dataset: Dataset) -> Metric:
    """Unless perfect predictions score 1, the metric is an error: the shortfall from what they do score."""
    constant, name = _constant(dataset), _name(given)
    try:
        scoring = _Scoring(get_scorer(given), pd.Index(dataset.class_values).to_numpy())
        best, naive = scoring.score(_perfect(constant)), scoring.score(constant)
    except Exception as error:
        cause = describe_failure(error)
        raise InputError("bad_metric", f"{name} can't score this table from predictions alone. {cause}") from None
    if not best > naive:
        message = f"{name} must be higher for better predictions: perfect ones score {best:g}, a constant {naive:g}."
        raise InputError("bad_metric", message)
    takes_weights, is_error = replace(scoring, takes_weights=True).works_on(constant), not np.isclose(best, 1)
    if dataset.weights is not None and not takes_weights:
        raise InputError("bad_metric", f"{name} takes no sample_weight, but the rows have weights.")
    is_of_classes = bool(dataset.class_names)
    needs_probabilities = is_of_classes and not scoring.works_on(replace(constant, are_probabilities=False))
    # A scorer of labels is content with the right ones, whatever the probabilities are.
    is_of_labels = is_of_classes and np.isclose(scoring.score(replace(constant, stated=constant.truth)), best)
    like = ("f1" if is_of_labels else "auc", "log_loss") if is_of_classes else ("r2", "rmse")
    name = name.removeprefix("neg_") + SHORTFALL if is_error else name
    return Metric(
        name,
        name,
        name,
        dataset.task,
        replace(scoring, takes_weights=takes_weights, is_shortfall=is_error),
        is_error=is_error,
        class_weights=bool(is_of_labels),
        needs_probabilities=needs_probabilities,
        lowest=0 if is_error else -np.inf,
        similar_to=like[is_error],
        naive_error=best - naive,
    )
