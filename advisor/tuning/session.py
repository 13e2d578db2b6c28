"""One run: shares the budget between the algorithms' searches, and keeps time back to score them."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from advisor.advice.result import Advice, Interval
from advisor.algorithms import Algorithm
from advisor.features.describe import OnProgress
from advisor.features.description import TableDescription
from advisor.tables import Notice
from advisor.trials.fitting import describe_failure
from advisor.tuning.consult import consult
from advisor.tuning.experience import Experience
from advisor.tuning.held_out import score_held_out
from advisor.tuning.objective import OutOfTime
from advisor.tuning.options import TuningOptions
from advisor.tuning.result import HeldOut
from advisor.tuning.rows import SEED
from advisor.tuning.rules import lead_over
from advisor.tuning.search import Search
from advisor.tuning.strategies import find_strategy
from advisor.tuning.worker import Worker

ADVICE_SHARE = 0.5  # of the budget, at most
CLOSING_SECONDS = 0.25  # to notice a time-out and end the worker
GRACE = 0.05  # of the budget: how far past it a final fit may run


class Session:
    def __init__(
        self, worker: Worker, options: TuningOptions, started: float, ends: float, on_progress: OnProgress | None
    ) -> None:
        self.worker, self.options, self.started = worker, options, started
        self.advice: Advice | None = None
        self.description: TableDescription | None = None
        self.searches: list[Search] = []
        self.held_out: dict[str, HeldOut] = {}
        self.notices: list[Notice] = []
        self.interrupted = False
        self._ends, self.on_progress = ends, on_progress

    def ask_advice(self) -> None:
        self._show("Describing the table")
        until = time.monotonic() + ADVICE_SHARE * (self._ends - time.monotonic())
        try:
            self.advice, self.description = self.worker.call(consult, self.options, until=until)
        except Exception as error:  # a search needs no advice
            self.notices.append(Notice("no_advice", f"The search ran without advice. {describe_failure(error)}"))

    def search(self, algorithms: Sequence[Algorithm], experience: dict[str, Experience]) -> None:
        """Every default, then every warm start, then the searches, so that an early end leaves a fair comparison."""
        shape, strategy = self.worker.rows.shape, find_strategy(self.options.search)
        # The cheapest go first, and leave the time that they don't need to the dearer ones.
        by_cost = sorted(algorithms, key=lambda algorithm: algorithm.cost.fit_seconds(shape))
        self.searches = [Search(algorithm, self.worker, self.options, self._show_best) for algorithm in by_cost]
        # Even the last default gets only half of what is left: if it never ends, the others can still be tuned.
        self._take_turns(self.searches, Search.try_default, fewest_ways=min(2, len(algorithms)))
        running = [search for search in self.searches if search.best]
        known = [search for search in running if search.algorithm.name in experience]
        self._take_turns(known, lambda search: search.warm_start(experience[search.algorithm.name]))
        if not self.options.algorithms:
            for search in filter(self._is_out_of_reach, running):
                search.stopped = "behind"

        def run_strategy(search: Search) -> None:
            try:
                strategy(search, SEED)
            except OutOfTime:
                search.stopped = "budget"
            if search.stopped is None and search.wants_more():
                search.stopped = "exhausted"

        self._take_turns([search for search in running if not search.stopped], run_strategy)

    def score(self) -> None:
        """The winner first, in case time runs out."""
        until = self._ends + GRACE * self.options.budget_seconds
        for search in self.ranking():
            assert search.best is not None
            name = search.algorithm.name
            self._show(f"Scoring {name} on the held-out rows" + " (Ctrl-C skips this)" * self.interrupted)
            job = (search.algorithm, search.best.params, self.options.metric)
            try:
                self.held_out[name] = self.worker.call(score_held_out, *job, until=until)
            except Exception as error:  # the setting that was found is still worth handing back
                self.notices.append(Notice("not_scored", f"{name} has no held-out score. {describe_failure(error)}"))

    def ranking(self) -> list[Search]:
        """Best first, by validation on the folds that all of them ran."""
        scores = {search: search.best.scores for search in self.searches if search.best}
        shared = min(map(len, scores.values()), default=0)
        return sorted(scores, key=lambda search: -sum(scores[search][:shared]))

    def predicted_gain(self, algorithm: str) -> Interval | None:
        return self.advice[algorithm].gain if self.advice else None

    def _is_out_of_reach(self, search: Search) -> bool:
        leader, gain = self.ranking()[0].best, self.predicted_gain(search.algorithm.name)
        assert leader and search.best
        return gain is not None and lead_over(leader.scores, search.best.scores) > max(gain.high, self.options.min_gain)

    def _search_ends(self) -> float:
        final_fits = sum(search.seconds_to_finish() for search in self.searches)
        # A fit that is cut off at the deadline takes the worker with it.
        return self._ends - final_fits - self.worker.start_seconds - CLOSING_SECONDS

    def _take_turns(self, searches: list[Search], step: Callable[[Search], None], fewest_ways: int = 1) -> None:
        for done, search in enumerate(searches):
            search.deadline = self._equal_share(max(fewest_ways, len(searches) - done))
            with suppress(OutOfTime):
                step(search)

    def _equal_share(self, ways: int) -> Callable[[], float]:
        began = time.monotonic()
        return lambda: began + (self._search_ends() - began) / ways

    def _show_best(self) -> None:
        leader = next(iter(self.ranking()), None) if self.on_progress else None
        if leader and leader.best:
            self._show(f"Best so far: {leader.algorithm.name}, {self.options.metric} {leader.best.score:.4f}")
        else:
            self._show("Trying the default")

    def _show(self, stage: str) -> None:
        if self.on_progress:
            budget = self.options.budget_seconds
            self.on_progress(stage, min(budget, time.monotonic() - self.started), budget)
