import csv
import json
import pickle
import runpy

import numpy as np
import pandas as pd
import pytest
from rich.console import Console
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import RandomizedSearchCV

from advisor import InputError, optuna_space, save_tuning, sklearn_space
from advisor.algorithms import ALGORITHMS, Shape
from advisor.reports.tuning import render_tuning
from advisor.reports.tuning_files import FILES
from advisor.reports.tuning_script import reproducing_script, script_data
from advisor.tables import TableOptions, load_dataset
from advisor.trials.metrics import METRICS
from advisor.tuning.options import TuningOptions
from advisor.tuning.pipeline import fit_pipeline
from advisor.tuning.rows import Rows
from advisor.tuning.session import Session
from advisor.tuning.tune import run_session
from advisor.tuning.worker import Table, Worker
from tests.samples import make_dataset, make_frame

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


class InProcess(Worker):
    def call(self, function, *args, until):
        return function(Table(self.rows), *args)


def tuned(dataset, name, metric="auc", trials=3):
    rows, options = Rows.of(dataset), TuningOptions(algorithms=(name,), metric=metric, search="random", trials=trials)
    session = Session(InProcess(Rows(dataset, rows.final, rows.folds[:1])), options, 0, 1e18, None)
    return run_session(session, lambda: session.search([ALGORITHMS[name]], {}))


CASES = [(name, "auc", 2) for name in ALGORITHMS if name != "svm"]
CASES += [(name, metric, classes) for name in ("svm", "knn") for metric in METRICS for classes in (2, 3)]


@pytest.mark.parametrize(("name", "metric", "classes"), dict.fromkeys(CASES))
def test_the_script_reproduces_both_scores(tmp_path, capsys, name, metric, classes):
    tuning = tuned(make_dataset(150, classes), name, metric)
    (tmp_path / "reproduce.py").write_text(reproducing_script(tuning))
    (tmp_path / "data.npz").write_bytes(script_data(tuning))
    runpy.run_path(str(tmp_path / "reproduce.py"))
    printed = [float(line.split()[1]) for line in capsys.readouterr().out.splitlines()]
    scores = tuning[name].held_out
    assert printed == pytest.approx([scores.default.value, scores.tuned.value], abs=1e-9)


def test_the_folder_has_the_settings_and_every_trial(tmp_path):
    tuning = tuned(make_dataset(), "decision_tree", trials=5)
    save_tuning(tuning, tmp_path / "new" / "out")
    folder = tmp_path / "new" / "out"
    assert {path.name for path in folder.iterdir()} == set(FILES)
    assert json.loads((folder / "settings.json").read_text())["params"] == {"random_state": 0} | tuning.params
    trials = list(csv.DictReader((folder / "trials.csv").read_text().splitlines()))
    assert [row["param_max_depth"] for row in trials] == [str(t.params.get("max_depth", "")) for t in tuning.trials]
    assert (folder / "score_by_time.png").read_bytes().startswith(b"\x89PNG")


def test_a_users_file_is_never_overwritten(tmp_path):
    (tmp_path / "trials.csv").write_text("mine")
    with pytest.raises(InputError, match=r"already has trials\.csv"):
        save_tuning(tuned(make_dataset(), "naive_bayes"), tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("trials.csv", "mine")]


def test_a_model_that_gives_one_label_is_pointed_out():
    frame = make_frame(300).assign(y=np.arange(300) % 15 == 0)
    tuning = tuned(load_dataset(frame, TableOptions(target="y")), "logistic_regression", trials=1)
    assert {"predicts_one_class", "few_held_out"} <= {warning.code for warning in tuning.warnings}


def test_users_text_stays_text():
    odd = '=odd"""\x1b[2J[bold]'
    frame = make_frame().rename(columns={"y": odd, "a": f"{odd}a"}).replace({"class0": f"{odd}0"})
    tuning, console = tuned(load_dataset(frame, TableOptions(target=odd)), "naive_bayes"), Console(width=300)
    with console.capture() as shown:
        console.print(render_tuning(tuning))
    assert "\\x1b[2J[bold]" in shown.get()
    assert "odd" not in reproducing_script(tuning) + FILES["trials.csv"](tuning).decode()


@pytest.mark.parametrize("name", ["xgboost", "svm"])
@pytest.mark.parametrize("labels", [("no", "yes"), (2, 10), (True, False)])
def test_the_pipeline_takes_raw_rows_and_gives_the_users_labels(name, labels):
    frame = make_frame()
    frame["y"] = frame.y.map(dict(zip(("class0", "class1"), labels, strict=True)))
    frame["a"] = frame.a.map("${:.2f}".format)
    pipeline = fit_pipeline(load_dataset(frame, TableOptions(target="y")), ALGORITHMS[name], {})
    pipeline, raw = pickle.loads(pickle.dumps(pipeline)), frame.drop(columns="y").iloc[:, ::-1]
    assert pipeline.score(raw, frame.y) > 0.75
    assert pipeline.classes_.tolist() == sorted(labels)
    ranking = pipeline.decision_function(raw) if name == "svm" else pipeline.predict_proba(raw)[:, 1]
    assert roc_auc_score(frame.y, ranking) > 0.8
    assert np.array_equal(clone(pipeline).fit(raw, frame.y).predict(raw), pipeline.predict(raw))


def test_scikit_learn_searches_the_exported_space():
    frame = make_frame().dropna()
    values, labels = frame[["a", "b", "c"]], frame.y
    space = sklearn_space("decision_tree", values, labels)
    search = RandomizedSearchCV(ALGORITHMS["decision_tree"].build({}), space, n_iter=4, cv=2, random_state=0)
    assert pd.DataFrame(search.fit(values, labels).cv_results_["params"]).max_depth.between(3, 40).all()


@pytest.mark.parametrize("name", ALGORITHMS)
def test_optunas_form_has_the_same_ranges(name):
    space, exported = ALGORITHMS[name].space(Shape.of(make_dataset())), optuna_space(name, make_frame(), target="y")
    assert list(exported) == list(space)
    for key, own in space.items():
        theirs = exported[key]
        assert (
            theirs.choices == own.options
            if hasattr(own, "options")
            else (theirs.low, theirs.high) == (own.low, own.high)
        )
