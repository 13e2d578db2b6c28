"""With a real worker, as users call it."""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from typer.testing import CliRunner

from advisor import InputError, tune
from advisor.advice.result import AlgorithmAdvice, Interval, Recommendation
from advisor.algorithms import ALGORITHMS
from advisor.cli import app
from advisor.trials.sandbox import WorkerLost
from advisor.tuning.consult import contenders
from advisor.tuning.worker import Worker, score_fold
from tests.samples import make_frame

UNGUARDED = """
import sys, threading
import lightgbm
from advisor import tune
from tests.samples import make_frame

print("started")
frame = make_frame()
lightgbm.LGBMClassifier(n_jobs=2, verbose=-1).fit(frame[["a", "c"]], frame.y)  # OpenMP's threads now exist
if sys.argv[1] == "threaded":  # as a notebook is
    threading.Thread(target=threading.Event().wait, daemon=True).start()
print(tune(frame, target="y", algorithms="lightgbm", trials=2, budget="40s")["lightgbm"].trials)
"""


@pytest.mark.parametrize("kind", ["plain", "threaded"])
def test_a_script_needs_no_main_guard(tmp_path, pytestconfig, monkeypatch, kind):
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    (tmp_path / "script.py").write_text(UNGUARDED)
    done = subprocess.run([sys.executable, tmp_path / "script.py", kind], capture_output=True, text=True, timeout=120)
    assert (done.stdout.split(), done.stderr) == (["started", "2"], "")


def test_a_run_repeats_in_a_thread_and_leaves_the_callers_state_alone(home):
    frame, state = make_frame(), np.random.get_state()[1].copy()  # noqa: NPY002

    def run():
        return tune(frame.drop(columns="y"), frame.y, algorithms=["svm", "naive_bayes"], trials=8)

    first = run()
    with ThreadPoolExecutor(1) as pool:
        second = pool.submit(run).result()
    assert first.results == second.results
    assert all(row.held_out and row.predicted_gain for row in first.results)
    assert set(first.pipeline.predict(frame)) <= {"class0", "class1"}
    assert np.array_equal(state, np.random.get_state()[1])  # noqa: NPY002
    assert not home.exists()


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


def test_a_hung_fit_is_killed_and_the_next_one_runs(rows):
    faulty = replace(ALGORITHMS["naive_bayes"], module="tests.trials.faulty", estimator="Faulty")
    with closing(Worker(rows)) as worker:
        before = worker.call(score_fold, faulty, {}, "auc", 0, 1, until=time.monotonic() + 100)
        with pytest.raises(WorkerLost, match="timeout"):
            worker.call(score_fold, faulty, {"fault": "spin"}, "auc", 0, 1, until=time.monotonic() + 0.2)
        assert worker.call(score_fold, faulty, {}, "auc", 0, 1, until=time.monotonic() + 100)[0] == before[0]


def test_contenders_are_those_that_could_end_up_best():
    def row(name, default, most_gain):
        score, gain = Interval(expected=default, low=0, high=1), Interval(expected=0, low=0, high=most_gain)
        return AlgorithmAdvice(algorithm=name, status="ok", default_score=score, gain=gain)

    rows = [row("svm", 0.9, 0), row("mlp", 0.89, 0), row("knn", 0.8, 0.15), row("decision_tree", 0.6, 0.2)]
    advice = SimpleNamespace(
        advice=[*rows, AlgorithmAdvice(algorithm="xgboost", status="failed")],
        recommendation=Recommendation(algorithm="svm", action="use_default", too_close_to_call=("mlp",)),
    )
    assert [algorithm.name for algorithm in contenders(advice)] == ["svm", "mlp", "knn"]


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"search": "best"}, "Unknown search 'best'. Choose from bayes"),
        ({"trials": 0}, "trials must be a whole number"),
        ({"trials": 2.5}, "trials must be a whole number"),
        ({"budget": "soon"}, "The budget must be a time"),
        ({"algorithms": "svn"}, "Unknown algorithm 'svn'"),
        ({"metric": "r2"}, "Unknown metric 'r2'"),
    ],
)
def test_a_bad_option_is_refused(option, message):
    with pytest.raises(InputError, match=message):
        tune(make_frame(), **option)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "optuna", None)
    with pytest.raises(InputError, match="pip install optuna"):
        tune(make_frame(), search="tpe")
