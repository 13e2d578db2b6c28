"""With a real worker, as users call it."""

import json
import logging
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from typer.testing import CliRunner

from advisor import InputError, advise, tune
from advisor.advice.advise import Question
from advisor.advice.result import Advice, AlgorithmAdvice, Interval, Recommendation
from advisor.algorithms import select_algorithms
from advisor.cli import app
from advisor.trials.evaluator import Evaluator
from advisor.trials.metrics import METRICS
from advisor.tuning.consult import contenders
from tests.samples import make_frame

SCRIPT = """
import multiprocessing, random, sys, warnings
import numpy as np
from advisor import tune
from tests.samples import make_frame

def run(search):
    return tune(make_frame(), target="y", algorithms="naive_bayes", trials=8, search=search, n_jobs=1)

def state():
    return repr((random.getstate(), np.random.get_state()[1].tolist(), multiprocessing.get_start_method(True)))

print("started")
before = state()
print(run("tpe")["naive_bayes"].trials, state() == before, "optuna" in sys.modules)
"""


def test_a_script_needs_no_main_guard_and_keeps_its_state(tmp_path, pytestconfig, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    (tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, tmp_path / "script.py"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert (done.stdout.split(), done.stderr) == (["started", "8", "True", "False"], "")


def test_a_run_repeats_in_a_thread_on_more_cores_and_never_touches_the_warnings(home):
    frame, seen = make_frame(), set()

    def note(*_):
        seen.add(repr((warnings.filters, logging.getLogger("optuna").level)))

    def run(**options):
        return tune(frame.drop(columns="y"), frame.y, algorithms=["svm", "naive_bayes"], trials=12, **options)

    first = run(n_jobs=1)
    note()
    with ThreadPoolExecutor(1) as pool:
        second = pool.submit(run, n_jobs=2, on_progress=note).result()
    assert first.results == second.results
    assert all(row.held_out and row.predicted_gain for row in first.results)
    assert set(first.pipeline.predict(frame)) <= {"class0", "class1"}
    assert len(seen) == 1
    assert not home.exists()


def test_a_booster_is_handed_back_with_its_trees_and_no_class_weights():
    frame = make_frame(400)
    tuning = tune(frame, target="y", algorithms="lightgbm", trials=3, settings={"n_estimators": 1, "num_leaves": 2})
    assert tuning.params["n_estimators"] == tuning.pipeline["model"].estimator_.n_estimators > 1
    assert not any(trial.params.get("class_weight") for trial in tuning.trials)
    assert tuning.pipeline.predict_proba(frame)[:, 1].mean() == pytest.approx((frame.y == "class1").mean(), abs=0.03)


def test_the_search_fits_nothing_that_the_advice_has_probed(monkeypatch):
    fits, real = [], Evaluator._run

    def noted(self, request, deadline):
        if request.candidate.key == "lightgbm":
            fits.append((repr(request.setting), len(request.split.train), request.split.held_out.min()))
        return real(self, request, deadline)

    monkeypatch.setattr(Evaluator, "_run", noted)
    tuning = tune(make_frame(300), target="y", algorithms="lightgbm", trials=2, n_jobs=1)
    assert tuning["lightgbm"].predicted_gain
    assert len(set(fits)) == len(fits) <= 4 * 5 + 2  # the default and three anchors on five folds, and the held-out two


def test_regression_is_scored_in_the_targets_unit_and_gains_a_share():
    frame = make_frame(300).assign(y=lambda rows: 5000 + 1000 * rows.a + 700 * np.sin(np.arange(300)))
    tuning = tune(frame, target="y", algorithms="decision_tree", trials=6)
    scores = tuning["decision_tree"].held_out
    assert (tuning.task, tuning.metric) == ("regression", "rmse")
    assert 400 < scores.tuned.value < scores.default.value < 1000
    assert scores.gain.value == pytest.approx(1 - scores.tuned.value / scores.default.value)
    assert tuning.pipeline.score(frame, frame.y) > 0.7


def test_the_users_settings_are_kept_where_nothing_beats_them():
    tuning = tune(make_frame(), target="y", settings={"C": 2.0, "gamma": 0.1}, trials=1)
    assert tuning.summary.startswith("Keep your svm settings")
    assert (tuning.params, tuning.pipeline["model"].estimator_.C) == ({"C": 2.0, "gamma": 0.1}, 2.0)


def test_weights_and_the_seed_reach_the_fits():
    frame = make_frame()
    asked = {"target": "y", "algorithms": "logistic_regression", "trials": 1, "budget": 100}
    weighted = tune(frame, sample_weight=np.where(frame.y == "class1", 1000, 1), **asked)
    assert (weighted.pipeline.predict(frame) == "class1").mean() > 0.9
    assert tune(frame, **asked).results != tune(frame, random_state=1, **asked).results


def test_given_advice_is_followed_unless_it_is_about_another_table():
    advice = advise(make_frame(), target="y", algorithms="naive_bayes", metric="f1")
    tuning = tune(make_frame(), target="y", advice=advice, trials=2)
    assert (tuning.metric, [row.predicted_gain for row in tuning.results]) == ("f1", [advice["naive_bayes"].gain])
    with pytest.raises(InputError, match="about another table"):
        tune(make_frame(seed=1), target="y", advice=advice)


def test_a_run_that_was_killed_goes_on_without_repeating_a_fit(tmp_path, home, monkeypatch):
    make_frame().to_csv(tmp_path / "table.csv", index=False)
    command = ["tune", str(tmp_path / "table.csv"), "--algorithm", "knn", "--trials", "6", "--jobs", "1", "--json"]
    command += ["--search", "random", "--budget", "1m"]
    fits, real = [], Evaluator._run

    def run(*extra, dies_after=None):
        def counted(self, request, deadline):
            if type(self) is not Evaluator and len(fits) == dies_after:
                raise SystemExit(9)
            fits.extend([request.key] if type(self) is not Evaluator else [])
            return real(self, request, deadline)

        monkeypatch.setattr(Evaluator, "_run", counted)
        return CliRunner().invoke(app, [*command, *extra], catch_exceptions=False)

    whole, all_fits = json.loads(run().stdout), fits.copy()
    fits.clear()
    assert run(dies_after=8).exit_code == 9
    with next(home.glob("tuning/*")).open("a") as journal:
        journal.write('\n["cut sh')
    assert json.loads(run("--resume").stdout)["results"] == whole["results"]
    assert fits == all_fits
    assert not list(home.glob("tuning/*"))


def test_the_command_follows_the_advice(tmp_path):
    make_frame().assign(day=range(120)).to_csv(tmp_path / "table.csv", index=False)
    arguments = ["tune", str(tmp_path / "table.csv"), "--time", "day", "--trials", "2", "--out", str(tmp_path / "out")]
    result = json.loads(CliRunner().invoke(app, [*arguments, "--json"], catch_exceptions=False).stdout)
    assert result == json.loads((tmp_path / "out" / "result.json").read_text())
    assert (result["rows_searched"], result["rows_held_out"]) == (100, 20)
    assert 1 <= len(result["results"]) <= 4
    assert result["results"][0]["predicted_gain"]


def test_the_command_checks_the_folder_before_it_reads_the_table(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="Can't write to"):
        CliRunner().invoke(app, ["tune", "absent.csv", "--out", str(tmp_path / "file" / "out")], catch_exceptions=False)


def test_contenders_are_those_that_could_end_up_best():
    def row(name, default, most_gain):
        score, gain = Interval(expected=default, low=0, high=1), Interval(expected=0, low=0, high=most_gain)
        return AlgorithmAdvice(algorithm=name, status="ok", default_score=score, gain=gain)

    rows = [row("svm", 0.9, 0), row("mlp", 0.89, 0), row("knn", 0.8, 0.15), row("decision_tree", 0.6, 0.2)]
    advice = Advice.model_construct(
        advice=[*rows, AlgorithmAdvice(algorithm="xgboost", status="failed")],
        recommendation=Recommendation(algorithm="svm", action="use_default", too_close_to_call=("mlp",)),
    )
    question = Question(METRICS["auc"], select_algorithms((), "classification", "auc"), {})
    assert [algorithm.name for algorithm in contenders(advice, question)] == ["svm", "mlp", "knn"]


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"search": "best"}, "Unknown search 'best'. Choose from local"),
        ({"trials": 0}, "trials must be a whole number"),
        ({"trials": 2.5}, "trials must be a whole number"),
        ({"budget": "soon"}, "The budget must be a time"),
        ({"algorithms": "svn"}, "Unknown algorithm 'svn'"),
        ({"metric": "r2", "task": "classification"}, "r2 is for regression"),
        ({"n_jobs": 0}, "n_jobs must be a whole number"),
    ],
)
def test_a_bad_option_is_refused(option, message):
    with pytest.raises(InputError, match=message):
        tune(make_frame(), **option)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "optuna", None)
    with pytest.raises(InputError, match="pip install optuna"):
        tune(make_frame(), search="tpe")
