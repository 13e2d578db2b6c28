import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

from advisor.algorithms import ALGORITHMS
from advisor.cli import main
from tests.samples import make_frame

INPUTS = Path(__file__).parents[1] / "tables" / "inputs"
CASES = json.loads((INPUTS / "cases.json").read_text("utf-8"))


@pytest.fixture
def advisor(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["advisor", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


def test_table_options_reach_the_reader_and_messages_name_flags(advisor):
    code, _, error = advisor("advise", INPUTS / "clean.csv", "--date-order", "ydm")
    assert (code, error) == (2, "'ydm' is no choice for --date-order. Give one of 'dmy', 'mdy', 'ymd'.\n")
    assert "Drop --sheet" in advisor("advise", INPUTS / "clean.csv", "--sheet", "2")[2]


@pytest.fixture(scope="module")
def twins():
    return {}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_saved_forms_through_the_command_line(case, advisor, twins):
    def ask(file):
        target = ["--target", case["target"]] if case["target"] else []
        target += ["--task", "classification"] if "amount_as_target" in file else []  # otherwise it is regression
        return advisor("advise", INPUTS / file, *target, "--algorithm=decision_tree", "--effort=quick", "--json")

    def verdicts(result):
        return [(row["tune"], row["probability"], row["gain"]) for row in result["advice"]]

    expect, (status, out, err) = case["expect"], ask(case["file"])
    if expect.get("refused"):
        assert (status, out, err.count("\n")) == (2, "", 1)
        assert any(words in err.lower() for words in expect["message_has"])
        return
    result = json.loads(out)
    assert (status, result["dataset"]["rows"]) == (0, expect["rows"])
    assert list(result["dataset"]["classes"].values()) == expect["class_counts"]
    assert expect.get("columns", {}).items() <= result["dataset"]["columns"].items()
    assert expect.get("warns_about", "") in " ".join(warning["message"] for warning in result["warnings"])
    if "same_as" in expect:
        if (twin := expect["same_as"]) not in twins:
            twins[twin] = json.loads(ask(twin)[1])
        assert verdicts(result) == verdicts(twins[twin])


def test_the_terminal_leads_with_what_to_do_and_keeps_names_as_text(advisor, monkeypatch):
    table = make_frame().assign(**{"[red]\x1b[2J": 1}).to_csv(index=False).encode()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(table)))
    status, out, _ = advisor("advise", "-", "--effort", "quick")
    assert status == 0
    assert out.startswith(("Use ", "Tune "))
    assert out.index("naive_bayes") < out.index("Warning:") < out.index("[red]")
    assert "\x1b" not in out


def test_status_counts_the_shipped_base(advisor):
    status = json.loads(advisor("status", "--json")[1])
    assert status["datasets"] >= max(status["model_datasets"], *status["measured"].values()) > 100
    assert status["measured"].keys() == ALGORITHMS.keys()
    assert ["svm", str(status["measured"]["svm"])] in [line.split()[:2] for line in advisor("status")[1].splitlines()]


def test_help_loads_no_science_and_advice_no_collection_library():
    script = f"""
import sys, advisor.cli
assert not {{"numpy", "pandas"}} & set(sys.modules)
advisor.advise({str(INPUTS / "clean.csv")!r}, algorithms="knn")
assert not {{"openml", "dask", "distributed", "optuna", "matplotlib", "lightgbm"}} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_a_name_beyond_the_outputs_encoding_is_spelled_out(tmp_path, monkeypatch):
    make_frame().rename(columns={"y": "größe"}).to_csv(tmp_path / "table.csv", index=False)
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    command = [sys.executable, "-m", "advisor.cli", "advise", tmp_path / "table.csv", "--effort=quick"]
    assert rb"gr\xf6\xdfe" in subprocess.check_output(command)
