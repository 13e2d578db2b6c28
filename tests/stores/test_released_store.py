"""Every later version opens the store of 0.1.0 whole."""

import json
import os
import stat

import pandas as pd
import pytest

from advisor.advice.model import load_model
from advisor.advice.registry import active_model, finish_upgrade, is_outdated, shipped_model
from advisor.collection.forget import forget
from advisor.collection.learn import LearnOptions, learn
from advisor.collection.learning_jobs import LearningJobs
from advisor.knowledge.kept_tables import kept_datasets, load_table
from tests.stores import released
from tests.stores.released import ALGORITHMS, CHURN, JOB, MODEL_OF_BOTH, MODEL_OF_CHURN, SENSORS, contents, run, status


def test_datasets_and_their_tables(knowledge, home):
    found = [(r.provenance.name, r.content_hash, r.shape.rows, r.shape.features) for r in kept_datasets(home)]
    assert found == [("churn", CHURN, 180, 3), ("sensors", SENSORS, 120, 4)]
    churn, sensors = load_table(home, CHURN), load_table(home, SENSORS)
    assert (churn.content_hash(), sensors.content_hash()) == (CHURN, SENSORS)
    assert (len(set(churn.values[:, 0])), churn.categorical.tolist()) == (30, [True, False, False])


def test_measurements_and_descriptions(knowledge):
    measurements, descriptions = knowledge.store.read("measurements"), knowledge.store.read("descriptions")
    pairs = {(dataset, algorithm) for dataset in (CHURN, SENSORS) for algorithm in ALGORITHMS}
    assert {(m.dataset, m.algorithm) for m in measurements if m.status == "ok" and m.scores["auc"].size} == pairs
    assert {(d.dataset, d.part) for d in descriptions} == pairs | {(CHURN, "table"), (SENSORS, "table")}


def test_models_answer_or_are_set_aside(knowledge, home):
    path = home / "models" / f"{MODEL_OF_BOTH}.npz"
    assert is_outdated()
    assert active_model() is shipped_model()
    assert str(path) in status()["models_set_aside"]
    assert load_model(path).card.datasets == 26


def test_measurements_that_still_hold_are_used_and_the_others_are_kept_marked_and_measured_again(knowledge, home):
    def current():
        return {(m.dataset, m.algorithm) for m in knowledge.measurements()}

    learn(knowledge, [], LearnOptions())
    assert current() == {(SENSORS, "decision_tree"), (SENSORS, "naive_bayes")}  # churn has a category of 30 levels
    outdated = {name: status()["coverage"][name]["outdated"] for name in ALGORITHMS}
    assert outdated == {"decision_tree": 1, "naive_bayes": 1, "lightgbm": 2}
    (lesson,) = learn(knowledge, [CHURN], LearnOptions(algorithms=("naive_bayes",))).datasets
    assert lesson.algorithms[0].status == "ok"
    assert (CHURN, "naive_bayes") in current()
    assert sum(m.protocol == 1 for m in knowledge.store.read("measurements")) == 6


def test_job(knowledge, home):
    job = LearningJobs(home).get(JOB)
    assert (job.dataset.name, job.result.model.model_version) == ("churn", MODEL_OF_CHURN)
    assert [outcome.measured.tune for outcome in job.result.datasets[0].algorithms] == [True, False, True]


def test_status_finds_no_damage_and_changes_no_content(knowledge, home):
    before = contents(home)
    assert status()["damage"] == []
    assert contents(home) == before


@pytest.mark.parametrize("upgrade", ["none", "new", "dealt with"])
def test_forgetting_removes_just_what_came_of_that_table(knowledge, home, upgrade):
    history = home / "models" / "promoted.json"
    if upgrade != "none":
        history.write_text(json.dumps(json.loads(history.read_text()) | {"shipped_version": "older"}))
    if upgrade == "dealt with":
        finish_upgrade()
        assert len(status()["models_set_aside"]) == 2
    assert "Forgot sensors. Models removed: 1." in run("forget", released.FOLDER / "sensors.csv")
    left = {path.name for path in contents(home)}
    assert left == {"knowledge.sqlite", "promoted.json", f"{CHURN}.npz", f"{MODEL_OF_CHURN}.npz", f"{JOB}.json"}
    assert forget(knowledge, "churn").models_removed == 1
    assert {path.name for path in contents(home)} == {"knowledge.sqlite", "promoted.json"}
    assert not any(trace in content for content in contents(home).values() for trace in (b"churn", CHURN.encode()))


def test_a_file_is_found_with_the_group_that_was_not_kept(knowledge, tmp_path):
    pd.read_csv(released.FOLDER / "sensors.csv").assign(site=[*range(30)] * 4).to_csv(tmp_path / "a.csv", index=False)
    assert "Forgot sensors" in run("forget", tmp_path / "a.csv", "--group", "site")


@pytest.mark.skipif(os.name != "posix", reason="modes")
@pytest.mark.parametrize("command", [["status"], ["forget", "sensors"]])
def test_its_files_become_private_and_no_others(knowledge, home, command):
    others = [home / "tables" / "customers.npz", home / "models" / f"{'0' * 12}.npz", home / "jobs" / "nightly.json"]
    for path in others:
        path.write_text("{}")
        path.chmod(0o644)
    run(*command)
    modes = {path: stat.S_IMODE(path.stat().st_mode) for path in contents(home)}
    assert modes == dict.fromkeys(modes, 0o600) | dict.fromkeys(others, 0o644)
    assert {stat.S_IMODE(path.stat().st_mode) for path in (home, home / "tables")} == {0o755}
