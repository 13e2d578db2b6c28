"""Runs the measuring protocol for one algorithm on one dataset."""

import math
import time
from dataclasses import dataclass, field

import numpy as np

from advisor.algorithms import Algorithm, Params, Shape
from advisor.tables import Dataset
from advisor.trials.fitting import PreparedSplit, describe_failure, prepare_split, run_fit, warm_up
from advisor.trials.machine import library_versions, speed_index
from advisor.trials.measurement import Measurement
from advisor.trials.metrics import STORED_METRICS
from advisor.trials.sandbox import Sandbox, WorkerLost, cpu_deadline
from advisor.trials.splits import Split, count_fits, folds_to_run, protocol_splits

MIN_DEADLINE_SECONDS = 120
DEADLINE_IN_MEAN_FITS = 30
WALL_PER_CPU_SECOND = 10  # a backstop for a fit that hangs without using the CPU
SET_UP_WALL_SECONDS = 1800

# In the worker: the splits of the dataset being measured, encoded once for all its trials.
_prepared: list[PreparedSplit] = []


class OutOfTime(Exception):
    """The run's time limit came before the measurement was complete. Nothing of it is kept."""


@dataclass
class _Trial:
    seconds: np.ndarray  # fits x (fit, predict)
    failure: str = ""
    scores: list[np.ndarray] = field(default_factory=list)
    predictions: list[np.ndarray] = field(default_factory=list)


def estimate_seconds(algorithm: Algorithm, shape: Shape) -> float:
    """Rough CPU seconds of a whole measurement."""
    fits = (algorithm.n_settings + 1) * count_fits(shape.rows, min(shape.class_counts))
    return fits * algorithm.cost.fit_seconds(shape)


def _load(dataset: Dataset, splits: list[Split], algorithm: Algorithm) -> dict[str, str]:
    _prepared.clear()
    warm_up(algorithm.name)
    _prepared.extend(prepare_split(dataset, split) for split in splits)
    return library_versions(algorithm)


def _prepare_seconds(folds: int) -> float:
    return float(np.median([split.seconds for split in _prepared[:folds]]))


def _run_trial(algorithm: Algorithm, params: Params, deadline_seconds: float, keep_predictions: bool) -> _Trial:
    trial = _Trial(np.zeros((len(_prepared), 2)))
    for index, split in enumerate(_prepared):
        started = time.thread_time()
        try:
            with cpu_deadline(deadline_seconds):
                fit = run_fit(algorithm, params, split)
        except Exception as error:
            trial.seconds[index, 0] = time.thread_time() - started
            return _Trial(trial.seconds, describe_failure(error))
        trial.seconds[index] = fit.fit_seconds, fit.predict_seconds
        trial.scores.append(fit.scores)
        if keep_predictions:
            trial.predictions.append(fit.predictions)
    return trial


def measure(
    dataset: Dataset,
    algorithm: Algorithm,
    sandbox: Sandbox,
    *,
    repeat: int = 0,
    deadline_seconds: float | None = None,
    time_limit_seconds: float = math.inf,
    keep_predictions: bool = False,
) -> tuple[Measurement, dict[str, np.ndarray]]:
    """The measurement and, if asked for, each trial's held-out predictions in the order of the splits' blocks."""
    stop_at = time.monotonic() + time_limit_seconds
    shape, content_hash = Shape.of(dataset), dataset.content_hash()
    splits, folds = protocol_splits(dataset.labels, repeat), folds_to_run(shape.rows, min(shape.class_counts))
    deadline = deadline_seconds or max(MIN_DEADLINE_SECONDS, DEADLINE_IN_MEAN_FITS * algorithm.cost.fit_seconds(shape))
    wall_seconds = deadline * max(WALL_PER_CPU_SECOND, 2 * len(splits))

    def failed(cause: str) -> tuple[Measurement, dict[str, np.ndarray]]:
        record = Measurement(
            dataset=content_hash, algorithm=algorithm.name, repeat=repeat, status="failed", cause=cause
        )
        return record, {}

    trials: list[_Trial] = []
    versions = None
    for params in algorithm.trial_params(shape):
        if versions is None:
            try:
                versions = sandbox.call(_load, dataset, splits, algorithm, wall_seconds=SET_UP_WALL_SECONDS)
            except (WorkerLost, MemoryError, ValueError) as error:
                return failed(f"preparing the table: {describe_failure(error)}")
            recorded_versions = versions
            prepare_seconds = sandbox.call(_prepare_seconds, folds, wall_seconds=SET_UP_WALL_SECONDS)
            speed = sandbox.call(speed_index, wall_seconds=SET_UP_WALL_SECONDS)
        started = time.monotonic()
        allowed = min(wall_seconds, stop_at - started)
        if allowed <= 0:
            raise OutOfTime
        try:
            trial = sandbox.call(_run_trial, algorithm, params, deadline, keep_predictions, wall_seconds=allowed)
        except WorkerLost as lost:
            if time.monotonic() >= stop_at:
                raise OutOfTime from None
            trial, versions = _Trial(np.zeros((len(splits), 2)), lost.cause), None
            trial.seconds[0, 0] = min(deadline, time.monotonic() - started)
        if trial.failure and not trials:
            return failed(f"the default: {trial.failure}")
        trials.append(trial)

    no_scores = np.full((sum(len(split.blocks) for split in splits), len(STORED_METRICS)), np.nan)
    seconds = np.array([trial.seconds for trial in trials], dtype=np.float32)
    measurement = Measurement(
        dataset=content_hash,
        algorithm=algorithm.name,
        repeat=repeat,
        status="ok",
        folds=folds,
        failures=tuple(trial.failure for trial in trials),
        scores=np.array([no_scores if t.failure else np.vstack(t.scores) for t in trials], dtype=np.float32),
        fit_seconds=seconds[..., 0],
        predict_seconds=seconds[..., 1],
        prepare_seconds=prepare_seconds,
        speed_index=(speed + sandbox.call(speed_index, wall_seconds=SET_UP_WALL_SECONDS)) / 2,
        versions=recorded_versions,
    )
    return measurement, {f"trial_{i}": np.vstack(t.predictions) for i, t in enumerate(trials) if t.predictions}
