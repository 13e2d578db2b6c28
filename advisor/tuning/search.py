"""One algorithm's search: it runs the trials that the warm start and a strategy ask for, and keeps the best."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from advisor.advice.advise import Question
from advisor.algorithms import Algorithm, Params, as_plain
from advisor.algorithms.space import Choice, params_at
from advisor.features.probes import fold_request
from advisor.trials.candidate import Candidate
from advisor.trials.evaluator import Deadline, Evaluator
from advisor.trials.protocol import folds_to_run
from advisor.trials.replay import TIE
from advisor.trials.worker import TIMEOUT, WorkerLost
from advisor.tuning.attempt import Attempt
from advisor.tuning.lookahead import Lookahead
from advisor.tuning.neighbours import Neighbours, measured_points
from advisor.tuning.objective import BudgetSpent, Point, Strategy
from advisor.tuning.options import TuningOptions
from advisor.tuning.result import Origin, Stop
from advisor.tuning.rules import gain_left, is_beyond_noise, is_hopeless, lead_over, next_warm_start
from advisor.tuning.splits import TuningSplits

MIN_FULL_TRIALS = 6  # folds are given up until the time pays for this many trials like the default
HUNG_IN_DEFAULT_FITS = 30
HUNG_IN_BUDGETS = 0.1
MAX_REPEATS = 30  # after this many settings in a row that were tried before, the space has no more
FAILED_GAIN = -0.1
LOWEST_GAIN = -10.0
TIMING_MARGIN = 1.3
FOLDS_OF_MANY_ROWS = 2  # where so few hold rows enough to validate on
WARM_BATCH = 2  # each pick learns from the scores before it, so few run at once
UNSET_UNIT = 0.25  # where a library's own value is taken to lie


class Search:
    """The `Objective` that strategies see. `deadline` tells when the present step must end, by the monotonic clock.

    The setting that is handed back costs `final_fits` fits on the searched rows.
    """

    def __init__(
        self,
        algorithm: Algorithm,
        question: Question,
        splits: TuningSplits,
        evaluator: Evaluator,
        options: TuningOptions,
        on_fit: Callable[[], None],
        final_fits: float,
    ) -> None:
        self.algorithm, self.metric = algorithm, question.metric
        self.candidate = Candidate.of(algorithm, splits.shape, question.metric, question.baseline)
        self.space = {n: d for n, d in self.candidate.space.items() if not isinstance(d, Choice) or len(d.options) > 1}
        self.attempts: list[Attempt] = []
        self.best: Attempt | None = None
        self.stopped: Stop | None = None
        self.warm_gains: dict[Point, float] = {}
        self.begin_turn(evaluator, lambda: math.inf)
        self._splits, self._options, self._on_fit, self._fold = splits, options, on_fit, cache(splits.sampled)
        self._tried: dict[str, dict[float, Attempt]] = {}  # by setting, then by share of the rows
        self._variances: list[float] = []
        self._repeats, self._final_fits = 0, final_fits

    def begin_turn(self, evaluator: Evaluator, deadline: Callable[[], float]) -> None:
        self._evaluator, self._lookahead, self.deadline = evaluator, Lookahead(evaluator), deadline

    @property
    def settings_tried(self) -> int:
        return len(self._tried)

    @property
    def trials_left(self) -> int | None:
        return None if self._options.trials is None else self._options.trials - self.settings_tried

    @property
    def chosen(self) -> Attempt:
        """The best trial, unless its lead over the baseline is within the noise."""
        assert self.best is not None, "the baseline comes first"
        return self.best if self._is_clearly_better(self.best, self.attempts[0]) else self.attempts[0]

    def final_fit_seconds(self, attempt: Attempt) -> float:
        """What fitting a setting on all the searched rows may take."""
        growth = len(self._splits.final.train) / len(self._splits.folds[0].train)
        return TIMING_MARGIN * attempt.fit_seconds * growth ** max(1, self.algorithm.cost.rows_power)

    def seconds_to_finish(self) -> float:
        """For the held-out scores."""
        if self.best is None:
            return 0
        return sum(map(self.final_fit_seconds, [self.attempts[0], self.best] if self.best.setting else [self.best]))

    def try_default(self) -> None:
        """The folds that the baseline has time for are those of every later trial."""
        default, folds = Attempt({}, "default"), len(self._splits.folds)
        enough = default.started + (self.deadline() - default.started) / MIN_FULL_TRIALS
        self._record(default)
        try:
            while len(default.scores) < folds:
                if default.scores and time.monotonic() + default.fit_seconds > enough:
                    break
                if not self._fit_next_fold(default, folds, [], Deadline(until=self.deadline())):
                    break
                self.best = default
        finally:
            if default.scores:  # a later fold that failed is given up, like one that there was no time for
                default.status, default.cause = "complete", ""

    def warm_start(self, try_first: Params, neighbours: Neighbours | None) -> None:
        """What the probes suggest, then the settings that did best on similar datasets."""
        count, seen_gains = self.algorithm.n_settings // 4, dict[int, float]()
        if self.trials_left is not None:
            count = min(count, (self.trials_left + 1) // 2)  # the strategy that was asked for gets its turn
        first = self._first_settings(try_first)[:count]
        for setting, gain in zip(first, self._evaluate_all(first, "warm_start"), strict=True):
            self.warm_gains[self._point_of(setting)] = gain
        measured = measured_points(self.algorithm, self._splits.shape)
        while neighbours and (left := count - len(first) - len(seen_gains)) and not self._is_late():
            numbers: list[int] = []
            for _ in range(min(WARM_BATCH, left)):
                numbers.append(next_warm_start(neighbours, seen_gains, numbers))
            points = [tuple(measured[number - 1][name] for name in self.space) for number in numbers]
            gains = self._evaluate_all([self._setting_at(point) for point in points], "warm_start")
            for number, point, gain in zip(numbers, points, gains, strict=True):
                seen_gains[number] = self.warm_gains[point] = gain

    def follow(self, strategy: Strategy) -> None:
        try:
            strategy(self, self._splits.seed)
        except BudgetSpent:
            self.stopped = "budget"
        if self.stopped is None and self.wants_more():
            self.stopped = "exhausted"

    def wants_more(self) -> bool:
        gains = [by_share[max(by_share)].gain for by_share in self._tried.values()]
        left = gain_left(gains, self.algorithm.search_trials, self._gains([0 if self.metric.is_error else 1])[0])
        if self.trials_left is not None and self.trials_left <= 0:
            self.stopped = "trials"
        elif self._repeats >= MAX_REPEATS:
            self.stopped = "exhausted"
        elif self.trials_left is None and left < self._options.min_gain:
            self.stopped = "little_left"
        elif self._is_late():
            self.stopped = "budget"
        return self.stopped is None

    def evaluate(self, points: Sequence[Point], row_share: float = 1.0) -> Iterator[float]:
        return self._evaluate_all([self._setting_at(point) for point in points], "search", row_share)

    def call[T](self, function: Callable[..., T], *args: Any) -> T:
        try:
            return self._evaluator.call(function, *args, wall_seconds=self.deadline() - time.monotonic()).result()
        except WorkerLost as lost:
            raise BudgetSpent from lost

    def _first_settings(self, try_first: Params) -> list[Params]:
        """The advice's one setting, spelt as it was probed, so that the evaluator knows it."""
        if not (wanted := {name: try_first[name] for name in self.candidate.space if name in try_first}):
            return []
        probed, neutral = self.algorithm.settings(self._splits.shape), self.algorithm.neutral_weights.items()
        alike = (own for own in probed if dict(item for item in as_plain(own).items() if item not in neutral) == wanted)
        return [next(alike, wanted)]

    def _is_late(self) -> bool:
        return time.monotonic() >= self.deadline()

    def _expected_seconds(self, attempt: Attempt) -> float:
        """Of its next fit."""
        return attempt.fit_seconds

    def _fitted_as(self, origin: Origin) -> Candidate:
        return self.candidate

    def _is_clearly_better(self, attempt: Attempt, rival: Attempt) -> bool:
        leads = np.subtract(self._gains(attempt.block_scores), self._gains(rival.block_scores))
        return is_beyond_noise(leads, on_many_rows=folds_to_run(self._splits.shape) <= FOLDS_OF_MANY_ROWS)

    def _gains(self, scores: Sequence[float]) -> list[float]:
        with np.errstate(over="ignore"):  # the baseline's error may be zero
            return self.metric.gain(np.array(scores), self.attempts[0].score).clip(min=LOWEST_GAIN).tolist()

    def _setting_at(self, point: Point) -> Params:
        units = dict(zip(self.space, point, strict=True))
        return params_at(self.candidate.space, [units.get(name, 0) for name in self.candidate.space])

    def _point_of(self, setting: Params) -> Point:
        return tuple(UNSET_UNIT if setting.get(n) is None else own.unit_of(setting[n]) for n, own in self.space.items())

    def _record(self, attempt: Attempt) -> None:
        attempt.ended = attempt.started
        self.attempts.append(attempt)
        self._tried.setdefault(repr(attempt.setting), {})[attempt.row_share] = attempt

    def _evaluate_all(self, settings: list[Params], origin: Origin, row_share: float = 1.0) -> Iterator[float]:
        ahead = 2 * self._evaluator.n_jobs
        for done, setting in enumerate(settings, start=1):
            later = [own for own in settings[done : done + ahead] if row_share not in self._tried.get(repr(own), ())]
            if self.trials_left:
                later = later[: self.trials_left - 1]
            yield self._evaluate(setting, origin, row_share, later)

    def _evaluate(self, setting: Params, origin: Origin, row_share: float = 1.0, later: Sequence[Params] = ()) -> float:
        assert self.best is not None, "the baseline comes first"
        earlier = self._tried.get(repr(setting), {}).get(row_share)
        if earlier and earlier.status != "out_of_time":
            self._repeats += 1
            return earlier.gain
        attempt, self._repeats = Attempt(setting, origin, row_share), 0
        self._run(attempt, self.best, later)
        return attempt.gain

    def _run(self, attempt: Attempt, best: Attempt, later: Sequence[Params]) -> None:
        hung = max(HUNG_IN_DEFAULT_FITS * self.attempts[0].fit_seconds, HUNG_IN_BUDGETS * self._options.budget_seconds)
        folds, to_beat = len(best.scores), self._gains(best.scores)
        while len(attempt.scores) < folds:
            # Should this trial win, its final fit has to be paid for too.
            dearer = max(0, self.final_fit_seconds(attempt) - self.final_fit_seconds(best))
            until = self.deadline() - self._final_fits * dearer
            if time.monotonic() + self._expected_seconds(attempt) >= until:
                raise BudgetSpent
            if not attempt.scores:
                self._record(attempt)
            if not self._fit_next_fold(attempt, folds, later, Deadline(hung, until)):
                attempt.gain = FAILED_GAIN
                return
            gains = self._gains(attempt.scores)
            attempt.gain = best.gain + lead_over(gains, to_beat)
            if attempt.row_share == 1 and len(gains) < folds and is_hopeless(gains, to_beat, self._variances):
                attempt.status = "pruned"
                return
        attempt.status = "complete" if attempt.row_share == 1 else "sampled"
        if attempt.status == "complete":
            if folds > 1:
                self._variances.append(float(np.var(np.subtract(gains, to_beat), ddof=1)))
            if attempt.gain > best.gain + TIE:
                self.best = attempt

    def _fit_next_fold(self, attempt: Attempt, folds: int, later: Sequence[Params], deadline: Deadline) -> bool:
        """Whether the fit gave a score. Idle cores take the first folds of `later` settings, then this trial's next."""
        self._on_fit()
        jobs = [(attempt.setting, fold) for fold in range(len(attempt.scores), folds)]
        jobs[1:1] = [(setting, 0) for setting in later]
        candidate, share = self._fitted_as(attempt.origin), attempt.row_share
        needed, *likely = (fold_request(candidate, own, fold, self._fold(fold, share)) for own, fold in jobs)
        fit = self._lookahead.run(needed, likely, deadline)
        trial, attempt.ended = fit.future.result(), time.monotonic()
        blocks = trial.scores.get(self.metric.name, np.empty(0))
        if not np.isfinite(blocks).any():
            attempt.cause = trial.failure or f"{self.metric.name} is not defined on the rows of a fold"
            if trial.failure == TIMEOUT and attempt.ended >= fit.until:
                raise BudgetSpent
            attempt.status = "failed"
            return False
        attempt.scores.append(float(np.nanmean(blocks)))
        attempt.block_scores += blocks.tolist()
        attempt.trees.append(trial.trees)
        attempt.fit_seconds = max(attempt.fit_seconds, fit.seconds)
        return True
