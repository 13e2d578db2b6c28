"""The largest even grid over a space that a number of trials pays for."""

import math
from itertools import product

from advisor.algorithms.space import Choice, Integer, Space
from advisor.tuning.objective import Point


def grid_points(space: Space, max_points: int) -> list[Point]:
    """Dimensions gain levels in turn, the first ones first. One that is left with a single level is not searched."""
    most = {
        name: len(d.options) if isinstance(d, Choice) else d.high - d.low + 1 if isinstance(d, Integer) else math.inf
        for name, d in space.items()
    }
    counts = dict.fromkeys(space, 1)
    while affordable := [
        name
        for name, count in counts.items()
        if count < most[name] and math.prod(counts.values()) // count * (count + 1) <= max_points
    ]:
        counts[min(affordable, key=counts.__getitem__)] += 1
    levels = {
        name: [0.0] if count == 1 and isinstance(space[name], Choice) else [(i + 0.5) / count for i in range(count)]
        for name, count in counts.items()
    }
    return list(product(*levels.values()))
