"""The decision rule: pure functions from forecasts and the user's options to advice."""

import math
from collections.abc import Callable, Sequence

from scipy.special import expit

from advisor.advice.forecast import Forecast
from advisor.advice.result import Action, AlgorithmAdvice, Interval, Recommendation
from advisor.text import duration

TUNE_CUT_OFF = 0.5
HOPELESS = 0.1  # below this chance of beating the default, no time to beat it is given
ENOUGH_OF_THE_GAIN = 0.9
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


def decide(forecast: Forecast, min_gain: float, budget_seconds: float | None = None) -> AlgorithmAdvice:
    predicted, trials = forecast.intervals, len(forecast.gain_shares)
    default_score = _each(predicted["default_score"], _score)
    headroom = Interval(expected=1 - default_score.expected, low=1 - default_score.expected, high=1 - default_score.low)
    try_first_gain = _each(_at_most(predicted["try_first_gain"], headroom), _score)
    trial_seconds = _each(predicted["search_seconds"], lambda seconds: seconds / len(forecast.gain_shares))
    if budget_seconds is not None:
        trials = math.floor(min(trials, budget_seconds / trial_seconds.expected))
    if trials == 0:
        reason = f"One trial takes about {duration(trial_seconds.expected)}, which is more than the budget."
        return AlgorithmAdvice(
            algorithm=forecast.algorithm,
            status="too_slow",
            default_score=default_score,
            try_first_gain=try_first_gain,
            reasons=(reason,),
        )

    share = forecast.gain_shares[trials - 1]
    probability = round(forecast.chance_to_pay(min_gain, share), 3)
    search = _each(trial_seconds, lambda seconds: seconds * trials)
    to_most = _at_most(predicted["seconds_to_most_gain"], search)
    to_beat = _at_most(predicted["seconds_to_beat_default"], to_most)
    in_time, in_whole_search = (
        _chance_within(predicted["seconds_to_beat_default"], own.expected)
        for own in (search, predicted["search_seconds"])
    )
    beats = max(predicted["beats_default"].expected * in_time / in_whole_search, forecast.chance_to_pay(0, share))
    return AlgorithmAdvice(
        algorithm=forecast.algorithm,
        status="ok",
        tune=probability >= TUNE_CUT_OFF,
        probability=probability,
        probability_to_beat_default=round(beats, 3),
        trials=trials,
        default_score=default_score,
        gain=_each(_at_most(predicted["gain"], headroom), lambda gain: _score(min(gain, gain * share))),
        try_first_gain=try_first_gain,
        search_seconds=_each(search, _seconds),
        seconds_to_beat_default=_each(to_beat, _seconds) if beats >= HOPELESS else None,
        seconds_to_most_gain=_each(to_most, _seconds) if beats >= HOPELESS else None,
    )


def action_for(row: AlgorithmAdvice) -> Action:
    """One setting costs no search, so it is worth taking even where a search is not."""
    first, searched_gain = row.try_first_gain, row.gain.expected if row.tune and row.gain else 0
    if first and first.low > 0 and first.expected >= ENOUGH_OF_THE_GAIN * searched_gain:
        return "use_try_first"
    return "tune" if row.tune else "use_default"


def score_if_followed(row: AlgorithmAdvice) -> float:
    assert row.default_score is not None
    gain = {"use_default": None, "use_try_first": row.try_first_gain, "tune": row.gain}[action_for(row)]
    return row.default_score.expected + (gain.expected if gain else 0)


def best_first(rows: Sequence[AlgorithmAdvice]) -> list[AlgorithmAdvice]:
    """By the score that each algorithm ends up with, not by its gain: the most to gain is often the worst."""
    return sorted(rows, key=lambda row: -score_if_followed(row) if row.default_score else math.inf)


def recommend(rows: Sequence[AlgorithmAdvice]) -> Recommendation:
    best, *others = (row for row in best_first(rows) if row.default_score)
    assert best.default_score is not None
    doubt = (best.default_score.high - best.default_score.low) / 2
    close = tuple(row.algorithm for row in others if score_if_followed(best) - score_if_followed(row) <= doubt)
    return Recommendation(algorithm=best.algorithm, action=action_for(best), too_close_to_call=close)
