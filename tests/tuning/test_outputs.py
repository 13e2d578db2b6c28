import csv
import io
import json
import runpy
import shutil
import sys

import numpy as np
import pandas as pd
import pytest
from rich.console import Console
from typer.testing import CliRunner

from advisor import InputError, save_tuning, tune
from advisor.cli import app
from advisor.reports.tuning import render_tuning
from advisor.reports.tuning_files import FILES
from tests.samples import make_frame

ODD = '=odd"""\x1b[2J[bold]'


def tuned(table, name="decision_tree", **options):
    return tune(table, **{"target": "y", "algorithms": name, "search": "random", "trials": 3} | options)


def predict(*arguments):
    return CliRunner().invoke(app, ["predict", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """A run on a file whose target and a label are named like formulas."""
    root = tmp_path_factory.mktemp("saved")
    make_frame().replace({"class0": "=1+1"}).rename(columns={"y": ODD}).to_csv(root / "table.csv", index=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ADVISOR_HOME", str(root / "home"))
        tuning = tuned(root / "table.csv", target=ODD, trials=5)
    save_tuning(tuning, root / "new" / "out")
    return tuning, root / "new" / "out", root / "table.csv"


def reproduced(folder, monkeypatch, capsys, *arguments):
    monkeypatch.setattr(sys, "argv", ["reproduce.py", *arguments])
    runpy.run_path(str(folder / "reproduce.py"))
    printed = capsys.readouterr()
    assert not printed.err
    return [float(line.split()[1]) for line in printed.out.splitlines()]


def test_the_script_reproduces_both_scores_from_the_users_file(saved, monkeypatch, capsys):
    scores = saved[0].results[0].held_out
    assert reproduced(saved[1], monkeypatch, capsys) == [scores.default.value, scores.tuned.value]


def test_the_script_of_a_frame_is_given_the_file(tmp_path, monkeypatch, capsys):
    frame = make_frame(200).assign(y=lambda rows: (100 * rows.a + rows.c).round(2), shop=np.arange(200) // 4)
    tuning = tuned(frame, "lightgbm", metric="mae", group="shop", settings={"n_estimators": 2}, random_state=3)
    save_tuning(tuning, tmp_path)
    with pytest.raises(SystemExit, match="did not come from a file"):
        reproduced(tmp_path, monkeypatch, capsys)
    frame.to_parquet(file := tmp_path / "table.parquet")
    scores = tuning["lightgbm"].held_out
    assert reproduced(tmp_path, monkeypatch, capsys, str(file)) == [scores.default.value, scores.tuned.value]
    assert scores.gain.value > 0.3
    assert pd.read_csv(io.StringIO(predict(tmp_path, file).stdout)).prediction.corr(frame.y) > 0.9


def test_the_folder_has_the_settings_and_every_trial(saved):
    tuning, folder, _ = saved
    assert {path.name for path in folder.iterdir()} == set(FILES)
    assert json.loads((folder / "settings.json").read_text())["params"] == {"random_state": 0} | tuning.params
    trials = list(csv.DictReader((folder / "trials.csv").read_text().splitlines()))
    assert [row["param_max_depth"] for row in trials] == [str(t.params.get("max_depth", "")) for t in tuning.trials]
    assert (folder / "score_by_time.png").read_bytes().startswith(b"\x89PNG")


def test_a_users_file_is_never_overwritten(saved, tmp_path):
    (tmp_path / "trials.csv").write_text("mine")
    with pytest.raises(InputError, match=r"already has trials\.csv"):
        save_tuning(saved[0], tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("trials.csv", "mine")]
    with pytest.raises(InputError, match="would overwrite"):
        predict(saved[1], saved[2], "--out", saved[2])


def test_predictions_line_up_with_the_rows_and_run_no_formula(saved, tmp_path):
    tuning, folder, table = saved
    rows = pd.read_csv(table).drop(columns=ODD).astype({"a": object})
    rows.loc[3, "a"], rows.loc[5] = "garbage", None
    rows.iloc[:, ::-1].to_csv(tmp_path / "new.csv", index=False)
    assert (
        "Column 'a' holds numbers, except for 1 cell"
        in predict(folder, tmp_path / "new.csv", "--out", tmp_path / "p.csv").stderr
    )
    written = pd.read_csv(tmp_path / "p.csv")
    assert list(written) == ["prediction", "probability_=1+1", "probability_class1"]
    assert (len(written), set(written.prediction)) == (len(rows), {"'=1+1", "class1"})
    assert np.allclose(written.iloc[6:, 1:], tuning.pipeline.predict_proba(rows[6:]))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "origin.json",
            '{"versions": {"tune-advisor": "0.0.1", "scikit-learn": "1"}}',
            r"saved with tune-advisor 0\.0\.1",
        ),
        ("pipeline.joblib", "damaged", "can't be loaded"),
    ],
)
def test_a_pipeline_that_cannot_be_used_says_why(saved, tmp_path, name, content, message):
    (shutil.copytree(saved[1], tmp_path / "copy") / name).write_text(content)
    with pytest.raises(InputError, match=message):
        predict(tmp_path / "copy", saved[2])


def test_a_model_that_gives_one_label_is_pointed_out():
    tuning = tuned(make_frame(300).assign(y=np.arange(300) % 15 == 0), "logistic_regression", trials=1)
    assert {"predicts_one_class", "few_held_out"} <= {warning.code for warning in tuning.warnings}


def test_users_text_stays_text(saved):
    console = Console(width=300)
    with console.capture() as shown:
        console.print(render_tuning(saved[0]))
    assert "\\x1b[2J[bold]" in shown.get()
    assert all("odd" not in (saved[1] / name).read_text() for name in ("reproduce.py", "trials.csv"))
