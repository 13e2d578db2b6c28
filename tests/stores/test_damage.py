"""Damage is named with its way out, costs nothing else, and is never taken for emptiness."""

import errno
import os
import sqlite3
from contextlib import closing

import pytest

from advisor.advice.registry import active_model, promote, shipped_model
from advisor.collection.accept import accept
from advisor.collection.forget import forget
from advisor.collection.learning_jobs import LearningJobs
from advisor.errors import StoreError
from advisor.knowledge.kept_tables import kept_datasets, load_table
from advisor.knowledge.records import Reject
from tests.learning.bare_service import bare_service
from tests.samples import make_dataset
from tests.service.serving import refusal
from tests.stores.released import CHURN, JOB, SENSORS, contents, run, status


@pytest.fixture
def client(knowledge):
    with bare_service(knowledge) as client:
        yield client


def execute(path, statement, *values):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement, values).fetchall()


def cut(path, share=0.5):
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])


@pytest.mark.parametrize("share", [0, 0.5])
def test_cut_database_is_refused_and_nothing_changes(knowledge, home, share):
    cut(knowledge.store.path, share)
    before = contents(home)
    for attempt in (status, lambda: accept(knowledge, make_dataset(), "new"), lambda: forget(knowledge, "churn")):
        with pytest.raises(StoreError, match=r"knowledge\.sqlite: .*Restore it"):
            attempt()
    assert contents(home) == before


def test_another_programs_database_is_left_alone(knowledge, home):
    knowledge.store.path.unlink()
    execute(knowledge.store.path, "CREATE TABLE notes (text)")
    before = contents(home)
    with pytest.raises(StoreError, match=r"knowledge\.sqlite: .*ADVISOR_HOME"):
        accept(knowledge, make_dataset(), "new")
    assert contents(home) == before


def test_tables_outlive_a_lost_database_until_they_are_named(knowledge, home):
    knowledge.store.path.unlink()
    accept(knowledge, make_dataset(), "new")
    forget(knowledge, "new")
    assert {damage["dataset"] for damage in status()["damage"]} == {CHURN, SENSORS}
    forget(knowledge, CHURN)
    assert [path.stem for path in home.glob("tables/*")] == [SENSORS]


@pytest.mark.parametrize("kind", ["datasets", "measurements", "descriptions"])
@pytest.mark.parametrize("harm", ["substr(arrow, 1, 300)", "x''", "'text'"])
def test_damaged_record_is_named_skipped_and_forgotten(knowledge, home, client, kind, harm):
    one = "SELECT max(rowid) FROM records WHERE kind = ? AND instr(key, ?)"
    execute(knowledge.store.path, f"UPDATE records SET arrow = {harm} WHERE rowid = ({one})", kind, CHURN)
    (damage,) = status()["damage"]
    assert "knowledge.sqlite" in damage["message"]
    assert f"advisor forget '{CHURN}'" in damage["message"]
    listed = {each["content_hash"]: each["damage"] for each in client.get("/v1/datasets").json()}
    assert listed == {CHURN: [damage["message"]], SENSORS: []}
    assert sum(m.dataset == SENSORS for m in knowledge.store.read("measurements")) == 3
    # Half a description would be of no use, and would keep it from being made again.
    assert len(knowledge.store.read("descriptions")) == (8 if kind == "measurements" else 4)

    forget(knowledge, "sensors")
    assert [path.stem for path in home.glob("tables/*")] == [CHURN]
    forget(knowledge, CHURN)
    assert execute(knowledge.store.path, "SELECT key FROM records") == []


def test_reader_says_what_it_skips(knowledge, caplog):
    execute(knowledge.store.path, "UPDATE records SET arrow = x'00' WHERE kind = 'datasets' AND instr(key, ?)", CHURN)
    assert {m.dataset for m in knowledge.store.read("measurements")} == {SENSORS}
    assert CHURN in caplog.text


