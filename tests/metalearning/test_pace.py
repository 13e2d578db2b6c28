import numpy as np
import pytest

from advisor.algorithms import Shape
from advisor.features.description import Probe, Run
from advisor.metalearning.pace import MIN_TABLES, Pace
from advisor.trials.measurement import Measurement

SHAPE = Shape(rows=1000, features=10, width=10, class_counts=(500, 500))


def timed(algorithm, speed_index, probe_seconds, rows=SHAPE.rows):
    """A default that took a second in the search, on a machine of index 6."""
    halves = np.full((1, 5), 0.5)
    measurement = Measurement(
        dataset="d",
        algorithm=algorithm,
        status="ok",
        folds=5,
        fit_seconds=halves,
        predict_seconds=halves,
        speed_index=6,
    )
    runs = [Run(scores={}, seconds=probe_seconds)]
    return measurement, Probe(status="ok", runs=runs, shape=SHAPE.with_rows(rows), speed_index=speed_index), SHAPE


def test_each_algorithm_slows_as_its_own_fits_did():
    tree, mlp = timed("decision_tree", 12, 1.5), timed("mlp", 12, 2.2)
    pace = Pace([tree, mlp] * MIN_TABLES)
    assert pace.slowdown("decision_tree", 6, 12) == pytest.approx(1.5)
    assert pace.slowdown("mlp", 6, 12) == pytest.approx(2.2)
    assert pace.slowdown("mlp", 6, 6) == 1


@pytest.mark.parametrize(
    "evidence",
    [
        [timed("knn", 12, 1.1)] * (MIN_TABLES - 1),
        [timed("knn", 6.1, 1.5)] * MIN_TABLES,
        [timed("knn", 12, 1.1, rows=300)] * MIN_TABLES,
        [timed("knn", 12, 0.0)] * MIN_TABLES,
    ],
    ids=["few tables", "one machine", "small samples", "a coarse clock"],
)
def test_without_evidence_the_speed_index_is_taken_at_its_word(evidence):
    assert Pace(evidence).slowdown("knn", 6, 12) == pytest.approx(2)
