"""A booster's search: short trials at a high learning rate, then the best of them at a low one.

A lower rate with more trees nearly always scores a little better, and seldom changes which other settings are good.
"""

import math
import time
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

import numpy as np

from advisor.algorithms import Params
from advisor.algorithms.boosters import ANCHOR_RATE, MOST_TREES, patience
from advisor.algorithms.space import Real
from advisor.features.probes import PROBE_TREES
from advisor.trials.candidate import Candidate
from advisor.trials.evaluator import Deadline
from advisor.tuning.attempt import TREE_GROWTH, Attempt
from advisor.tuning.held_out import held_out_request
from advisor.tuning.objective import BudgetSpent, Point, Strategy
from advisor.tuning.result import Origin
from advisor.tuning.search import Search

FINISHING_SHARE = 0.5  # of the time, at most
SCORING_SHARE = 0.5  # of the budget; dearer held-out scores would leave no search to score
FINALISTS = 3
FEWEST_TRIALS_TO_FINISH = 3
CUT_SHORT_GROWTH = 2.5  # the trees that a trial is taken to want if it used all that it had
SHORTEST_FINISH = 1.5  # times a short trial's trees
SHORTEST_VALIDATED = 4  # under this, a setting that has won already spends the time on its final fit
UNSEEN_TRIAL_FITS = 1.2  # a first trial's cost, in fits of the baseline


def _trees_wanted(attempt: Attempt) -> float:
    """As a multiple of those that it had."""
    return CUT_SHORT_GROWTH if np.median(attempt.trees) > PROBE_TREES - patience(ANCHOR_RATE) else 1


