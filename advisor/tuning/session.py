"""One run: shares the budget between the algorithms' searches, and keeps time back to score them."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from advisor.advice.advise import Question
from advisor.advice.result import Advice, AlgorithmAdvice
from advisor.algorithms import Algorithm
from advisor.errors import InputError
from advisor.features.describe import OnProgress
from advisor.features.description import TableDescription
from advisor.tables import Notice
from advisor.trials.evaluator import Deadline, Evaluator
from advisor.trials.trial import describe_failure
from advisor.tuning.attempt import Attempt
from advisor.tuning.booster_search import BoosterSearch
from advisor.tuning.consult import consult
from advisor.tuning.held_out import score_held_out
from advisor.tuning.neighbours import Neighbours
from advisor.tuning.objective import BudgetSpent
from advisor.tuning.options import TuningOptions
from advisor.tuning.result import HeldOut
from advisor.tuning.search import Search
from advisor.tuning.splits import TuningSplits
from advisor.tuning.strategies import find_strategy

ADVICE_SHARE = 0.5  # of the budget, at most
RESTART_SECONDS = 2.5  # a fit that is cut off at the deadline takes its worker with it
RESTART_SHARE = 0.25  # of a short budget
BOOSTERS_RESTART_SHARE = 0.05  # their searches end well before the deadline, and are seldom cut off
GRACE = 0.05  # of the budget: how far past it a final fit may run
WHOLE_TABLE_FITS = 1.5  # a fit on every row, in fits on the searched rows


class Session:
    """It must be over when the monotonic clock reaches `ends`, with time for a fit on every row if it `refits`."""

    def __init__(
        self,
        splits: TuningSplits,
        options: TuningOptions,
        *,
        started: float,
        ends: float,
        refits: bool = False,
        on_progress: OnProgress | None = None,
    ) -> None:
        self.splits, self.options, self.started, self.on_progress = splits, options, started, on_progress
        self.question = Question.of(splits.dataset, options.for_advice())
        self.advice: Advice | None = None
        self.advice_saw_held_out = False  # if so, its setting could not be scored on those rows
        self.description: TableDescription | None = None
        self.searches: list[Search] = []
        self.held_out: dict[str, HeldOut] = {}
        self.notices: list[Notice] = []
        self.interrupted = False
        self._ends, self._refits = ends, refits

    def ask_advice(self, evaluator: Evaluator) -> None:
        self._show("Describing the table")
        until = (now := time.monotonic()) + ADVICE_SHARE * (self._ends - now)
        try:
            self.advice, self.description = consult(self.splits, evaluator, self.options, self.question, until)
        except Exception as error:  # a search needs no advice
            cause = "It took half of the budget." if isinstance(error, BudgetSpent) else describe_failure(error)
            self.notices.append(Notice("no_advice", f"The search ran without advice. {cause}"))

    def search(self, evaluator: Evaluator, algorithms: Sequence[Algorithm], neighbours: dict[str, Neighbours]) -> None:
        """Every default, then every warm start, then the searches, so that an early end leaves a fair comparison."""
        strategy = find_strategy(self.options.search)

        def take_turns(searches: list[Search], step: Callable[[Search], None], fewest_ways: int = 1) -> None:
            for done, search in enumerate(searches):
                search.begin_turn(evaluator, self._equal_share(max(fewest_ways, len(searches) - done)))
                with suppress(BudgetSpent):
                    step(search)

        def warm_start(search: Search) -> None:
            advised = None if self.advice_saw_held_out else self.advised(search)
            is_of_use = advised and (not search.algorithm.boosting or advised.rows_probed)
            try_first = advised.try_first if advised and is_of_use else None
            search.warm_start(try_first or {}, neighbours.get(search.algorithm.name))

        def begin(algorithm: Algorithm) -> Search:
            kind, final_fits = BoosterSearch if algorithm.boosting else Search, 1 + WHOLE_TABLE_FITS * self._refits
            return kind(algorithm, self.question, self.splits, evaluator, self.options, self._show_best, final_fits)

        # The cheapest go first, and leave the time that they don't need to the dearer ones.
        self.searches = list(map(begin, sorted(algorithms, key=lambda own: own.cost.fit_seconds(self.splits.shape))))
        # Even the last default gets only half of what is left: if it never ends, the others can still be tuned.
        take_turns(self.searches, Search.try_default, fewest_ways=min(2, len(algorithms)))
        running = self._running()
        take_turns(running, warm_start)
        if self.options.follows_advice:
            for search in filter(self._is_out_of_reach, running):
                search.stopped = "behind"
        take_turns([search for search in running if not search.stopped], lambda search: search.follow(strategy))

    def score(self, evaluator: Evaluator) -> None:
        """The winner first, in case time runs out."""
        deadline = Deadline(until=self._ends + GRACE * self.options.budget_seconds)
        for search in self.ranking():
            name, setting = search.algorithm.name, search.chosen.final_setting
            self._show(f"Scoring {name} on the held-out rows" + " (Ctrl-C skips this)" * self.interrupted)
            try:
                scores = score_held_out(evaluator, self.splits, search.candidate, setting, search.metric, deadline)
            except InputError as error:  # the setting that was found is still worth handing back
                self.notices.append(Notice(error.code, f"{name} has no held-out score. {error}"))
            else:
                self.held_out[name] = scores

    def ranking(self) -> list[Search]:
        """Best first, by what each would hand back."""
        return self._ranked({search: search.chosen for search in self._running()})

    def advised(self, search: Search) -> AlgorithmAdvice | None:
        name = search.algorithm.name
        return self.advice[name] if self.advice and name in self.advice else None

    def _running(self) -> list[Search]:
        return [search for search in self.searches if search.best]

    def _ranked(self, attempts: dict[Search, Attempt]) -> list[Search]:
        """By validation on the folds that all of them ran."""
        shared, metric = min((len(own.scores) for own in attempts.values()), default=0), self.question.metric
        return sorted(attempts, key=lambda search: -float(metric.merit(sum(attempts[search].scores[:shared]), 1)))

    def _leader(self) -> Search | None:
        return next(iter(self._ranked({search: search.best for search in self.searches if search.best})), None)

    def _is_out_of_reach(self, search: Search) -> bool:
        leader, advised = self._leader(), self.advised(search)
        assert leader and leader.best and search.best
        ahead, own = np.mean(list(zip(leader.best.scores, search.best.scores, strict=False)), axis=0)
        reach = max(advised.gain.high, self.options.min_gain) if advised and advised.gain else np.inf
        return bool(search.metric.gain(ahead, own) > reach)

    def _search_ends(self) -> float:
        final_fits = sum(search.seconds_to_finish() for search in self.searches)
        if self._refits:
            final_fits += WHOLE_TABLE_FITS * max(s.final_fit_seconds(s.best) if s.best else 0 for s in self.searches)
        share = BOOSTERS_RESTART_SHARE if all(s.algorithm.boosting for s in self.searches) else RESTART_SHARE
        return self._ends - final_fits - min(RESTART_SECONDS, share * self.options.budget_seconds)

    def _equal_share(self, ways: int) -> Callable[[], float]:
        began = time.monotonic()
        return lambda: began + (self._search_ends() - began) / ways

    def _show_best(self) -> None:
        leader = self._leader() if self.on_progress else None
        if leader and leader.best:
            score = f"{leader.metric.name} {leader.metric.format_score(leader.best.score)}"
            self._show(f"Best so far: {leader.algorithm.name}, {score}")
        else:
            self._show("Trying the default")

    def _show(self, stage: str) -> None:
        if self.on_progress:
            budget = self.options.budget_seconds
            self.on_progress(stage, min(budget, time.monotonic() - self.started), budget)
