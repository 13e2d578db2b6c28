import hashlib
import json
from dataclasses import replace

import numpy as np
import pytest

from advisor.algorithms import ALGORITHMS, Shape, select_algorithms
from advisor.algorithms.record import weighs_classes
from advisor.algorithms.space import fixed_points
from advisor.errors import InputError
from advisor.trials.metrics import METRICS

SHAPES = (Shape(30, 1, 1, (25, 5)), Shape(5000, 20, 35, (4000, 900, 100)))
DIGESTS = {
    "decision_tree": "r1 51b05c61",
    "svm": "r1 584f4542",
    "svm_calibrated": "r1 b3d725a2",
    "mlp": "r1 562ebc55",
    "random_forest": "r1 676afaf1",
    "xgboost": "r2 7de48c69",
    "lightgbm": "r2 a9fb869a",
    "logistic_regression": "r2 9c00ea17",
    "knn": "r1 6068fc52",
    "naive_bayes": "r1 06f80588",
    "decision_tree_regressor": "r1 ac941e2c",
    "svm_regressor": "r1 e4cec928",
    "mlp_regressor": "r1 562ebc55",
    "random_forest_regressor": "r1 47eed56e",
    "xgboost_regressor": "r2 717d9bfb",
    "lightgbm_regressor": "r2 e0a10d3c",
    "ridge_regressor": "r1 80313758",
    "knn_regressor": "r1 6068fc52",
}


def shapes_of(algorithm):
    return [shape if algorithm.task == "classification" else replace(shape, class_counts=()) for shape in SHAPES]


def digest(algorithm):
    settings = [[algorithm.fixed, algorithm.settings(shape, batches=2)] for shape in shapes_of(algorithm)]
    return hashlib.sha256(json.dumps(settings).encode()).hexdigest()[:8]


def test_the_settings_are_those_that_the_knowledge_base_was_measured_with():
    """Stored trials are known by number. If this fails, stored measurements mean something else: raise the revision."""
    assert {key: f"r{algorithm.revision} {digest(algorithm)}" for key, algorithm in ALGORITHMS.items()} == DIGESTS


@pytest.mark.parametrize("algorithm", ALGORITHMS.values(), ids=ALGORITHMS)
def test_a_longer_measurement_only_adds_settings_and_has_enough_without_class_weights(algorithm):
    for shape in shapes_of(algorithm):
        settings = algorithm.settings(shape)
        assert algorithm.settings(shape, batches=2)[: len(settings)] == settings
    assert sum(not weighs_classes(setting) for setting in settings[1:]) >= algorithm.n_settings


@pytest.mark.parametrize("metric", METRICS.values(), ids=METRICS)
def test_each_name_has_one_record_for_a_metric(metric):
    names = [algorithm.name for algorithm in select_algorithms((), metric.task, metric.name)]
    assert len(names) == len(set(names)) == (9 if metric.task == "classification" else 8)


@pytest.mark.parametrize("name", ALGORITHMS)
def test_settings_cover_every_dimension_evenly_and_independently(name):
    algorithm = ALGORITHMS[name]
    varied = sum(
        len(getattr(dimension, "options", "ab")) > 1 for dimension in algorithm.space(shapes_of(algorithm)[0]).values()
    )
    points = fixed_points(algorithm.n_settings)[:, :varied]
    assert (np.arange(algorithm.n_settings) == np.sort((points * algorithm.n_settings).astype(int), axis=0).T).all()
    assert abs(np.corrcoef(points.T) - np.eye(varied)).max() < 0.3


def test_an_unknown_algorithm_is_refused_with_the_choices():
    with pytest.raises(InputError, match=r"'svc'.*decision_tree, svm"):
        select_algorithms(["svc"])
    with pytest.raises(InputError, match=r"naive_bayes is not for regression.*ridge"):
        select_algorithms(["naive_bayes"], "regression")
