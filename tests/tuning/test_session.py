import math
import warnings
from types import SimpleNamespace

import numpy as np
import pytest

from advisor.advice.result import Interval
from advisor.algorithms.space import fixed_points, params_at
from advisor.errors import InputError
from advisor.tuning.neighbours import Neighbours
from advisor.tuning.outcome import outcome
from advisor.tuning.strategies import STRATEGIES
from advisor.tuning.tune import run_session
from tests.tuning.fakes import FakeEvaluator, fake_session, hill, records

NEIGHBOURS = {"svm": Neighbours(np.zeros(1), np.arange(33.0)[None])}  # trial 32 is the best


@pytest.fixture
def run(monkeypatch, splits):
    def run(evaluator=None, names=("svm",), neighbours=NEIGHBOURS, advice=None, **options):
        evaluator = evaluator or FakeEvaluator(splits)
        session = fake_session(monkeypatch, evaluator, **options)
        session.advice = advice
        with warnings.catch_warnings(action="ignore"):  # the optimisers run in this process here
            return run_session(session, lambda own: session.search(own, records(*names), neighbours), lambda: evaluator)

    return run


def best_measured(splits):
    return params_at(records("svm")[0].search_space(splits.shape, class_weights=False), fixed_points(32)[31])


@pytest.mark.parametrize("search", STRATEGIES)
def test_each_strategy_follows_the_default_and_a_poor_warm_start_and_finds_the_hill(run, splits, search):
    far_off = np.eye(33)[1:][fixed_points(32)[:, 0] > 0.75]  # each neighbour gains by one of the largest values of C
    tuning = run(search=search, trials=25, neighbours={"svm": Neighbours(np.zeros(8), far_off)})
    assert [trial.origin for trial in tuning.trials[:10]] == ["default", *["warm_start"] * 8, "search"]
    assert max(trial.fold_scores[0] for trial in tuning.trials[:9]) < 0.75
    assert tuning["svm"].validation_tuned > 0.8
    assert next(trial for trial in tuning.trials if trial.params == tuning.params).origin == "search"
    assert 20 <= tuning["svm"].trials <= 25


def test_the_warm_start_has_the_advices_setting_and_then_the_neighbours_best(run, splits):
    tuning = run(trials=5, advice={"svm": SimpleNamespace(gain=None, try_first={"C": 3.0}, rows_probed=200)})
    assert [trial.params for trial in tuning.trials[:3]] == [{}, {"C": 3.0}, best_measured(splits)]


@pytest.mark.parametrize("search", STRATEGIES)
@pytest.mark.parametrize("trials", [1, 2, 4])
def test_each_strategy_runs_with_few_trials_and_no_neighbours(run, search, trials):
    assert min(trials, 3) <= run(search=search, trials=trials, neighbours={})["svm"].trials <= trials


@pytest.mark.parametrize("search", STRATEGIES)
def test_each_strategy_leaves_time_for_the_held_out_score(run, search):
    tuning = run(search=search, budget_seconds=40, min_gain=0)
    assert 33 <= tuning.seconds <= 40
    assert tuning["svm"].stopped == "budget"
    assert tuning["svm"].held_out.gain.value > 0


def test_bayes_homes_in_on_the_top(run):
    assert run(search="bayes", trials=20)["svm"].validation_tuned > 0.897


def test_halving_gives_more_rows_to_fewer_settings_and_chooses_on_all_rows(run):
    tuning = run(search="halving-random", trials=28, neighbours={})
    shares = [round(trial.row_share * 9) for trial in tuning.trials[1:]]
    assert shares == [1] * 27 + [3] * 9 + [9] * 3
    assert all(trial.score is None for trial in tuning.trials if trial.row_share < 1)


@pytest.mark.parametrize("search", ["random", "tpe"])
def test_hopeless_trials_are_dropped_early(run, search):
    pruned = [trial for trial in run(search=search, trials=30).trials[9:] if trial.status == "pruned"]
    assert pruned
    assert all(len(trial.fold_scores) < 5 and trial.score is None for trial in pruned)


def test_a_gain_within_the_noise_keeps_the_default(run, splits):
    tuning = run(FakeEvaluator(splits, lambda _, params, fold: 0.7 + bool(params) * (0.1, -0.06)[fold % 2]), trials=3)
    assert tuning.trials[1].score > tuning.trials[0].score
    assert (tuning.params, tuning["svm"].improved, tuning["svm"].validation_tuned) == ({}, False, 0.7)


