"""Probes: an algorithm's default and a few settings, fitted on a sample."""

import time
from concurrent.futures import Executor, Future
from dataclasses import dataclass, replace
from importlib.util import find_spec

from advisor.algorithms import Algorithm, Shape
from advisor.features.description import Effort, Probe, Run
from advisor.features.sampling import Sample, Sampler
from advisor.trials.fitting import Fit, class_scores, describe_failure, run_fit, warm_up
from advisor.trials.metrics import score_predictions
from advisor.trials.splits import FOLDS

MIN_TRAIN_ROWS = 500
OVERRUN = 4  # how far past its seconds a probe may go before it gives up folds
SPARE = 0.6  # the share of its seconds that a probe may fill with further rounds
MAX_PROBE_SECONDS = 60
MAX_FIT_SECONDS = 6 * 3600
TRAIN_ROWS_SCORED = 500


@dataclass(frozen=True)
class _ProbeFit:
    fit: Fit
    train_scores: list[float]
    total_seconds: float


def unavailable(algorithm: Algorithm, shape: Shape, effort: Effort) -> Probe | None:
    """Why no advice can be given for this algorithm, if so."""
    library = algorithm.module.partition(".")[0]
    try:
        # Quick advice fits nothing with the library, so it doesn't pay to load it.
        if effort == "standard" or find_spec(library) is None:
            warm_up(algorithm.name)
    except Exception as error:  # a missing OpenMP runtime, for one, is not an ImportError
        return Probe(status="failed", cause=f"{library} can't be loaded. {describe_failure(error)}")
    if algorithm.cost.fit_seconds(shape) > MAX_FIT_SECONDS:
        cause = f"A single fit on {shape.rows:,} rows would take over {MAX_FIT_SECONDS // 3600} hours."
        return Probe(status="too_slow", cause=cause)
    return None


def _size(algorithm: Algorithm, sampler: Sampler, n_runs: int) -> tuple[int, int, float]:
    """Folds, training rows and estimated seconds: the largest sample that the algorithm's allowance pays for."""
    folds, rows = sampler.folds, sampler.max_train_rows

    def seconds() -> float:
        return folds * n_runs * algorithm.cost.fit_seconds(sampler.shape.with_rows(rows * FOLDS // (FOLDS - 1)))

    # A ladder of sizes, so that algorithms often share an encoded sample.
    while seconds() > algorithm.probe_seconds and rows * 0.7 >= max(MIN_TRAIN_ROWS, 5 * sampler.shape.classes):
        rows = int(rows * 0.7)
    while seconds() > OVERRUN * algorithm.probe_seconds and folds > 1:
        folds -= 1
    # More rounds of folds cut the noise of a small table, where they come cheap.
    while seconds() * (1 + sampler.folds / folds) <= SPARE * algorithm.probe_seconds and folds < sampler.max_folds:
        folds = min(folds + sampler.folds, sampler.max_folds)
    return folds, rows, seconds()


def _train_scores(algorithm: Algorithm, fit: Fit, sample: Sample) -> list[float]:
    split = sample.split
    predictions = class_scores(algorithm, fit.estimator, split.train_values[:TRAIN_ROWS_SCORED])
    labels = split.train_labels[:TRAIN_ROWS_SCORED]
    scores = score_predictions(labels, predictions, probabilities=algorithm.has_probabilities, rarer=split.rarer)
    return scores.round(6).tolist()


class RunningProbe:
    """Each fit is a task of its own, so that even one algorithm keeps every thread of the pool busy."""

    def __init__(self, algorithm: Algorithm, portfolio: list[int], sampler: Sampler, pool: Executor) -> None:
        self._algorithm, self._trials, self._sampler = algorithm, [0, *portfolio], sampler
        folds, self._rows, seconds = _size(algorithm, sampler, len(self._trials))
        self._fits: list[list[Future[_ProbeFit]]] = []  # trials x folds
        if seconds <= MAX_PROBE_SECONDS:
            self._fits = [[pool.submit(self._fit, trial, fold) for fold in range(folds)] for trial in self._trials]

    def _fit(self, trial: int, fold: int) -> _ProbeFit:
        started, algorithm = time.thread_time(), self._algorithm
        sample = self._sampler.sample(fold, self._rows)
        fit = run_fit(algorithm, algorithm.params_of(trial, sample.shape), sample.split)
        train_scores = _train_scores(algorithm, fit, sample) if trial == fold == 0 else []
        return _ProbeFit(replace(fit, estimator=None), train_scores, time.thread_time() - started)

    def result(self, speed_index: float) -> Probe:
        if not self._fits:
            return Probe(status="too_slow", cause="Even a small sample of this table is too slow to probe.")
        try:
            done = [[future.result() for future in folds] for folds in self._fits]
        except Exception as error:  # it must cost this algorithm's row only
            return Probe(status="failed", cause=describe_failure(error))
        sample = self._sampler.sample(0, self._rows)
        return Probe(
            status="ok",
            trials=self._trials,
            runs=[Run.of([fold.fit for fold in folds]) for folds in done],
            default_train_scores=done[0][0].train_scores,
            shape=sample.shape,
            rows_probed=len(sample.split.train_labels) + len(sample.split.test_labels),
            speed_index=speed_index,
            total_seconds=sum(fold.total_seconds for folds in done for fold in folds),
        )
