"""The one interface between a search strategy and the tuner."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol

from advisor.algorithms.space import Space

BATCH = 4  # settings that a model proposes at once; it is not the number of cores, which must not change the result

Point = tuple[float, ...]  # in the unit cube, one number for each dimension of the space


class BudgetSpent(Exception):
    """Raised through a strategy, to end it in the middle of a trial."""


class Objective(Protocol):
    @property
    def space(self) -> Space: ...

    @property
    def warm_gains(self) -> dict[Point, float]:
        """The points of the warm start, and what they gained."""

    @property
    def trials_left(self) -> int | None: ...

    def wants_more(self) -> bool: ...

    def evaluate(self, points: Sequence[Point], row_share: float = 1.0) -> Iterator[float]:
        """Each point's gain in validation: an estimate for a dropped trial, and low for a failed one.

        Idle cores start on the later points. A point that was tried before costs nothing.
        """

    def call[T](self, function: Callable[..., T], *args: Any) -> T:
        """Runs a step of an optimiser in a worker, where its warnings, logs and threads trouble nobody."""


Strategy = Callable[[Objective, int], None]  # the number is a seed


def while_wanted(objective: Objective, points: Sequence[Point]) -> list[float]:
    """The gains of the first points, for as long as the objective wants more."""
    gains, found = objective.evaluate(points), list[float]()
    while objective.wants_more() and (gain := next(gains, None)) is not None:
        found.append(gain)
    return found