def test_an_error_is_minimised(run, splits):
    tuning = run(FakeEvaluator(splits, lambda *job: 1 - hill(*job)), metric="log_loss", trials=10)
    assert tuning["svm"].validation_tuned == min(trial.score or 1 for trial in tuning.trials) < 0.2


def test_the_default_is_handed_back_where_nothing_beats_it(run, splits):
    tuning = run(FakeEvaluator(splits, score=lambda *_: 0.8))
    assert tuning.params == {}
    assert (tuning["svm"].stopped, tuning["svm"].trials) == ("little_left", 24)
    assert tuning.summary.startswith("Use svm as it is")


def test_a_small_space_is_exhausted(run):
    assert run(names=("knn",), search="grid", min_gain=0)["knn"].stopped == "exhausted"


def test_a_hanging_setting_costs_a_tenth_of_the_budget(run, splits):
    hanging = best_measured(splits)
    evaluator = FakeEvaluator(splits, seconds=lambda _, params: math.inf if params == hanging else 1)
    tuning = run(evaluator, budget_seconds=1000, trials=10)
    assert (tuning.trials[1].status, tuning.trials[1].cause, tuning.trials[1].seconds) == ("failed", "timeout", 100)
    assert tuning["svm"].trials == 10


def test_the_budget_holds_when_every_setting_hangs(run, splits):
    tuning = run(FakeEvaluator(splits, seconds=lambda _, params: math.inf if params else 1), budget_seconds=100)
    assert tuning.seconds <= 100
    assert tuning["svm"].held_out.default.value == 0.7


def test_a_tight_budget_gives_up_folds(run):
    assert run(budget_seconds=22)["svm"].folds == 3


def test_too_short_a_budget_is_refused(run):
    with pytest.raises(InputError, match=r"budget of 0\.5 s is too short"):
        run(budget_seconds=0.5)


def test_an_algorithm_that_fails_or_hangs_costs_its_own_row(run, splits):
    def score(algorithm, params, fold):
        return 1 / 0 if algorithm == "knn" else hill(algorithm, params, fold)

    evaluator = FakeEvaluator(splits, score, lambda algorithm, _: math.inf if algorithm == "mlp" else 1)
    tuning = run(evaluator, names=("knn", "mlp", "svm"), budget_seconds=300)
    assert {row.algorithm: row.status for row in tuning.results} == {"svm": "ok", "knn": "failed", "mlp": "too_slow"}
    assert "ZeroDivisionError" in tuning["knn"].cause
    assert tuning["svm"].params


@pytest.mark.parametrize(("asked", "stopped"), [((), "behind"), (("knn", "svm"), "trials")])
def test_only_following_the_advice_drops_an_algorithm_that_is_far_behind(run, splits, asked, stopped):
    row = SimpleNamespace(gain=Interval(expected=0.01, low=0, high=0.02), try_first={})
    evaluator = FakeEvaluator(splits, score=lambda algorithm, *_: 0.9 if algorithm == "svm" else 0.6)
    tuning = run(evaluator, names=("knn", "svm"), advice={"knn": row, "svm": row}, algorithms=asked, trials=5)
    assert (tuning.algorithm, tuning["knn"].stopped, tuning["svm"].predicted_gain) == ("svm", stopped, row.gain)


def _interrupting(splits, at_fits):
    fits = iter(range(10**6))

    def score(*job):
        if next(fits) in at_fits:
            raise KeyboardInterrupt
        return hill(*job)

    return FakeEvaluator(splits, score)


def test_an_interrupt_keeps_the_best_so_far_and_scores_it(run, splits):
    tuning = run(_interrupting(splits, {25}))
    assert tuning.interrupted
    assert tuning["svm"].validation_tuned == max(trial.score or 0 for trial in tuning.trials) > 0.71
    assert tuning["svm"].held_out is not None


def test_a_second_interrupt_skips_the_held_out_score(run, splits):
    tuning = run(_interrupting(splits, {25, 26}))
    assert tuning.params
    assert "no held-out score" in tuning.summary


def test_an_interrupt_before_any_result_goes_to_the_caller(run, splits):
    with pytest.raises(KeyboardInterrupt):
        run(_interrupting(splits, {0}))


def test_progress_names_the_best_so_far(monkeypatch, splits):
    evaluator, seen = FakeEvaluator(splits), []
    session = fake_session(monkeypatch, evaluator, trials=3, budget_seconds=500)
    session.on_progress = lambda *report: seen.append(report)
    session.search(evaluator, records("svm"), {})
    assert ("Best so far: svm, auc 0.702", 5, 500) in seen
    assert outcome(session).algorithm == "svm"
