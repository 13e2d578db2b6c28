"""One measurement and one description, which stored ones must stay comparable with."""

import json
from pathlib import Path

import numpy as np
import pytest

from advisor.algorithms import ALGORITHMS
from advisor.features.describe import describe
from advisor.trials.measurement import FIRST_PROTOCOL_FINGERPRINT
from tests.samples import make_dataset, measured

PINNED = json.loads(Path(__file__).with_name("pinned.json").read_text())
DATASET, TREE = make_dataset(classes=3), ALGORITHMS["decision_tree"]


def means(run):
    return pytest.approx({name: np.mean(scores) for name, scores in run.scores.items()}, abs=1e-3)


def test_a_measurement_with_the_first_fingerprint_has_the_first_protocols_scores():
    measurement = measured(DATASET, TREE)
    assert (measurement.dataset, measurement.fingerprint) == (PINNED["content_hash"], FIRST_PROTOCOL_FINGERPRINT)
    for name, expected in PINNED["measurement"].items():
        assert measurement.scores[name][: len(expected)].mean(axis=1) == pytest.approx(expected, abs=2e-5)


def test_a_description_is_as_pinned():
    description = describe(DATASET, [TREE], {TREE.key: [22, 31]})
    found = {name: description.table.meta_features[name] for name in PINNED["meta_features"]}
    assert found == pytest.approx(PINNED["meta_features"], abs=1e-5)
    assert PINNED["landmarkers"] == {name: means(run) for name, run in description.table.landmarkers.items()}
    assert PINNED["probe"] == [means(run) for run in description.probes[TREE.key].runs]
