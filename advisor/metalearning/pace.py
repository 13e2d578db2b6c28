"""Puts a search's seconds on the clock of the machine that described its dataset, which is the clock a user reads."""

import math
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from advisor.algorithms import ALGORITHMS, Shape
from advisor.features.description import Probe
from advisor.trials.measurement import Measurement

OTHER_MACHINE = math.log(1.5)  # smaller differences in the speed index can be load alone
MOST_ROWS = 0.8
MIN_TABLES = 20


def _default_slowdown(measurement: Measurement, probe: Probe, shape: Shape) -> float | None:
    """How much longer the default took in the probe, if that saw enough of the table for the two to be compared."""
    assert probe.shape is not None
    seconds = (measurement.fit_seconds + measurement.predict_seconds)[0, : measurement.folds].mean()
    if probe.shape.rows < MOST_ROWS * shape.rows or not (seconds and probe.runs[0].seconds):
        return None
    modelled = ALGORITHMS[measurement.algorithm].cost.fit_seconds
    return float(probe.runs[0].seconds / modelled(probe.shape) / (seconds / modelled(shape)))


class Pace:
    """A machine with twice the speed index slows some algorithms by half and doubles others: each has its own power."""

    def __init__(self, timed: Iterable[tuple[Measurement, Probe, Shape]]) -> None:
        powers = defaultdict(list)
        for measurement, probe, shape in timed:
            indexed = math.log(probe.speed_index / measurement.speed_index)
            if abs(indexed) >= OTHER_MACHINE and (slowdown := _default_slowdown(measurement, probe, shape)):
                powers[measurement.algorithm].append(math.log(slowdown) / indexed)
        self.powers = {name: float(np.median(own)) for name, own in powers.items() if len(own) >= MIN_TABLES}

    def slowdown(self, part: str, timed_at: float, read_at: float) -> float:
        """How much longer an algorithm, or a table's description, takes at one speed index than at another."""
        return float((read_at / timed_at) ** self.powers.get(part, 1))
