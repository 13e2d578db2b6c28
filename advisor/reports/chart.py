"""The geometry of the report's chart."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from advisor.advice.result import AlgorithmAdvice, Interval

MAX_STEPS = 7
STEPS = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2)


@dataclass(frozen=True)
class Axis:
    ticks: list[float]
    decimals: int

    def at(self, score: float) -> str:
        """As a share of the width, so that the chart fits any screen without a script."""
        return f"{(score - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.2%}"


def tuned_score(row: AlgorithmAdvice) -> Interval | None:
    """The expected default score, moved by the gain and by each end of the gain's interval."""
    if not (row.default_score and row.gain):
        return None
    return Interval(**{name: min(1, max(0, row.default_score.expected + gain)) for name, gain in row.gain})


def score_axis(rows: Sequence[AlgorithmAdvice]) -> Axis:
    intervals = [interval for row in rows for interval in (row.default_score, tuned_score(row)) if interval]
    low, high = min(interval.low for interval in intervals), max(interval.high for interval in intervals)
    for step in STEPS:
        last = max(1, math.ceil(round(high / step, 6)))
        first = min(last - 1, math.floor(round(low / step, 6)))
        if last - first <= MAX_STEPS:
            break
    return Axis([index * step for index in range(first, last + 1)], -math.floor(math.log10(step)))
