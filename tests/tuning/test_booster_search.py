"""With a made-up booster: 10 leaves are best, and a lower rate scores a little better for more trees and time."""

import math

import pytest

from advisor.tuning.tune import run_session
from tests.tuning.fakes import FakeEvaluator, fake_session, records


def score(_algorithm, params, fold):
    if not params:
        return 0.7
    return 0.9 - 0.02 * abs(math.log(params["num_leaves"] / 10)) - 0.1 * params["learning_rate"] + 0.001 * fold


def trees(params):
    return round(5 / params["learning_rate"]) if params and "n_estimators" not in params else 0


def seconds(_algorithm, params):
    return (params.get("n_estimators") or trees(params) or 50) / 50


@pytest.fixture
def run(monkeypatch, splits):
    def run(score=score, seconds=seconds, **options):
        evaluator = FakeEvaluator(splits, score, seconds, trees)
        session = fake_session(monkeypatch, evaluator, algorithms=("lightgbm",), search="local", **options)
        return run_session(session, lambda own: session.search(own, records("lightgbm"), {}), lambda: evaluator)

    return run


def test_it_searches_at_one_rate_and_finishes_the_best_trial_at_the_lowest(run):
    tuning = run(trials=12)
    _, *short, finish = tuning.trials
    assert {trial.params["learning_rate"] for trial in short} == {0.1}
    assert (finish.origin, finish.params, tuning["lightgbm"].trials) == ("finish", tuning.params, 12)
    best = max(short, key=lambda trial: trial.score or 0)
    assert tuning.params == best.params | {"learning_rate": 0.04, "n_estimators": 144}


def test_the_users_own_settings_are_tried_with_early_stopping(run):
    trials = run(trials=12, settings={"num_leaves": 77, "n_estimators": 3}).trials
    assert any(trial.params["num_leaves"] == 77 and trial.params["n_estimators"] > 3 for trial in trials)


def test_a_finish_that_is_clearly_worse_is_not_handed_back(run):
    tuning = run(lambda name, params, fold: score(name, params, fold) - (params.get("learning_rate", 1) < 0.1) / 20)
    assert "finish" in [trial.origin for trial in tuning.trials]
    assert tuning.params["learning_rate"] == 0.1


@pytest.mark.parametrize("budget", [25, 40, 70, 120, 300])
def test_any_budget_is_kept_with_a_held_out_gain_and_trees_that_suit_the_rate(run, budget):
    tuning = run(budget_seconds=budget, min_gain=0)
    assert tuning.seconds <= budget
    assert tuning.params["n_estimators"] * tuning.params["learning_rate"] == pytest.approx(5.75, rel=0.06)
    assert tuning["lightgbm"].held_out.gain.value > 0.1


def test_a_budget_too_short_for_the_held_out_fits_goes_to_the_search(run):
    tuning = run(budget_seconds=3.9)
    assert (tuning["lightgbm"].trials, tuning["lightgbm"].held_out) == (3, None)
    assert any("The budget ran out" in warning.message for warning in tuning.warnings)
