"""Probes: an algorithm's baseline and a few settings, fitted on as much of the table as an allowance pays for."""

from concurrent.futures import Future
from dataclasses import dataclass, replace
from importlib.util import find_spec

from advisor.algorithms import Algorithm, Params, Shape
from advisor.algorithms.boosters import max_trees
from advisor.algorithms.record import weighs_classes
from advisor.features.description import Effort, Portfolio, Probe, Run, compact
from advisor.features.sampling import Sampler
from advisor.trials.candidate import Candidate
from advisor.trials.evaluator import Deadline, Evaluator
from advisor.trials.metrics import Metric
from advisor.trials.splits import FOLDS, Split
from advisor.trials.trial import FitOptions, Request, Trial
from advisor.trials.worker import TIMEOUT

MIN_TRAIN_ROWS = 500
MAX_CELLS = 4_000_000  # of a sample with a column for each level
MAX_RAW_CELLS = 30_000_000
OVERRUN = 4  # how far past its seconds a probe may go before it gives up folds
SPARE = 0.6  # the share of its seconds that a probe may fill with further rounds
THOROUGH = 5  # times the allowance
PROBE_TREES = 250
MAX_PROBE_SECONDS = 60
MAX_FIT_SECONDS = 6 * 3600
PROBE_DEADLINE = Deadline(cpu_seconds=60)
TOO_SLOW = Probe(status="too_slow", cause="Even a small sample of this table is too slow to probe.")


def unavailable(algorithm: Algorithm, shape: Shape) -> Probe | None:
    """Why no advice can be given for this algorithm, if so."""
    library = algorithm.module.partition(".")[0]
    if algorithm.is_measured and find_spec(library) is None:
        return Probe(status="failed", cause=f"{library} can't be loaded, since it is not installed.")
    if algorithm.cost.fit_seconds(shape) > MAX_FIT_SECONDS:
        cause = f"A single fit on {shape.rows:,} rows would take over {MAX_FIT_SECONDS // 3600} hours."
        return Probe(status="too_slow", cause=cause)
    return None


def probed_trials(algorithm: Algorithm, shape: Shape, portfolio: Portfolio) -> list[int]:
    """The numbers of the settings to probe: the algorithm's anchors, if it has any."""
    count = len(algorithm.anchors(shape)) or (0 if algorithm.is_measured else algorithm.probe_settings)
    return list(range(1, 1 + count)) or portfolio[algorithm.key]


def allowance_seconds(algorithm: Algorithm, shape: Shape, effort: Effort = "standard") -> float:
    """It grows with the table, and so with the search that it may save. Small samples mislead most about ensembles."""
    growth = (shape.rows / 4000) ** 0.7 if algorithm.boosting or algorithm.hand_made else (shape.rows / 10_000) ** 0.35
    return algorithm.probe_seconds * max(1, growth) * (THOROUGH if effort == "thorough" else 1)


def modelled_probe_seconds(algorithm: Algorithm, shape: Shape) -> float:
    """Of one fit. A booster's is shorter than a trial's, since it has fewer trees."""
    return algorithm.cost.fit_seconds(shape) * ((PROBE_TREES / max_trees(shape)) ** 0.5 if algorithm.boosting else 1)


def fold_request(candidate: Candidate, setting: Params, fold: int, split: Split) -> Request:
    """The baseline's first fit is scored on its training rows too."""
    return Request(candidate, setting, split, FitOptions(score_training=not setting and fold == 0))


@dataclass(frozen=True)
class _Size:
    folds: int
    train_rows: int
    is_affordable: bool


