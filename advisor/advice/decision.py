"""The decision rule: pure functions from forecasts and the user's options to advice."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import expit

from advisor.advice.forecast import MIN_BAR, Forecast
from advisor.advice.options import MAX_TRIALS
from advisor.advice.result import Action, AlgorithmAdvice, Importance, Interval, Recommendation, SearchStep
from advisor.text import duration
from advisor.trials.metrics import Metric
from advisor.trials.replay import MOST_OF_THE_GAIN

TUNE_CUT_OFF = 0.5
HOPELESS = 0.1  # below this chance of beating the default, no time to beat it is given
CURVE_TRIALS = (1, 2, 3, 5, 8, 12, 24, 50, 100, MAX_TRIALS)
MIN_IMPORTANCE = 0.02
NO_GAIN = Interval(expected=0, low=0, high=0)
MIN_LOG_SPREAD = 0.05  # a model of a few datasets can give an interval of no width


def _each(interval: Interval, change: Callable[[float], float]) -> Interval:
    return Interval(expected=change(interval.expected), low=change(interval.low), high=change(interval.high))


def _at_most(interval: Interval, limit: Interval) -> Interval:
    return Interval(**{name: min(value, getattr(limit, name)) for name, value in interval})


def _chance_within(seconds: Interval, limit: float) -> float:
    """Reads the 80% interval as a log-logistic's, whose ends are at odds of 1:9 and 9:1."""
    spread = max(MIN_LOG_SPREAD, math.log(seconds.high / seconds.low) / math.log(9 * 9))
    return float(expit(math.log(limit / seconds.expected) / spread))


def _score(value: float) -> float:
    return round(value, 4) + 0.0  # no negative zero


def _seconds(value: float) -> float:
    return float(f"{value:.3g}")


def _in_units(levels: Interval, metric: Metric, naive_error: float) -> Interval:
    if not metric.is_error:
        return _each(levels, lambda level: _score(max(level, metric.lowest)))
    errors = _each(levels, lambda level: float(f"{(1 - level) * naive_error:.5g}"))
    return Interval(expected=errors.expected, low=errors.high, high=errors.low)


def _action(pays: bool, gain: Interval, first: Interval, after: Interval, min_gain: float) -> Action:
    """One setting costs no search, so it is worth taking even where a search is not."""
    if pays:
        leaves_little = after.expected < max(min_gain, MIN_BAR) and first.expected > max(0, gain.expected / 2)
        return "use_try_first" if leaves_little else "tune"
    return "use_try_first" if first.low > 0 and first.expected >= MIN_BAR / 2 else "use_default"


def decide(
    forecast: Forecast,
    min_gain: float,
    budget_seconds: float | None = None,
    trials: int | None = None,
    *,
    has_try_first: bool = True,
    naive_error: float = 1.0,
) -> AlgorithmAdvice:
    """The search has the `trials` asked for, or those that the budget buys if fewer, or else the standard number."""
    predicted, standard, shares = forecast.intervals, forecast.algorithm.search_trials, forecast.gain_shares
    default_score = _in_units(predicted["default_level"], forecast.metric, naive_error)
    room = (1, 1) if forecast.metric.is_error else (1 - default_score.expected, 1 - default_score.low)
    headroom = Interval(expected=room[0], low=room[0], high=room[1])
    first = _each(_at_most(predicted["try_first_gain"], headroom), _score) if has_try_first else NO_GAIN
    trial_seconds = _each(predicted["search_seconds"], lambda seconds: seconds / standard)
    if budget_seconds is not None:
        trials = math.floor(min(trials or MAX_TRIALS, budget_seconds / trial_seconds.expected))
    if trials == 0:
        reason = f"One trial takes about {duration(trial_seconds.expected)}, which is more than the budget."
        return AlgorithmAdvice(
            algorithm=forecast.algorithm.name,
            status="too_slow",
            action=_action(False, NO_GAIN, first, NO_GAIN, min_gain),
            default_score=default_score,
            try_first_gain=first,
            reasons=(reason,),
        )
    trials = trials or standard

    def gain_after(count: int) -> Interval:
        scaled = _each(predicted["gain"], lambda gain: gain * shares[count - 1] if gain > 0 else gain)
        return _each(_at_most(scaled, headroom), _score)

    share, gain = shares[trials - 1], gain_after(trials)
    shift = gain.expected - first.expected - predicted["gain_after_try_first"].expected
    after = _each(predicted["gain_after_try_first"], lambda added: _score(added + shift)) if has_try_first else gain
    probability = round(forecast.chance_to_pay(min_gain, share), 3)
    search = _each(trial_seconds, lambda seconds: seconds * trials)
    to_most = _at_most(predicted["seconds_to_most_gain"], search)
    to_beat = _at_most(predicted["seconds_to_beat_default"], to_most)
    in_time, in_whole_search = (
        _chance_within(predicted["seconds_to_beat_default"], own.expected)
        for own in (search, predicted["search_seconds"])
    )
    beats = max(
        predicted["beats_default"].expected * min(1, in_time / in_whole_search), forecast.chance_to_pay(0, share)
    )
    importances = sorted(forecast.importances.items(), key=lambda item: -item[1])
    return AlgorithmAdvice(
        algorithm=forecast.algorithm.name,
        status="ok",
        action=_action(probability >= TUNE_CUT_OFF, gain, first, after, min_gain),
        tune=probability >= TUNE_CUT_OFF,
        probability=probability,
        probability_to_beat_default=round(beats, 3),
        trials=trials,
        default_score=default_score,
        gain=gain,
        try_first_gain=first,
        gain_after_try_first=after,
        gain_by_trials=tuple(
            SearchStep(trials=count, gain=gain_after(count).expected, seconds=_seconds(count * trial_seconds.expected))
            for count in sorted({*CURVE_TRIALS, trials})
        ),
        trials_needed=1 + int(np.argmax(shares >= MOST_OF_THE_GAIN * share)),
        matters=tuple(Importance(parameter=name, share=part) for name, part in importances if part >= MIN_IMPORTANCE),
        search_seconds=_each(search, _seconds),
        seconds_to_beat_default=_each(to_beat, _seconds) if beats >= HOPELESS else None,
        seconds_to_most_gain=_each(to_most, _seconds) if beats >= HOPELESS else None,
    )


def score_if_followed(row: AlgorithmAdvice, metric: Metric) -> float:
    assert row.default_score is not None
    return metric.after_gain(row.default_score.expected, row.action_gain.expected if row.action_gain else 0)


def best_first(rows: Sequence[AlgorithmAdvice], metric: Metric) -> list[AlgorithmAdvice]:
    """By the score that each algorithm ends up with, not by its gain: the most to gain is often the worst."""
    return sorted(
        rows, key=lambda row: -metric.merit(score_if_followed(row, metric), 1) if row.default_score else math.inf
    )


def recommend(rows: Sequence[AlgorithmAdvice], metric: Metric) -> Recommendation:
    best, *others = (row for row in best_first(rows, metric) if row.default_score)
    assert best.default_score is not None and best.action is not None
    doubt, score = (best.default_score.high - best.default_score.low) / 2, score_if_followed(best, metric)
    close = tuple(row.algorithm for row in others if abs(score - score_if_followed(row, metric)) <= doubt)
    return Recommendation(algorithm=best.algorithm, action=best.action, too_close_to_call=close)
