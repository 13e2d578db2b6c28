"""Search spaces. A setting is a point of the unit cube, so that it means the same on every dataset."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

MAX_DIMENSIONS = 12

Params = dict[str, Any]


def _place(value: float, low: float, high: float, log: bool) -> float:
    scale = math.log if log else float
    return (scale(min(max(value, low), high)) - scale(low)) / ((scale(high) - scale(low)) or 1)


@dataclass(frozen=True)
class Real:
    low: float
    high: float
    log: bool = True
    digits: int = field(default=3, repr=False)

    def at(self, unit: float) -> float:
        value = self.low * (self.high / self.low) ** unit if self.log else self.low + (self.high - self.low) * unit
        return float(f"{value:.{self.digits}g}")  # what is fitted is exactly what a user is shown

    def unit_of(self, value: float) -> float:
        return _place(value, self.low, self.high, self.log)


@dataclass(frozen=True)
class Integer:
    """Whole numbers from low to high inclusive."""

    low: int
    high: int
    log: bool = field(default=True, repr=False)

    def at(self, unit: float) -> int:
        end = self.high + 1
        value = self.low * (end / self.low) ** unit if self.log else self.low + (end - self.low) * unit
        return min(self.high, math.floor(value))

    def unit_of(self, value: int) -> float:
        return _place(value + 0.5, self.low, self.high + 1, self.log)


@dataclass(frozen=True)
class Choice:
    options: tuple[Any, ...]

    def at(self, unit: float) -> Any:
        return self.options[min(int(unit * len(self.options)), len(self.options) - 1)]

    def unit_of(self, value: Any) -> float:
        return (0.5 + (self.options.index(value) if value in self.options else 0)) / len(self.options)


Dimension = Real | Integer | Choice
Space = dict[str, Dimension]


def params_at(space: Space, point: Sequence[float] | np.ndarray) -> Params:
    return {name: dimension.at(float(unit)) for (name, dimension), unit in zip(space.items(), point, strict=False)}


@cache
def fixed_points(count: int, batch: int = 0) -> np.ndarray:
    """The protocol's quasi-random settings: Sobol points, under a fixed digital shift for each batch.

    SciPy's own scrambling may change between releases; the plain sequence and RandomState's stream don't.
    """
    from scipy.stats import qmc

    cells = (qmc.Sobol(MAX_DIMENSIONS, scramble=False).random(count) * count).astype(int)
    shift = np.random.RandomState(7 + batch).randint(count, size=MAX_DIMENSIONS)
    return ((cells ^ shift) + 0.5) / count