def _size(algorithm: Algorithm, sampler: Sampler, effort: Effort, baseline: Params) -> _Size:
    """The largest sample that the algorithm's allowance pays for."""
    shape, folds = sampler.shape, sampler.folds
    allowance = allowance_seconds(algorithm, shape, effort)
    rows = min(
        sampler.max_train_rows, MAX_RAW_CELLS // shape.features if algorithm.boosting else MAX_CELLS // shape.width
    )

    trees = baseline.get("n_estimators")
    baseline_fits = max(1, min(trees, 1e9) / PROBE_TREES) if isinstance(trees, int) else 1

    def seconds() -> float:
        of_one = modelled_probe_seconds(algorithm, shape.with_rows(rows * FOLDS // (FOLDS - 1)))
        return folds * (baseline_fits + algorithm.probe_settings) * of_one

    # A ladder of sizes, so that algorithms often share an encoded sample.
    while seconds() > allowance and rows * 0.7 >= max(MIN_TRAIN_ROWS, 5 * shape.classes):
        rows = int(rows * 0.7)
    while seconds() > OVERRUN * allowance and folds > 1:
        folds -= 1
    # More rounds of folds cut the noise of a small table, where they come cheap.
    most = sampler.max_folds if sampler.is_short_of_rows or effort == "thorough" else folds
    while seconds() * (1 + sampler.folds / folds) <= SPARE * allowance and folds < most:
        folds = min(folds + sampler.folds, most)
    return _Size(folds, rows, seconds() <= max(MAX_PROBE_SECONDS, allowance))


class RunningProbe:
    """Each fit is a trial of its own, so that even one algorithm keeps every worker busy."""

    def __init__(
        self,
        algorithm: Algorithm,
        portfolio: list[int],
        sampler: Sampler,
        evaluator: Evaluator,
        effort: Effort,
        metric: Metric | None,
        baseline: Params,
        until: float,
    ) -> None:
        size = _size(algorithm, sampler, effort, baseline)
        self._is_scored_apart, self._neutral = sampler.is_scored_apart, algorithm.neutral_weights
        self._runs: dict[int, list[Future[Trial]]] = {}  # by the number of the setting, a trial for each fold
        self._on_fewer_rows: list[Future[Trial]] = []
        if not size.is_affordable:
            return
        samples = [sampler.sample(fold, size.train_rows) for fold in range(size.folds)]
        self._sample, self._settings = samples[0], algorithm.settings(samples[0].shape)
        self._candidate = candidate = replace(
            Candidate.of(algorithm, self._sample.shape, metric, baseline), max_trees=PROBE_TREES
        )
        allowed = max(MAX_PROBE_SECONDS, OVERRUN * allowance_seconds(algorithm, sampler.shape, effort))
        deadline = Deadline(allowed, until)
        for number in (0, *portfolio):
            setting = self._settings[number]
            if metric is None or metric.class_weights or not weighs_classes(setting, self._neutral):
                self._runs[number] = [
                    evaluator.submit(fold_request(candidate, setting, fold, sample.split), deadline)
                    for fold, sample in enumerate(samples)
                ]
        if size.train_rows < sampler.max_train_rows:
            fewer = (sampler.sample(fold, size.train_rows // 4, size.train_rows) for fold in range(size.folds))
            self._on_fewer_rows = [evaluator.submit(Request(candidate, {}, sample.split), deadline) for sample in fewer]

    @property
    def futures(self) -> list[Future[Trial]]:
        return [*(future for folds in self._runs.values() for future in folds), *self._on_fewer_rows]

    def result(self, speed_index: float) -> Probe:
        if not self._runs:
            return TOO_SLOW
        runs = [[future.result() for future in folds] for folds in self._runs.values()]
        if failure := next((trial.failure for folds in runs for trial in folds if trial.failure), ""):
            return TOO_SLOW if failure == TIMEOUT else Probe(status="failed", cause=failure)
        fewer, split = [future.result() for future in self._on_fewer_rows], self._sample.split
        return Probe(
            status="ok",
            trials=list(self._runs),
            own_baseline=bool(self._candidate.baseline),
            scored_apart=self._is_scored_apart,
            weighted=[weighs_classes(self._settings[number], self._neutral) for number in self._runs],
            runs=[Run.of(folds) for folds in runs],
            on_fewer_rows=Run.of(fewer) if fewer and not any(trial.failure for trial in fewer) else None,
            training_scores={name: compact(score) for name, score in runs[0][0].training_scores.items()},
            max_trees=self._candidate.max_trees if self._candidate.boosting else 0,
            shape=self._sample.shape,
            rows_probed=len(split.train) + len(split.held_out),
            speed_index=speed_index,
            total_seconds=sum(t.seconds for folds in (*runs, fewer) for t in folds)
            + sum(t.prepare_seconds for t in runs[0]),
        )
