from dataclasses import replace

import numpy as np
import pytest

from advisor.algorithms import Shape
from advisor.collection.families import row_sketch
from advisor.knowledge.base import KnowledgeBase
from advisor.knowledge.records import DatasetRecord, Provenance
from advisor.knowledge.shards import add_shard
from advisor.trials.measurement import Measurement
from advisor.trials.metrics import STORED_METRICS
from advisor.tuning.experience import read_experience


def _records(name, shape, best, family=None, sketch=()):
    """Trial `best` gains on AUC, the next on F1, and the last one fails."""
    scores = np.full((33, 5, len(STORED_METRICS)), 0.7, dtype=np.float32)
    scores[best, :, STORED_METRICS.index("auc")] = scores[best + 1, :, STORED_METRICS.index("f1")] = 0.8
    scores[-1], seconds = np.nan, np.ones((33, 5), dtype=np.float32)
    measurement = Measurement(dataset=name, algorithm="svm", status="ok", folds=5, failures=("",) * 32 + ("crash",))
    dataset = DatasetRecord(name, Provenance(name=f"table {best}", family=family or name), shape, sketch)
    return dataset, replace(measurement, scores=scores, fit_seconds=seconds, predict_seconds=seconds)


def _ship(folder, *pairs):
    add_shard(folder, "datasets", [dataset for dataset, _ in pairs])
    add_shard(folder, "measurements", [measurement for _, measurement in pairs])


def _best_trials(knowledge, rows, metric="auc"):
    return read_experience(knowledge, ["svm"], metric, rows, None)["svm"].gains.argmax(axis=1).tolist()


@pytest.mark.parametrize(("metric", "best"), [("auc", [7, 3]), ("f1", [8, 4])])
def test_shipped_and_own_datasets_come_nearest_first(tmp_path, home, rows, metric, best):
    knowledge = KnowledgeBase(tmp_path, home)
    _ship(tmp_path, _records("far", Shape(50_000, 90, 90, (49_000, 1000)), 3))
    knowledge.store.add(*_records("near", rows.shape, 7))
    assert _best_trials(knowledge, rows, metric) == best


def test_the_table_itself_and_its_family_are_left_out(tmp_path, rows):
    own = _records(rows.dataset.content_hash(), rows.shape, 1, "ours")
    _ship(tmp_path, own, _records("sister", rows.shape, 2, "ours"), _records("stranger", rows.shape, 3))
    assert _best_trials(KnowledgeBase(tmp_path, None), rows) == [3]


def test_a_dataset_that_shares_rows_is_left_out(tmp_path, rows):
    copy = _records("copy", rows.shape, 1, sketch=row_sketch(rows.dataset))
    _ship(tmp_path, copy, _records("stranger", rows.shape, 3))
    assert _best_trials(KnowledgeBase(tmp_path, None), rows) == [3]


def test_an_empty_base_gives_no_experience_and_is_not_created(tmp_path, home, rows):
    assert read_experience(KnowledgeBase(tmp_path, home), ["svm"], "auc", rows, None) == {}
    assert not home.exists()
