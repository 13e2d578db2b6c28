"""Keeps every core busy with the fits that a search is likely to want next. No decision depends on their order."""

import time
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass

from advisor.trials.evaluator import Deadline, Evaluator
from advisor.trials.trial import Request, Trial

MAX_SLOWDOWN = 3  # of the clock against the CPU; beyond it a fit was waiting, such as for its worker to start


@dataclass
class Fit:
    future: Future[Trial]
    until: float
    started: float
    ended: float | None = None

    @property
    def seconds(self) -> float:
        """What such a fit takes by the clock, from unprepared rows."""
        trial = self.future.result()
        cpu = trial.seconds + trial.prepare_seconds
        return min(max(cpu, (self.ended or time.monotonic()) - self.started), MAX_SLOWDOWN * cpu)


class Lookahead:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._fits: dict[object, Fit] = {}  # started, and not yet handed over

    def _start(self, request: Request, deadline: Deadline) -> Fit:
        started = time.monotonic()
        fit = self._fits[request.key] = Fit(self._evaluator.submit(request, deadline), deadline.until, started)
        fit.future.add_done_callback(lambda _: setattr(fit, "ended", time.monotonic()))
        return fit

    def run(self, needed: Request, likely: Sequence[Request], deadline: Deadline) -> Fit:
        """The finished fit of `needed`. Meanwhile idle cores take the `likely` requests, the first ones first."""
        fit = self._fits.get(needed.key) or self._start(needed, deadline)
        while not fit.future.done():
            running = {fit.future, *(other.future for other in self._fits.values() if not other.future.done())}
            for request in likely:
                if len(running) < self._evaluator.n_jobs and request.key not in self._fits:
                    running.add(self._start(request, deadline).future)
            wait(running, return_when=FIRST_COMPLETED)
        return self._fits.pop(needed.key)
