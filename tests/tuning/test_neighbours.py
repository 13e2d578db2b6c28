from dataclasses import replace

import numpy as np
import pytest

from advisor.algorithms import ALGORITHMS, Shape
from advisor.algorithms.space import params_at
from advisor.knowledge.base import KnowledgeBase
from advisor.knowledge.families import row_sketch
from advisor.knowledge.records import DatasetRecord, Provenance
from advisor.knowledge.shards import add_shard
from advisor.trials.candidate import fingerprint
from advisor.trials.measurement import Measurement
from advisor.trials.metrics import METRICS
from advisor.tuning.neighbours import measured_points, read_neighbours


def _records(name, shape, best, family=None, sketch=(), key="knn"):
    """Trial `best` gains on AUC, the next on F1, and the last one fails."""
    count = len(ALGORITHMS[key].settings(shape))
    scores = {metric: np.full((count, 5), 0.7, dtype=np.float32) for metric in ("auc", "f1")}
    scores["auc"][best] = scores["f1"][min(best + 1, count - 1)] = 0.8
    scores["auc"][-1], seconds = np.nan, np.ones((count, 5), dtype=np.float32)
    measurement = Measurement(
        dataset=name,
        algorithm=key,
        fingerprint=fingerprint(ALGORITHMS[key], shape, "rows"),
        status="ok",
        folds=5,
        failures=("",) * (count - 1) + ("crash",),
        scores=scores,
        fit_seconds=seconds,
        predict_seconds=seconds,
    )
    return DatasetRecord(
        name, Provenance(name=f"table {best}", family=family or name), shape, sketch, "rows"
    ), measurement


def _ship(folder, *pairs):
    add_shard(folder, "datasets", [dataset for dataset, _ in pairs])
    add_shard(folder, "measurements", [measurement for _, measurement in pairs])


def _best_trials(knowledge, splits, metric="auc", key="knn"):
    return (
        read_neighbours(knowledge, [ALGORITHMS[key]], METRICS[metric], splits, None)[key].gains.argmax(axis=1).tolist()
    )


@pytest.mark.parametrize(("metric", "best"), [("auc", [7, 3]), ("f1", [8, 4])])
def test_shipped_and_own_datasets_come_nearest_first(tmp_path, home, splits, metric, best):
    knowledge = KnowledgeBase(tmp_path, home)
    _ship(tmp_path, _records("far", Shape(50_000, 90, 90, (49_000, 1000)), 3))
    knowledge.store.add(*_records("near", splits.shape, 7))
    assert _best_trials(knowledge, splits, metric) == best


@pytest.mark.parametrize(("key", "trial"), [("svm", 35), ("xgboost", 9)])
def test_the_point_that_is_named_is_the_setting_that_was_measured(tmp_path, splits, key, trial):
    algorithm, shape = ALGORITHMS[key], replace(splits.shape, class_counts=(60, 50, 50))
    _ship(tmp_path, _records("other", shape, trial, key=key))
    point = measured_points(algorithm, splits.shape)[
        _best_trials(KnowledgeBase(tmp_path, None), splits, key=key)[0] - 1
    ]
    space = algorithm.search_space(shape, class_weights=False)
    assert params_at(space, [point[name] for name in space]) == algorithm.settings(shape)[trial]


def test_the_table_itself_and_its_family_are_left_out(tmp_path, splits):
    own = _records(splits.dataset.content_hash(), splits.shape, 1, "ours")
    _ship(tmp_path, own, _records("sister", splits.shape, 2, "ours"), _records("stranger", splits.shape, 3))
    assert _best_trials(KnowledgeBase(tmp_path, None), splits) == [3]


def test_a_dataset_that_shares_rows_and_an_outdated_measurement_are_left_out(tmp_path, splits):
    copy, (old, outdated) = (
        _records("copy", splits.shape, 1, sketch=row_sketch(splits.dataset)),
        _records("old", splits.shape, 2),
    )
    _ship(tmp_path, copy, (old, replace(outdated, fingerprint="r0")), _records("stranger", splits.shape, 3))
    assert _best_trials(KnowledgeBase(tmp_path, None), splits) == [3]


def test_an_empty_base_gives_no_neighbours_and_is_not_created(tmp_path, home, splits):
    assert read_neighbours(KnowledgeBase(tmp_path, home), [ALGORITHMS["knn"]], METRICS["auc"], splits, None) == {}
    assert not home.exists()
