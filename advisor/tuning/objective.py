"""The one interface between a search strategy and the tuner."""

from collections.abc import Callable, Sequence
from typing import Protocol

from advisor.algorithms.space import Space

Point = tuple[float, ...]  # in the unit cube, one number for each dimension of the space
Pruner = Callable[[Sequence[float]], bool]  # from a trial's fold scores so far, whether to drop it


class OutOfTime(Exception):
    """Raised through a strategy, to end it in the middle of a trial."""


class Objective(Protocol):
    @property
    def space(self) -> Space: ...

    @property
    def warm_points(self) -> list[Point]:
        """Already tried. Evaluating a point again costs nothing."""

    @property
    def trials_left(self) -> int | None: ...

    def wants_more(self) -> bool: ...

    def evaluate(self, point: Sequence[float], *, row_share: float = 1.0, pruner: Pruner | None = None) -> float:
        """The validation score, to be maximised: an estimate for a dropped trial, and low for a failed one."""


Strategy = Callable[[Objective, int], None]  # the number is a seed