class BoosterSearch(Search):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._lowest_rate = cast(Real, self.space.pop("learning_rate")).low
        self._short = self._long = replace(self.candidate, max_trees=PROBE_TREES)
        self._began = time.monotonic()

    @property
    def trials_left(self) -> int | None:
        """Without the one that finishes."""
        left = super().trials_left
        return None if left is None else left - self._finishes

    def seconds_to_finish(self) -> float:
        seconds = super().seconds_to_finish()
        at_least = 2 * self.final_fit_seconds(self.attempts[0]) if self.best else 0
        return seconds if max(seconds, at_least) <= SCORING_SHARE * self._options.budget_seconds else 0

    def follow(self, strategy: Strategy) -> None:
        super().follow(strategy)
        if self._finishes:
            with suppress(BudgetSpent):
                self._finish()

    @property
    def _finishes(self) -> bool:
        return (self._options.trials or math.inf) >= FEWEST_TRIALS_TO_FINISH

    def _first_settings(self, try_first: Params) -> list[Params]:
        """The anchors, and the baseline itself as a short trial."""
        assert self.algorithm.boosting is not None
        small, middle, large, *weighted = anchors = self.algorithm.anchors(self._splits.shape)
        defaults, baseline = self.algorithm.boosting.defaults, self.candidate.baseline
        own = {name: baseline.get(name, value) for name, value in defaults.items()} | {"learning_rate": ANCHOR_RATE}
        advised = [setting for setting in super()._first_settings(try_first) if setting in anchors]
        others = (middle, large, small, own, *(weighted if self.metric.class_weights else ()))
        return advised + [setting for setting in others if setting not in advised]

    def _setting_at(self, point: Point) -> Params:
        return super()._setting_at(point) | {"learning_rate": ANCHOR_RATE}

    def _fitted_as(self, origin: Origin) -> Candidate:
        return self._long if origin == "finish" else self._short

    def _short_trials(self) -> list[Attempt]:
        """The complete ones, best first."""
        short = (own for own in self.attempts if own.status == "complete" and own.origin in ("warm_start", "search"))
        return sorted(short, key=lambda attempt: -attempt.gain)

    def _expected_seconds(self, attempt: Attempt) -> float:
        seen = [own.fit_seconds for own in self._short_trials()] or [UNSEEN_TRIAL_FITS * self.attempts[0].fit_seconds]
        return attempt.fit_seconds or float(np.mean(seen))

    def _is_late(self) -> bool:
        deadline, kept_back = self.deadline(), 0.0
        if self._finishes and (short := self._short_trials()):
            wanted = self._full_length(short[0]) * self._seconds_a_length(short[0], validated=True)
            kept_back = min(wanted, FINISHING_SHARE * (deadline - self._began))
        return time.monotonic() >= deadline - kept_back

    def _full_length(self, attempt: Attempt) -> float:
        """A length is a multiple of a short trial's trees, and so of its time."""
        at_lowest_rate = _trees_wanted(attempt) * ANCHOR_RATE / self._lowest_rate
        return min(at_lowest_rate, MOST_TREES / TREE_GROWTH / float(np.median(attempt.trees)))

    def _seconds_a_length(self, attempt: Attempt, *, validated: bool) -> float:
        rounds = math.ceil(len(attempt.scores) / self._evaluator.n_jobs) if validated else 0
        return rounds * attempt.fit_seconds + self._final_fits * self.final_fit_seconds(attempt)

    def _affordable_length(self, attempt: Attempt, *, validated: bool) -> float:
        assert self.best is not None
        kept_for_best = self._final_fits * self.final_fit_seconds(self.best) if self.best.setting else 0
        seconds = self.deadline() - time.monotonic() + (kept_for_best if self.seconds_to_finish() else 0)
        return seconds / max(self._seconds_a_length(attempt, validated=validated), 1e-9)

    def _slowed(self, attempt: Attempt, length: float) -> Params:
        rate = ANCHOR_RATE / max(1, length / _trees_wanted(attempt))
        return attempt.setting | {"learning_rate": float(f"{rate:.2g}")}

    def _finish(self) -> None:
        finalists = self._short_trials()[: FINALISTS if self._options.trials is None else 1]
        for attempt in finalists:
            full, affordable = self._full_length(attempt), self._affordable_length(attempt, validated=True)
            would_be_kept = attempt is self.chosen and not self.candidate.baseline  # a user's may be no plain booster
            if would_be_kept and affordable < min(full, SHORTEST_VALIDATED):
                self._stretch(attempt)
                return
            if affordable >= min(full, SHORTEST_FINISH):
                self._validate_slowed(attempt, min(full, affordable), affordable)

    def _validate_slowed(self, short: Attempt, length: float, affordable: float) -> None:
        assert self.best is not None
        trees, slowed = float(np.median(short.trees)), Attempt(self._slowed(short, length), "finish")
        if _trees_wanted(short) == 1:  # with its trees known, it gives up no rows to stop on, like the baseline
            slowed.setting["n_estimators"] = round(TREE_GROWTH * trees * max(1, length))
            if short is self.best and self._evaluator.n_jobs > len(short.scores):
                # It will most likely be handed back, and a core is idle. No choice reads this fit.
                request = held_out_request(self._splits, self.candidate, slowed.setting)
                self._evaluator.submit(request, Deadline(until=self.deadline()))
        self._long = replace(self.candidate, max_trees=round(min(MOST_TREES / TREE_GROWTH, affordable * trees)))
        self._run(slowed, self.best, ())
        # The short trial was picked for its luck too, so it takes more than a lead to prefer it.
        if self.best is short and slowed.status == "complete" and not self._is_clearly_better(short, slowed):
            self.best = slowed

    def _stretch(self, short: Attempt) -> None:
        """With no time to validate a lower rate, the trees are scaled to it. The short trial's scores stand for it."""
        length = min(self._full_length(short), max(1, self._affordable_length(short, validated=False)))
        if self._final_fits == 1 and not self.seconds_to_finish():  # no fit of it is to come, so its time is no limit
            length = min(self._full_length(short), 2 * _trees_wanted(short))
        trees, seconds = [round(count * length) for count in short.trees], short.fit_seconds * length
        self.best = replace(short, setting=self._slowed(short, length), trees=trees, fit_seconds=seconds)
