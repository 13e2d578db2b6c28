from dataclasses import replace

import numpy as np
import pytest

from advisor.algorithms import ALGORITHMS, Shape
from advisor.features.describe import describe
from advisor.features.sampling import Sampler
from advisor.knowledge.locations import read_portfolio
from advisor.trials.metrics import METRICS
from advisor.trials.protocol import protocol_splits
from tests.samples import make_dataset
from tests.trials.faulty import FAULTY

CHEAP = [ALGORITHMS["decision_tree"], ALGORITHMS["knn"]]


def test_meta_features_are_finite_and_landmarkers_are_timed():
    table = describe(make_dataset(), [], {}).table
    assert {"kurtosis", "normalised_attribute_entropy", "joint_entropy", "missing_share"} <= set(table.meta_features)
    assert np.isfinite(list(table.meta_features.values())).all()
    assert all(table.landmarkers[name].seconds > 0 for name in ("one_nn", "naive_bayes"))


def test_a_probe_is_the_same_alone_or_among_others_on_any_number_of_threads():
    dataset = make_dataset(classes=3)
    alone = describe(dataset, CHEAP[:1], read_portfolio()).probes["decision_tree"]
    together = describe(dataset, CHEAP, read_portfolio(), n_jobs=3).probes["decision_tree"]
    assert [run.scores for run in alone.runs] == [run.scores for run in together.runs]


def test_a_sample_keeps_rare_classes_and_is_scored_in_the_tables_proportions():
    dataset = make_dataset(rows=30_000)
    dataset = replace(dataset, labels=(np.arange(30_000) % 200 == 0).astype(int))
    split = Sampler(dataset, Shape.of(dataset)).sample(0, 500).split
    assert dataset.labels[split.train].sum() == 40
    assert dataset.labels[split.held_out].mean() > 0.015
    assert np.average(dataset.labels[split.held_out], weights=split.weights) == pytest.approx(1 / 200, rel=0.05)


def test_a_large_table_is_probed_on_rows_that_its_measurement_is_not_scored_on():
    dataset = make_dataset(rows=8000)
    sampler, (measured, _) = Sampler(dataset, Shape.of(dataset)), protocol_splits(dataset, Shape.of(dataset))
    probed = np.concatenate([sampler.sample(fold, 5000).split.held_out for fold in range(sampler.folds)])
    assert sampler.is_scored_apart
    assert not np.isin(probed, np.concatenate([split.held_out for split in measured])).any()


def test_probes_weigh_the_classes_only_for_metrics_that_allow_it():
    for name, weighted in (("auc", 0), ("f1", 1)):
        probe = describe(make_dataset(), CHEAP[:1], read_portfolio(), metric=METRICS[name]).probes["decision_tree"]
        assert sum(probe.weighted) == weighted


def test_a_probe_that_never_ends_is_too_slow(monkeypatch):
    monkeypatch.setattr("advisor.features.probes.MAX_PROBE_SECONDS", 0.1)
    spinning = replace(FAULTY, fixed={"fault": "spin"}, probe_seconds=0.001, probe_settings=0)
    assert describe(make_dataset(), [spinning], {spinning.key: []}).probes[spinning.key].status == "too_slow"


def test_a_sample_in_which_nothing_varies_scores_as_chance():
    table = describe(replace(make_dataset(), values=np.zeros((120, 4))), [], {}).table
    assert set(table.landmarkers["naive_bayes"].scores["auc"]) == {0.5}


def test_a_fit_of_days_is_too_slow_without_being_tried():
    svm = ALGORITHMS["svm"]
    probe = describe(make_dataset(), [replace(svm, cost=replace(svm.cost, overhead=1e6))], {}).probes["svm"]
    assert (probe.status, probe.runs) == ("too_slow", [])
