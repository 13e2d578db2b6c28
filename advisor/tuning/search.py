"""One algorithm's search: it runs the trials that the warm start and a strategy ask for, and keeps the best."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from advisor.algorithms import Algorithm, Params
from advisor.algorithms.space import Choice, fixed_points, params_at
from advisor.trials.fitting import describe_failure
from advisor.trials.replay import TIE
from advisor.trials.sandbox import WorkerLost
from advisor.tuning.experience import Experience
from advisor.tuning.objective import OutOfTime, Point, Pruner
from advisor.tuning.options import TuningOptions
from advisor.tuning.result import Origin, Stop, TrialStatus
from advisor.tuning.rules import gain_left, is_hopeless, lead_over, next_warm_start
from advisor.tuning.worker import Worker, score_fold

MIN_FULL_TRIALS = 6  # folds are given up until the time pays for this many trials like the default
HUNG_IN_DEFAULT_FITS = 30
HUNG_IN_BUDGETS = 0.1
MAX_REPEATS = 30  # after this many settings in a row that were tried before, the space has no more
FAILURE_PENALTY = 0.1
TIMING_MARGIN = 1.3


@dataclass
class Attempt:
    """A trial as it runs."""

    params: Params
    origin: Origin
    row_share: float = 1.0
    status: TrialStatus = "out_of_time"
    cause: str = ""
    scores: list[float] = field(default_factory=list)
    fit_seconds: float = 0.0  # of its slowest fold
    started: float = field(default_factory=lambda: time.monotonic())
    ended: float = 0.0
    estimate: float = 0.0  # of its score on all folds

    @property
    def score(self) -> float:
        return float(np.mean(self.scores))


class Search:
    """The `Objective` that strategies see. `deadline` tells when the present step must end, by the monotonic clock."""

    def __init__(self, algorithm: Algorithm, worker: Worker, options: TuningOptions, on_fit: Callable[[], None]):
        self.algorithm = algorithm
        self.attempts: list[Attempt] = []
        self.best: Attempt | None = None
        self.stopped: Stop | None = None
        self.warm_points: list[Point] = []
        self.deadline: Callable[[], float] = lambda: math.inf
        self._worker, self._options, self._on_fit = worker, options, on_fit
        self._whole_space = algorithm.space(worker.rows.shape)
        self.space = {n: d for n, d in self._whole_space.items() if not (isinstance(d, Choice) and len(d.options) == 1)}
        self._tried: dict[str, dict[float, Attempt]] = {}  # by setting, then by share of the rows
        self._variances: list[float] = []
        self._repeats = 0

    @property
    def settings_tried(self) -> int:
        return len(self._tried)

    @property
    def trials_left(self) -> int | None:
        return None if self._options.trials is None else self._options.trials - self.settings_tried

    def final_fit_seconds(self, attempt: Attempt) -> float:
        """What fitting a setting on all the searched rows may take."""
        rows = self._worker.rows
        growth = len(rows.final.train) / len(rows.folds[0].train)
        return TIMING_MARGIN * attempt.fit_seconds * growth ** max(1, self.algorithm.cost.rows_power)

    def seconds_to_finish(self) -> float:
        if self.best is None:
            return 0
        return sum(map(self.final_fit_seconds, [self.attempts[0], self.best] if self.best.params else [self.best]))

    def try_default(self) -> None:
        """The folds that the default has time for are those of every later trial."""
        default = Attempt({}, "default")
        enough = default.started + (self.deadline() - default.started) / MIN_FULL_TRIALS
        self._record(default)
        for _ in self._worker.rows.folds:
            if default.scores and time.monotonic() + default.fit_seconds > enough:
                break
            if not self._fit_next_fold(default, self.deadline()):
                break
            default.status, default.estimate, self.best = "complete", default.score, default
        if default.scores:  # a later fold that failed is given up, like one that there was no time for
            default.status, default.cause = "complete", ""

    def warm_start(self, experience: Experience) -> None:
        count = self.algorithm.n_settings // 4
        if self.trials_left is not None:
            count = min(count, (self.trials_left + 1) // 2)  # the strategy that was asked for gets its turn
        points, seen_gains = fixed_points(self.algorithm.n_settings), dict[int, float]()
        for _ in range(count):
            number = next_warm_start(experience, seen_gains)
            units = dict(zip(self._whole_space, points[number - 1].tolist(), strict=False))
            point = tuple(units[name] for name in self.space)
            seen_gains[number] = self._evaluate(point, "warm_start", 1.0, None) - self.attempts[0].score
            self.warm_points.append(point)

    def wants_more(self) -> bool:
        scores = [attempt.estimate for attempt in self._fullest_attempts()]
        if self.trials_left is not None and self.trials_left <= 0:
            self.stopped = "trials"
        elif self._repeats >= MAX_REPEATS:
            self.stopped = "exhausted"
        elif self.trials_left is None and gain_left(scores, self.algorithm.search_trials) < self._options.min_gain:
            self.stopped = "little_left"
        elif time.monotonic() >= self.deadline():
            self.stopped = "budget"
        return self.stopped is None

    def evaluate(self, point: Sequence[float], *, row_share: float = 1.0, pruner: Pruner | None = None) -> float:
        return self._evaluate(point, "search", row_share, pruner)

    def _fullest_attempts(self) -> list[Attempt]:
        return [by_share[max(by_share)] for by_share in self._tried.values()]

    def _record(self, attempt: Attempt) -> None:
        attempt.ended = attempt.started
        self.attempts.append(attempt)
        self._tried.setdefault(repr(attempt.params), {})[attempt.row_share] = attempt

    def _evaluate(self, point: Sequence[float], origin: Origin, row_share: float, pruner: Pruner | None) -> float:
        assert self.best is not None, "the default comes first"
        units = dict(zip(self.space, point, strict=True))
        params = params_at(self._whole_space, [units.get(name, 0) for name in self._whole_space])
        earlier = self._tried.get(repr(params), {}).get(row_share)
        if earlier and earlier.status != "out_of_time":
            self._repeats += 1
            for done in range(1, len(earlier.scores)):
                if pruner and pruner(earlier.scores[:done]):
                    break
            return earlier.estimate
        attempt = Attempt(params, origin, row_share)
        self._repeats = 0
        self._run(attempt, self.best, pruner)
        if attempt.status == "failed":
            attempt.estimate = self.attempts[0].score - FAILURE_PENALTY
        return attempt.estimate

    def _run(self, attempt: Attempt, best: Attempt, pruner: Pruner | None) -> None:
        hung = max(HUNG_IN_DEFAULT_FITS * self.attempts[0].fit_seconds, HUNG_IN_BUDGETS * self._options.budget_seconds)
        should_drop = pruner or partial(is_hopeless, best=best.scores, variances=self._variances)
        while len(attempt.scores) < len(best.scores):
            # Should this trial win, its final fit has to be paid for too.
            until = self.deadline() - max(0, self.final_fit_seconds(attempt) - self.final_fit_seconds(best))
            if time.monotonic() + attempt.fit_seconds >= until:
                raise OutOfTime
            if not attempt.scores:
                self._record(attempt)
            if not self._fit_next_fold(attempt, min(until, time.monotonic() + hung)):
                if time.monotonic() >= until:
                    raise OutOfTime
                attempt.status = "failed"
                return
            attempt.estimate = best.score + lead_over(attempt.scores, best.scores)
            if attempt.row_share == 1 and len(attempt.scores) < len(best.scores) and should_drop(attempt.scores):
                attempt.status = "pruned"
                return
        attempt.status = "complete" if attempt.row_share == 1 else "sampled"
        if attempt.status == "complete":
            if len(best.scores) > 1:
                self._variances.append(float(np.var(np.subtract(attempt.scores, best.scores), ddof=1)))
            if attempt.score > best.score + TIE:
                self.best = attempt

    def _fit_next_fold(self, attempt: Attempt, until: float) -> bool:
        self._on_fit()
        job = (self.algorithm, attempt.params, self._options.metric, len(attempt.scores), attempt.row_share)
        try:
            score, seconds = self._worker.call(score_fold, *job, until=until)
        except Exception as error:  # whatever a fit raises costs that trial only
            attempt.cause = error.cause if isinstance(error, WorkerLost) else describe_failure(error)
            attempt.status = "out_of_time" if attempt.cause == "timeout" else "failed"
            return False
        finally:
            attempt.ended = time.monotonic()
        attempt.scores.append(score)
        attempt.fit_seconds = max(attempt.fit_seconds, seconds)
        return True
