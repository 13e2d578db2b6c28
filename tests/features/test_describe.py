import warnings
from dataclasses import replace

import numpy as np
import pytest
from threadpoolctl import threadpool_info

from advisor.algorithms import ALGORITHMS, Shape
from advisor.features.describe import describe
from advisor.features.sampling import Sampler
from advisor.knowledge.locations import read_portfolio
from tests.samples import make_dataset

CHEAP = [ALGORITHMS["decision_tree"], ALGORITHMS["knn"]]


def test_meta_features_are_finite_and_landmarkers_are_timed():
    table = describe(make_dataset(), [], {}).table
    assert {"kurtosis", "normalised_attribute_entropy", "joint_entropy", "missing_share"} <= set(table.meta_features)
    assert np.isfinite(list(table.meta_features.values())).all()
    assert all(table.landmarkers[name].seconds > 0 for name in ("one_nn", "naive_bayes"))


def test_a_probe_is_the_same_alone_or_among_others_on_any_number_of_threads():
    dataset = make_dataset(classes=3)
    alone = describe(dataset, CHEAP[:1], read_portfolio()).probes["decision_tree"]
    together = describe(dataset, CHEAP, read_portfolio(), threads=3).probes["decision_tree"]
    assert [run.scores for run in alone.runs] == [run.scores for run in together.runs]


def test_the_callers_global_state_is_left_alone():
    def state():
        threads = [pool["num_threads"] for pool in threadpool_info()]
        return np.random.get_state()[1].tolist(), list(warnings.filters), threads  # noqa: NPY002

    describe(make_dataset(), CHEAP, read_portfolio())  # loads the libraries
    before = state()
    describe(make_dataset(), CHEAP, read_portfolio(), threads=2)
    assert state() == before


def test_a_sample_keeps_rare_classes_and_is_scored_in_the_tables_proportions():
    dataset = make_dataset(rows=30_000)
    dataset = replace(dataset, labels=(np.arange(30_000) % 200 == 0).astype(int))
    split = Sampler(dataset, Shape.of(dataset)).sample(0, 500).split
    assert split.train_labels.sum() == 40
    assert split.test_labels.mean() > 0.02
    assert np.average(split.test_labels, weights=split.test_weights) == pytest.approx(1 / 200, rel=0.05)


def test_a_sample_in_which_nothing_varies_scores_as_chance():
    table = describe(replace(make_dataset(), values=np.zeros((120, 4))), [], {}).table
    assert {block[0] for block in table.landmarkers["naive_bayes"].scores} == {0.5}


def test_a_fit_of_days_is_too_slow_without_being_tried():
    svm = ALGORITHMS["svm"]
    probe = describe(make_dataset(), [replace(svm, cost=replace(svm.cost, overhead=1e6))], {}).probes["svm"]
    assert (probe.status, probe.runs) == ("too_slow", [])
