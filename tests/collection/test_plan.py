from collections import Counter

import pytest

from advisor.algorithms import ALGORITHMS, Shape
from advisor.collection.plan import plan_jobs
from advisor.knowledge.records import DatasetRecord, Provenance
from advisor.trials.measurement import Measurement

RECORDS = {
    name: DatasetRecord(name, Provenance(name=name, family=name), Shape(rows, 5, 5, (rows // 2,) * 2), splitting="rows")
    for rows in (200, 4000, 12000)
    for name in (f"{rows}-{index}" for index in range(400))
}


def plan(names, measurements=(), max_seconds=1e9):
    return plan_jobs(RECORDS.values(), [ALGORITHMS[n] for n in names], RECORDS, list(measurements), max_seconds)


def test_stopped_at_any_point_every_goal_is_met_to_the_same_share():
    jobs, _ = plan(["decision_tree", "svm"])
    counts = Counter((job.algorithm.name, job.dataset.shape.rows) for job in jobs[:475])
    assert [counts["decision_tree", rows] for rows in (200, 4000, 12000)] == [175, 60, 40]
    assert [counts["svm", rows] for rows in (200, 4000, 12000)] == [160, 36, 4]


def test_finished_work_is_not_planned_again_but_a_skip_is():
    statuses = {"200-0": "ok", "200-1": "failed", "200-2": "skipped"}
    jobs, _ = plan(
        ["svm"],
        [Measurement(dataset=name, algorithm="svm", status=s, failures=("",) * 49) for name, s in statuses.items()],
    )
    assert {job.dataset.content_hash for job in jobs} & set(statuses) == {"200-2"}


def test_a_short_measurement_is_lengthened_before_a_new_one_is_begun():
    short = Measurement(dataset="200-7", algorithm="svm", status="ok", failures=("",) * 33)
    lengthening, new = [job for job in plan(["svm"], [short])[0] if job.dataset.shape.rows == 200][:2]
    assert (lengthening.earlier, new.earlier) == (short, None)
    assert lengthening.estimated_seconds / new.estimated_seconds == pytest.approx(16 / 49)


def test_an_algorithm_is_planned_only_on_tables_of_its_task():
    assert plan(["ridge_regressor"]) == ([], [])


def test_a_costly_dataset_is_skipped_not_shrunk():
    jobs, too_costly = plan(["svm"], max_seconds=5)
    assert {job.dataset.shape.rows for job in jobs} == {200}
    assert len(too_costly) == 800
