"""The one module that fits and scores a candidate. It runs in a worker process."""

import time
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import sklearn
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.validation import has_fit_parameter

from advisor.algorithms import Params
from advisor.algorithms.boosters import StoppingRows
from advisor.errors import InputError
from advisor.tables import Dataset
from advisor.tables.dataset import take_rows
from advisor.tables.matrix import matrix_encoder
from advisor.trials.candidate import Candidate
from advisor.trials.metrics import Predictions
from advisor.trials.splits import Split, make_splits
from advisor.trials.tasks import task_of
from advisor.trials.trial import FitOptions, SplitRows, Trial, describe_failure
from advisor.trials.worker_process import cpu_deadline

STOPPING_SEED = 3003
REFIT_ROWS = 5000  # with fewer training rows, the ones spent on stopping would show in the score
TRAINING_ROWS_SCORED = 500
MAX_KEPT_BYTES = 2**27  # encoding a larger split again costs little beside its fits


def stopping_split(dataset: Dataset, train: np.ndarray) -> Split:
    """The training rows, as those to fit on and those to stop on: a fifth of few rows, a twentieth of very many."""
    folds = 5 if len(train) < REFIT_ROWS else 10 if len(train) < 100_000 else 20
    # A stretch of time is half of a fold, since the first half of the rows is never held out.
    folds = folds if dataset.times is None else (folds + 1) // 2
    return make_splits(dataset, folds, np.random.RandomState(STOPPING_SEED), rows=train)[0]


def _encode(rows: Dataset, fitted: np.ndarray, candidate: Candidate) -> tuple[Any, Any]:
    """The matrices of the training rows, which come first, and of the rest."""
    n_train, native = len(fitted), candidate.takes_raw_categories
    if candidate.steps is not None:
        train, rest = take_rows(rows.given, slice(n_train)), take_rows(rows.given, slice(n_train, None))
        for _, step in candidate.steps:
            if step not in (None, "passthrough"):
                step = clone(step)
                train = step.fit_transform(train, fitted)
                rest = step.transform(rest)
        return train, rest
    encoder = matrix_encoder(rows.values[:n_train], rows.categorical.tolist(), rows.task, native=native)
    train, rest = encoder.fit_transform(rows.values[:n_train], fitted), encoder.transform(rows.values[n_train:])
    return (train, rest) if native else (np.ascontiguousarray(train), np.ascontiguousarray(rest))


class Matrices:
    """A split encoded once, for all the trials that run on it."""

    def __init__(self, given: SplitRows, candidate: Candidate) -> None:
        started, rows, sizes, native = time.thread_time(), given.rows, given.sizes, candidate.takes_raw_categories
        n_train, self.task = sizes[0], task_of(rows)
        self.target = self.task.target(rows.labels[:n_train], given.rarer, candidate.scales_target)
        self.train, self.held_out = _encode(rows, self.target.fitted, candidate)
        self.labels, self.score_weights = rows.labels, given.score_weights
        self.weights = None if rows.weights is None else rows.weights[:n_train]
        ends = np.cumsum(sizes[1:]).tolist()
        self.blocks = [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]
        self.n_train, self.size = n_train, 8 * rows.n_rows * np.shape(self.train)[-1]
        self._rows = rows if native else None
        self.seconds = time.thread_time() - started

    @cached_property
    def stopping(self) -> Split | None:
        assert self._rows is not None
        try:
            split = stopping_split(self._rows, np.arange(self.n_train))
        except InputError:  # a few groups, or one moment
            return None
        # A booster must see every class that it is to predict.
        lacking = np.flatnonzero(~self.task.can_score(self.labels[split.train], self.labels[: self.n_train]))
        return Split(np.union1d(split.train, lacking), split.blocks)

    def predict(self, estimator: Any) -> Predictions:
        predictions = self.target.predict(estimator, self.held_out, self.labels[self.n_train :], self.score_weights)
        if not np.isfinite(predictions.output).all():
            raise ValueError("the predictions are not finite")
        return predictions

    def predict_training(self, estimator: Any) -> Predictions:
        rows = slice(min(self.n_train, TRAINING_ROWS_SCORED))
        return self.target.predict(estimator, take_rows(self.train, rows), self.labels[rows], np.ones(rows.stop))


def fit_estimator(estimator: Any, matrix: Any, labels: np.ndarray, weights: np.ndarray | None) -> Any:
    if (getattr(estimator, "n_neighbors", None) or 0) > len(labels):
        estimator.set_params(n_neighbors=len(labels))
    last, model = estimator.steps[-1] if isinstance(estimator, Pipeline) else ("", estimator)
    takes_weights = weights is not None and has_fit_parameter(model, "sample_weight")
    estimator.fit(matrix, labels, **{f"{last and last + '__'}sample_weight": weights} if takes_weights else {})
    return estimator


