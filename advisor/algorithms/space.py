"""Search spaces. A setting is a point of the unit cube, so that it means the same on every dataset."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

MAX_DIMENSIONS = 12


@dataclass(frozen=True)
class Real:
    low: float
    high: float
    log: bool = True

    def at(self, unit: float) -> float:
        value = self.low * (self.high / self.low) ** unit if self.log else self.low + (self.high - self.low) * unit
        return float(f"{value:.3g}")  # what is fitted is exactly what a user is shown


@dataclass(frozen=True)
class Integer:
    """Whole numbers from low to high inclusive, on a log scale."""

    low: int
    high: int

    def at(self, unit: float) -> int:
        return min(self.high, math.floor(self.low * ((self.high + 1) / self.low) ** unit))


@dataclass(frozen=True)
class Choice:
    options: tuple[Any, ...]

    def at(self, unit: float) -> Any:
        return self.options[min(int(unit * len(self.options)), len(self.options) - 1)]


Dimension = Real | Integer | Choice
Space = dict[str, Dimension]


def params_at(space: Space, point: Sequence[float] | np.ndarray) -> dict[str, Any]:
    return {name: dimension.at(float(unit)) for (name, dimension), unit in zip(space.items(), point, strict=False)}


@cache
def fixed_points(count: int) -> np.ndarray:
    """The protocol's quasi-random settings: Sobol points under a fixed digital shift.

    SciPy's own scrambling may change between releases; the plain sequence and RandomState's stream don't.
    """
    from scipy.stats import qmc

    cells = (qmc.Sobol(MAX_DIMENSIONS, scramble=False).random(count) * count).astype(int)
    shift = np.random.RandomState(7).randint(count, size=MAX_DIMENSIONS)
    return ((cells ^ shift) + 0.5) / count
