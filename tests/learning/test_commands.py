import json
import re
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from advisor.advice.registry import active_model, promoted, shipped_model
from advisor.cli import app
from advisor.collection.accept import accept
from advisor.collection.learn import LearnOptions, learn
from advisor.errors import InputError
from advisor.features.description import FEATURE_VERSION
from advisor.knowledge.kept_tables import kept_datasets
from tests.learning.bases import ALGORITHM
from tests.samples import make_dataset, make_frame


@pytest.fixture(autouse=True)
def open_gate(monkeypatch):
    """One real table among two dozen made-up ones may well mislead."""
    monkeypatch.setattr("advisor.metalearning.promotion.TOLERANCE", 100)


@pytest.fixture
def file(tmp_path):
    make_frame(60, seed=1).to_csv(tmp_path / "secret_churn.csv", index=False)
    return str(tmp_path / "secret_churn.csv")


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_learn_reports_and_forget_leaves_no_trace(knowledge, maker, home, file):
    result = run("learn", file, "--algorithm", ALGORITHM)
    assert re.search(r"secret_churn \(60 rows.*About .* of CPU time", " ".join(result.stderr.split()))
    assert f"predicted by model {shipped_model().card.version} / measured" in result.stdout
    assert re.search(rf"{ALGORITHM} +(yes|no) / (yes|no) +0\.\d+ / 0\.\d+", result.stdout)
    assert active_model().card.datasets == 25

    knowledge.store.add(*maker.records("other", 1))
    run("train")
    again = json.loads(run("learn", "secret_churn", "--algorithm", ALGORITHM, "--json").stdout)
    assert again["model"]["outcome"] == "unchanged"
    assert again["datasets"][0]["predicted_by"] == shipped_model().card.version

    traces = ["secret_churn", kept_datasets(home)[0].content_hash, *(model.version for model in promoted())]
    assert "Models removed: 2" in run("forget", "secret_churn").stdout
    left = b"".join(path.name.encode() + path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert [trace for trace in traces if trace.encode() in left] == []
    assert [model.learned for model in promoted()] == [{"other0": [ALGORITHM]}]
    assert shipped_model().card.version in run("rollback").stdout


def test_kept_table_is_described_again_for_a_new_feature_version(knowledge, file):
    run("learn", file, "--algorithm", ALGORITHM)
    run("rollback")
    described = knowledge.store.read("descriptions")
    knowledge.store.remove(*described)
    knowledge.store.add(*(replace(record, feature_version=FEATURE_VERSION - 1, content="{}") for record in described))
    assert json.loads(run("status", "--json").stdout)["rolled_back"] == ["secret_churn"]
    assert json.loads(run("train", "--include-rolled-back", "--json").stdout)["model"]["outcome"] == "promoted"
    assert active_model().card.datasets == 25


def test_time_limit_keeps_the_table_and_says_what_is_left(knowledge, home, file):
    report = json.loads(run("learn", file, "--algorithm", "mlp", "--time-limit", "0.5s", "--json").stdout)
    assert [row["status"] for row in report["datasets"][0]["algorithms"]] == ["unfinished"]
    assert len(kept_datasets(home)) == 1


def test_damaged_kept_table_is_reported(knowledge, home):
    content_hash = accept(knowledge, make_dataset(), "churn").content_hash
    (home / "tables" / f"{content_hash}.npz").write_bytes(b"half a file")
    assert "Learn its file again" in learn(knowledge, [content_hash], LearnOptions()).unreadable["churn"]


def test_one_refused_file_leaves_the_store_as_it_was(knowledge, home, file):
    with pytest.raises(InputError, match=r"missing\.csv: Can't open"):
        run("learn", file, "missing.csv")
    assert not home.exists()