def _class_weights(params: Params, labels: np.ndarray, rows: np.ndarray) -> np.ndarray | None:
    """A fit with class weights must be stopped by a loss with the same weights."""
    if params.get("class_weight"):
        return compute_sample_weight(params["class_weight"], labels)[rows]
    if params.get("scale_pos_weight", 1) != 1:
        return np.where(labels[rows] == 1, params["scale_pos_weight"], 1.0)
    return None


def _fit(candidate: Candidate, setting: Params, matrices: Matrices) -> tuple[Any, int]:
    params, labels, weights, trees = candidate.params(setting), matrices.target.fitted, matrices.weights, 0
    if candidate.boosting and candidate.stops_early(setting):
        trees = 100  # the libraries' own count, where there is nothing to stop on
        if split := matrices.stopping:
            fitted, stop = split.train, split.held_out
            stop_weights = _class_weights(params, labels, stop)
            if weights is not None:
                stop_weights = weights[stop] * (1 if stop_weights is None else stop_weights)
            estimator = candidate.build(params | {"n_estimators": candidate.max_trees})
            trees = candidate.boosting.fit_until_stopped(
                estimator,
                take_rows(matrices.train, fitted),
                labels[fitted],
                None if weights is None else weights[fitted],
                StoppingRows(take_rows(matrices.train, stop), labels[stop], stop_weights),
            )
            if len(labels) >= REFIT_ROWS:
                return estimator, trees
        params = params | {"n_estimators": trees}
    return fit_estimator(candidate.build(params), matrices.train, labels, weights), trees


def _run(candidate: Candidate, setting: Params, matrices: Matrices, options: FitOptions) -> Trial:
    started = time.thread_time()
    estimator, trees = _fit(candidate, setting, matrices)
    fitted = time.thread_time()
    predictions = matrices.predict(estimator)
    if not candidate.is_measured and predictions.output.ndim == 2:  # it may have a threshold or a rule of its own
        predictions = replace(predictions, stated=np.ravel(estimator.predict(matrices.held_out)).astype(int))
    predicted, metrics = time.thread_time(), matrices.task.metrics
    blocks = [predictions.take(block) for block in matrices.blocks]
    training = matrices.predict_training(estimator) if options.score_training else None
    return Trial(
        scores={metric.name: np.array([metric.function(block) for block in blocks]) for metric in metrics},
        training_scores={metric.name: float(metric.function(training)) for metric in metrics if training},
        predictions=predictions if options.keep_predictions else None,
        trees=trees,
        fit_seconds=fitted - started,
        predict_seconds=predicted - fitted,
        prepare_seconds=matrices.seconds,
    )


_matrices: dict[str, Matrices] = {}  # the one used last comes last
_received: dict[str, SplitRows] = {}  # not encoded yet
_warmed: set[str] = set()


def forget_matrices() -> None:
    _matrices.clear()
    _received.clear()


def receive_rows(key: str, rows: SplitRows) -> None:
    _received[key] = rows
    _make_room(rows.rows.values.nbytes)


def _make_room(size: int) -> None:
    while _matrices and size + sum(kept.size for kept in _matrices.values()) > MAX_KEPT_BYTES:
        del _matrices[next(iter(_matrices))]


def _warm_up(candidate: Candidate) -> None:
    """Load the library and its lazy parts, so that the first timed fit doesn't pay for them."""
    if candidate.key not in _warmed:
        estimator, values = candidate.build({}), np.arange(24.0).reshape(12, 2)
        _warmed.add(candidate.key)
        if candidate.is_built_in:
            estimator.fit(values, np.arange(12) % 2).predict(values)


def run_trial(
    candidate: Candidate,
    setting: Params,
    options: FitOptions,
    cpu_seconds: float | None,
    key: str,
) -> Trial | None:
    """None asks for the split's rows, which this worker doesn't hold under `key`."""
    if key not in _matrices and key not in _received:
        return None
    started = time.thread_time()
    try:
        _warm_up(candidate)
        trusted = candidate.is_built_in and not candidate.baseline  # the checks take a fifth of a small fit
        with (
            sklearn.config_context(assume_finite=trusted, skip_parameter_validation=trusted),
            cpu_deadline(cpu_seconds),
        ):
            matrices = Matrices(_received.pop(key), candidate) if key in _received else _matrices.pop(key)
            _make_room(matrices.size)
            _matrices[key] = matrices
            return _run(candidate, setting, matrices, options)
    except Exception as error:  # whatever a fit raises costs that trial only
        return Trial(failure=describe_failure(error), fit_seconds=time.thread_time() - started)