def test_no_changed_byte_gives_a_wrong_record(knowledge, rng):
    store, record = knowledge.store, Reject("name", "a cause that is long enough to be hit " * 5)
    store.add(record)
    ((blob,),) = execute(store.path, "SELECT arrow FROM records WHERE kind = 'rejects'")
    for position in rng.choice(len(blob), 40):
        harmed = bytearray(blob)
        harmed[position] ^= 1 << rng.integers(7)
        execute(store.path, "UPDATE records SET arrow = ? WHERE kind = 'rejects'", harmed)
        assert store.read("rejects") in ([], [record])


def test_harmed_table_is_named(knowledge, home, rng):
    path = home / "tables" / f"{CHURN}.npz"
    whole = path.read_bytes()
    for position in rng.choice(len(whole) - 300, 20):
        path.write_bytes(whole[:position] + whole[position + 40 :] if position % 2 else whole[:position])
        with pytest.raises(StoreError, match=rf"{CHURN}\.npz\. Learn its file again"):
            load_table(home, CHURN)
    assert [damage["path"] for damage in status()["damage"]] == [str(path)]


@pytest.mark.parametrize("harm", [lambda b: b[:999], lambda b: b[:90] + bytes(400) + b[490:], lambda b: b""])
def test_harmed_model_is_named_and_an_earlier_one_answers(knowledge, home, client, caplog, harm):
    earlier, shipped = active_model().card.version, shipped_model()
    promote(type(shipped)(shipped.card.model_copy(update={"version": "new"}), {}), {})
    path = home / "models" / "new.npz"
    path.write_bytes(harm(path.read_bytes()))
    assert active_model().card.version == earlier
    assert f"{path}. Restore it, or run `advisor train`" in caplog.text
    assert refusal(client.get("/healthz")) == (503, "model_damaged")
    run("rollback")
    assert client.get("/healthz").status_code == 200


@pytest.mark.parametrize("text", ["", "{", '{"shipped_version": "", "models": [{"version": "../x", "learned": {}}]}'])
def test_damaged_list_of_models_is_named_and_nothing_is_removed(knowledge, home, client, text):
    path = home / "models" / "promoted.json"
    path.write_text(text)
    before, report, health = contents(home), status(), client.get("/healthz")
    assert report["model_version"] == shipped_model().card.version
    assert [damage["path"] for damage in report["damage"]] == [str(path)]
    assert (health.status_code, health.json()["detail"]) == (503, report["damage"][0]["message"])
    with pytest.raises(StoreError, match=r"promoted\.json.*Restore it, or delete it"):
        forget(knowledge, "churn")
    assert contents(home) == before

    path.unlink()
    assert len(status()["models_set_aside"]) == 2
    assert forget(knowledge, "churn").models_removed == 2


def test_damaged_job_is_named_and_goes_with_its_dataset(knowledge, home, client):
    path = home / "jobs" / f"{JOB}.json"
    cut(path)
    LearningJobs(home).prune()
    forget(knowledge, "sensors")
    assert [damage["path"] for damage in status()["damage"]] == [str(path)]
    assert str(path) in client.get(f"/v1/jobs/{JOB}").json()["detail"]
    forget(knowledge, "churn")
    assert not path.exists()


def test_full_disk_is_named_and_leaves_no_half_file(knowledge, home, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        for attempt in (lambda: accept(knowledge, make_dataset(), "new"), lambda: forget(knowledge, "sensors")):
            with pytest.raises(StoreError, match=r"Can't write to .*\.(npz|json): No space left"):
                attempt()
    assert not list(home.rglob("*.part"))
    assert [forget(knowledge, name).name for name in ("new", "sensors")] == ["new", "sensors"]
    assert [record.content_hash for record in kept_datasets(home)] == [CHURN]


def test_forgetting_removes_what_killed_writes_left(knowledge, home):
    for name in (f"tables/{CHURN}.npz", f"models/{'a' * 12}.npz", "models/promoted.json", f"jobs/{JOB}.json"):
        (home / f"{name}.123.part").write_text("half")
    forget(knowledge, "churn")
    assert not list(home.rglob("*.part"))
