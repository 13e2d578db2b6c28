import hashlib
import json

import numpy as np
import pytest

from advisor.algorithms import ALGORITHMS, Shape, select_algorithms
from advisor.algorithms.space import fixed_points
from advisor.errors import InputError
from advisor.trials.measurement import PROTOCOL_VERSION

SHAPES = (Shape(30, 1, 1, (25, 5)), Shape(5000, 20, 35, (4000, 900, 100)))


def test_the_settings_are_those_that_the_knowledge_base_was_measured_with():
    """Stored trials are known by number. If this fails, stored measurements mean something else: raise the version."""
    settings = json.dumps([[a.fixed, a.trial_params(shape)] for a in ALGORITHMS.values() for shape in SHAPES])
    assert (PROTOCOL_VERSION, hashlib.sha256(settings.encode()).hexdigest()[:12]) == (1, "397b1e4cdd8d")


@pytest.mark.parametrize("name", ALGORITHMS)
def test_settings_cover_every_dimension_evenly_and_independently(name):
    algorithm = ALGORITHMS[name]
    varied = sum(len(getattr(dimension, "options", "ab")) > 1 for dimension in algorithm.space(SHAPES[0]).values())
    points = fixed_points(algorithm.n_settings)[:, :varied]
    assert (np.arange(algorithm.n_settings) == np.sort((points * algorithm.n_settings).astype(int), axis=0).T).all()
    assert abs(np.corrcoef(points.T) - np.eye(varied)).max() < 0.3


def test_an_unknown_algorithm_is_refused_with_the_choices():
    with pytest.raises(InputError, match=r"'svc'.*decision_tree, svm"):
        select_algorithms(["svc"])
