from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from advisor.advice.decision import decide, recommend, score_if_followed
from advisor.advice.forecast import Forecast
from advisor.advice.quantities import scale_gain
from advisor.advice.result import Interval
from advisor.algorithms import ALGORITHMS
from advisor.trials.metrics import METRICS

AUC = METRICS["auc"]
SHARES = np.concatenate([[0.4, 0.7, 0.9], np.linspace(1, 1.2, 197)])


def around(value, width=0.005):
    return Interval(expected=value, low=value - width, high=value + width)


def forecast(algorithm="svm", default=0.8, gain=0.05, try_first=0.0, beats=0.9, separates=0.005, metric=AUC):
    intervals = {
        "default_level": around(default),
        "gain_after_try_first": around(gain - try_first),
        "gain": around(gain),
        "try_first_gain": around(try_first),
        "search_seconds": around(40, 10),
        "seconds_to_beat_default": around(15, 5),
        "seconds_to_most_gain": around(25, 5),
        "beats_default": around(beats, 0),
        "gain_to_separate": around(separates, 0),
    }
    four_trials, matters = replace(ALGORITHMS[algorithm], n_settings=6), {"a": 0.3, "b": 0.69, "c": 0.01}
    return Forecast(
        four_trials, metric, intervals, True, False, SHARES, matters, float(scale_gain(gain)), 0.3, 1.2, 0.0
    )


FORECASTS = st.builds(
    forecast,
    gain=st.floats(-0.05, 0.3),
    try_first=st.floats(-0.05, 0.1),
    default=st.floats(0.5, 0.99),
    separates=st.floats(0, 0.05),
)
QUICK = settings(max_examples=50, derandomize=True, database=None, deadline=None)


@QUICK
@given(FORECASTS)
def test_a_larger_min_gain_never_raises_the_probability(predicted):
    chances = [decide(predicted, bar / 200).probability for bar in range(21)]
    assert chances == sorted(chances, reverse=True)


@QUICK
@given(FORECASTS, st.floats(0, 0.1))
def test_a_smaller_budget_never_promises_more(predicted, min_gain):
    for less, more in pairwise(decide(predicted, min_gain, budget) for budget in (10, 25, 35, None, 1000)):
        assert less.probability <= more.probability
        assert less.gain.expected <= more.gain.expected
        assert less.gain.high <= more.gain.high
        assert less.probability_to_beat_default <= more.probability_to_beat_default
        assert less.search_seconds.expected <= more.search_seconds.expected
        if less.seconds_to_beat_default:
            assert less.seconds_to_beat_default.expected <= less.search_seconds.expected


@QUICK
@given(FORECASTS, st.floats(0, 0.1))
def test_following_the_advice_never_scores_more_on_a_smaller_budget(predicted, min_gain):
    scores = [score_if_followed(decide(predicted, min_gain, budget), AUC) for budget in (1, 10, 25, 35, None)]
    assert scores == sorted(scores)


def test_a_search_that_ends_before_the_usual_time_to_beat_the_default_probably_does_not_beat_it():
    chances = [decide(forecast(gain=0.001), 0.01, budget).probability_to_beat_default for budget in (10, 20, None)]
    assert chances[0] < 0.2
    assert 0.5 < chances[1] < chances[2] == 0.9


def test_a_setting_that_surely_helps_is_advised_where_a_search_does_not_pay():
    row = decide(forecast(gain=0.04, try_first=0.03), 0.1)
    assert (row.tune, recommend([row], AUC).action) == (False, "use_try_first")


@QUICK
@given(FORECASTS)
def test_intervals_are_ordered_and_no_score_passes_one(predicted):
    row = decide(predicted, 0.01)
    assert all(value.low <= value.expected <= value.high for _, value in row if isinstance(value, Interval))
    assert row.default_score.expected + row.gain.expected <= 1 + 1e-9


def test_a_budget_under_one_trial_gives_no_verdict_but_still_a_recommendation():
    row = decide(forecast(), 0.01, 9)
    assert (row.status, row.tune) == ("too_slow", None)
    assert "more than the budget" in row.reasons[0]
    assert recommend([row], AUC).action == "use_default"
    assert recommend([decide(forecast(try_first=0.04), 0.01, 9)], AUC).action == "use_try_first"


def test_a_hopeless_search_has_no_time_to_beat_the_default():
    assert decide(forecast(gain=-0.02, beats=0.02), 0.01).seconds_to_beat_default is None


def test_the_recommendation_goes_by_the_final_score_not_the_gain():
    forecasts = [forecast("decision_tree", 0.7, 0.15), forecast("lightgbm", 0.9, 0), forecast("mlp", 0.898, 0)]
    best = recommend([decide(predicted, 0.01) for predicted in forecasts], AUC)
    assert (best.algorithm, best.action, best.too_close_to_call) == ("lightgbm", "use_default", ("mlp",))


@pytest.mark.parametrize(("try_first", "action"), [(0.02, "tune"), (0.042, "use_try_first")])
def test_a_search_is_spared_where_the_first_setting_has_nearly_all_the_gain(try_first, action):
    assert recommend([decide(forecast(try_first=try_first), 0.01)], AUC).action == action


def test_the_four_answers_agree_with_each_other():
    row = decide(forecast(try_first=0.02), 0.01, trials=100)
    assert row.gain.expected > 0.05
    assert row.try_first_gain.expected + row.gain_after_try_first.expected == pytest.approx(row.gain.expected)
    steps = {step.trials: step for step in row.gain_by_trials}
    assert (min(steps), max(steps)) == (1, 200)
    assert (steps[100].gain, steps[100].seconds) == (row.gain.expected, row.search_seconds.expected)
    assert SHARES[row.trials_needed - 2] < 0.9 * SHARES[99] <= SHARES[row.trials_needed - 1]
    assert [each.parameter for each in row.matters] == ["b", "a"]


@pytest.mark.parametrize(("budget", "trials", "bought"), [(505, None, 50), (505, 20, 20), (1e9, None, 200)])
def test_a_budget_buys_trials(budget, trials, bought):
    assert decide(forecast(), 0.01, budget, trials).trials == bought


def test_no_setting_is_advised_where_none_won_in_the_probes():
    row = decide(forecast(try_first=0.049), 0.01, has_try_first=False)
    assert (row.action, row.try_first_gain.high, row.gain_after_try_first) == ("tune", 0, row.gain)


def test_an_error_is_in_the_targets_unit_and_the_lowest_is_recommended():
    rmse = METRICS["rmse"]
    forecasts = [forecast("svm", 0.5, 0.1, metric=rmse), forecast("mlp", 0.52, 0, metric=rmse)]
    rows = [decide(predicted, 0.01, naive_error=200) for predicted in forecasts]
    assert rows[0].default_score == Interval(expected=100, low=99, high=101)
    assert score_if_followed(rows[0], rmse) == pytest.approx(90)
    assert recommend(rows, rmse).algorithm == "svm"
