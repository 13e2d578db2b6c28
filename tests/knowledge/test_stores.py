import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from advisor.algorithms import Shape
from advisor.errors import StoreError
from advisor.knowledge import shards
from advisor.knowledge.base import KnowledgeBase
from advisor.knowledge.records import DatasetRecord, Provenance
from advisor.knowledge.shards import add_missing
from advisor.knowledge.user_store import UserStore
from advisor.trials.measurement import Measurement

DATASET = DatasetRecord(
    "d", Provenance(name="'; DROP TABLE records; --", family="f"), Shape(9, 2, 3, (4, 5)), (1, 2), "rows"
)
SKIP = Measurement(dataset="d", algorithm="svm", status="skipped", cause="too costly")
MEASURED = replace(
    SKIP,
    status="ok",
    cause="",
    folds=2,
    failures=("", "timeout", ""),
    scores={"auc": np.random.default_rng(0).random((3, 6), dtype=np.float32)},
    settings=({}, {"C": 2.0}, {"C": 3.0}),
    trees=np.full((3, 2), 1999, dtype=np.float32),
    fit_seconds=np.full((3, 2), 1.234, dtype=np.float32),
    predict_seconds=np.zeros((3, 2), dtype=np.float32),
    versions={"sklearn": "1"},
)


@pytest.mark.parametrize("part", ["shipped", "user"])
def test_records_come_back_as_they_were_stored(part, tmp_path, home):
    if part == "user":
        UserStore(home).add(DATASET, MEASURED)
    else:
        add_missing(tmp_path, "datasets", [DATASET])
        add_missing(tmp_path, "measurements", [MEASURED])
    knowledge = KnowledgeBase(tmp_path, home)
    (stored,) = knowledge.measurements()
    assert knowledge.datasets() == {"d": DATASET}
    assert (stored.failures, stored.versions) == (MEASURED.failures, MEASURED.versions)
    np.testing.assert_equal(
        [stored.scores, stored.trees, stored.settings], [MEASURED.scores, MEASURED.trees, MEASURED.settings]
    )
    assert stored.fit_seconds == pytest.approx(MEASURED.fit_seconds, rel=0.004)


def test_adding_makes_a_shard_of_what_is_new_and_rewrites_nothing(tmp_path):
    assert add_missing(tmp_path, "measurements", [SKIP]) == 1
    (first,) = tmp_path.rglob("*.parquet")
    before = first.read_bytes()
    assert [add_missing(tmp_path, "measurements", [record]) for record in (SKIP, MEASURED, MEASURED, SKIP)] == [
        0,
        1,
        0,
        0,
    ]
    assert first.read_bytes() == before


def test_a_users_skip_does_not_hide_a_shipped_measurement(tmp_path, home):
    add_missing(tmp_path, "measurements", [MEASURED])
    UserStore(home).add(DATASET, SKIP)
    assert [m.status for m in KnowledgeBase(tmp_path, home).measurements()] == ["ok"]


def test_a_measurement_is_current_only_while_its_fingerprint_matches(home):
    knowledge = KnowledgeBase(None, home)
    knowledge.store.add(replace(DATASET, splitting="copies"), MEASURED)
    assert (len(knowledge.measurements()), len(knowledge.all_measurements())) == (0, 1)
    knowledge.store.add(replace(MEASURED, fingerprint="r1 plain copies"))
    assert (len(knowledge.measurements()), len(knowledge.all_measurements())) == (1, 2)


def test_reading_creates_nothing(home):
    assert KnowledgeBase(None, home).measurements() == []
    assert not home.exists()


def test_a_newer_format_is_refused_in_both_parts(tmp_path, home, monkeypatch):
    store = UserStore(home)
    store.add(DATASET)
    with closing(sqlite3.connect(store.path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    with monkeypatch.context() as patch:
        patch.setattr(shards, "FORMAT_VERSION", 99)
        add_missing(tmp_path, "datasets", [DATASET])
    for knowledge in (KnowledgeBase(None, home), KnowledgeBase(tmp_path, None)):
        with pytest.raises(StoreError, match=r"format 99\. Upgrade"):
            knowledge.datasets()


def test_a_damaged_store_is_named_and_left_alone(home):
    home.mkdir()
    UserStore(home).path.write_text("not a database, " * 100)
    with pytest.raises(StoreError, match=r"knowledge\.sqlite.*ADVISOR_HOME"):
        UserStore(home).add(DATASET)
    assert UserStore(home).path.read_text().startswith("not a database")
