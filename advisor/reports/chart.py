"""The geometry of the report's charts. Positions are shares of the plot, to fit any screen without a script."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from advisor.advice.result import AlgorithmAdvice, Interval
from advisor.reports.wording import search_gains, seconds_for
from advisor.trials.metrics import Metric

MAX_STEPS = 7
MAX_AXIS_CHARACTERS = 40  # of all labels together, on a phone
MIN_GAIN_SHOWN = 0.01  # so that a gain of nothing looks like nothing
ROUND_TIMES = {
    0.001: "1 ms",
    0.01: "0.01 s",
    0.1: "0.1 s",
    1: "1 s",
    10: "10 s",
    60: "1 min",
    600: "10 min",
    3600: "1 h",
    21600: "6 h",
    86400: "1 day",
    604800: "1 week",
}


@dataclass(frozen=True)
class Axis:
    start: float
    end: float
    ticks: dict[float, str]
    log: bool = False

    def at(self, value: float) -> str:
        value, start, end = np.log([value, self.start, self.end]) if self.log else (value, self.start, self.end)
        return f"{(value - start) / (end - start):z.2%}"


@dataclass(frozen=True)
class Point:
    seconds: float
    gain: float


@dataclass(frozen=True)
class GainCurve:
    """A search's gain against the time spent on it."""

    x: Axis
    y: Axis
    points: list[Point]
    search: Point
    needed: Point | None
    one_setting: Point | None


def _round_steps(at_least: float) -> Iterator[float]:
    steps = (digit * 10.0**power for power in count(math.floor(math.log10(at_least))) for digit in (1, 2, 5))
    return (step for step in steps if step >= at_least)


def _round_ticks(low: float, high: float, step: float) -> list[float]:
    last = max(math.ceil(round(high / step, 6)), 1 if low >= 0 else 0)
    first = min(last - 1, math.floor(round(low / step, 6)))
    return [index * step for index in range(first, last + 1)]


def _label(value: float, step: float) -> str:
    decimals = max(0, -math.floor(math.log10(step) + 1e-9))
    return f"{value:z,.{decimals}f}" if decimals < 7 and abs(value) < 1e9 else f"{value:.4g}"


def advised_score(row: AlgorithmAdvice, metric: Metric) -> Interval | None:
    """The expected baseline score, moved by the action's gain and by each end of that gain's interval."""
    if not (row.default_score and row.action_gain):
        return None
    expected, *ends = (
        min(metric.highest, max(metric.lowest, metric.after_gain(row.default_score.expected, gain)))
        for gain in (row.action_gain.expected, row.action_gain.low, row.action_gain.high)
    )
    return Interval(expected=expected, low=min(ends), high=max(ends))


def score_axis(rows: Sequence[AlgorithmAdvice], metric: Metric) -> Axis:
    intervals = [interval for row in rows for interval in (row.default_score, advised_score(row, metric)) if interval]
    low, high = min(interval.low for interval in intervals), max(interval.high for interval in intervals)
    for step in _round_steps(max((high - low) / MAX_STEPS, abs(high) / 1000) or 0.001):
        ticks = {tick: _label(tick, step) for tick in _round_ticks(low, high, step)}
        if len(ticks) <= 3 or (len(ticks) <= MAX_STEPS + 1 and len(" ".join(ticks.values())) <= MAX_AXIS_CHARACTERS):
            break
    return Axis(min(ticks), max(ticks), ticks)


def _gain_axis(gains: list[float], metric: Metric) -> Axis:
    """From the top of the plot down."""
    low, high = min(0, *gains), max(MIN_GAIN_SHOWN, *gains)
    ticks = _round_ticks(low, high, next(_round_steps((high - low) / 5)))
    return Axis(ticks[-1], ticks[0], {tick: metric.format_gain(tick) for tick in ticks})


def _time_axis(seconds: list[float]) -> Axis:
    start, end = min(seconds) / 1.3, max(seconds) * 1.3
    return Axis(start, end, {tick: label for tick, label in ROUND_TIMES.items() if start <= tick <= end}, log=True)


def gain_curve(row: AlgorithmAdvice, metric: Metric) -> GainCurve | None:
    if not (row.gain_by_trials and row.gain and row.trials):
        return None
    trials, gains = [step.trials for step in row.gain_by_trials], [step.gain for step in row.gain_by_trials]

    def after(done: int) -> Point:
        return Point(seconds_for(row, done), float(np.interp(math.log(done), np.log(trials), gains)))

    points = [after(done) for done in trials]
    first = Point(seconds_for(row, 1), row.try_first_gain.expected) if row.try_first and row.try_first_gain else None
    return GainCurve(
        x=_time_axis([point.seconds for point in points]),
        y=_gain_axis([*gains, first.gain if first else 0], metric),
        points=points,
        search=after(row.trials),
        needed=after(row.trials_needed) if row.trials_needed and search_gains(row) else None,
        one_setting=first,
    )
