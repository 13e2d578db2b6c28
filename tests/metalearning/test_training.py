import json
from dataclasses import replace

import lightgbm
import numpy as np
import pandas as pd
import pytest

from advisor.advice.model import load_model, save_model
from advisor.advice.registry import shipped_model
from advisor.advice.trees import without_gaps
from advisor.errors import StoreError
from advisor.features.description import FEATURE_VERSION
from advisor.knowledge.base import KnowledgeBase
from advisor.knowledge.locations import read_portfolio, shipped_folder
from advisor.metalearning import export
from advisor.metalearning.boosting import _as_trees
from advisor.metalearning.examples import build_examples, is_portfolio_family
from advisor.metalearning.out_of_family import advise_examples, evaluation_splits
from advisor.metalearning.train import train


@pytest.fixture(scope="module")
def examples():
    return build_examples(KnowledgeBase(shipped_folder(), None))


@pytest.fixture(scope="module")
def few(examples):
    return examples.where(examples.labels.index.isin(examples.of("auc", "decision_tree").labels.index[:150]))


def test_plain_arrays_predict_as_the_library_does(rng):
    inputs = without_gaps(np.where(rng.random((500, 4)) < 0.1, np.nan, rng.normal(size=(500, 4))))
    target = (inputs[:, 0] > 0) * 2.0 + (inputs[:, 2] > 0) * 0.2
    booster = lightgbm.train(
        {"verbose": -1, "use_missing": False, "num_threads": 1}, lightgbm.Dataset(inputs, target), 30
    )
    trees = _as_trees([booster.model_to_string()] * 2)
    assert trees.predict(inputs) == pytest.approx(booster.predict(inputs), abs=1e-5)
    assert abs(trees.contributions(inputs[0])).argmax() == 0


def test_the_same_examples_give_the_same_file(few, tmp_path):
    for name, threads in (("one", 1), ("two", 2)):
        save_model(train(few, read_portfolio(), efforts=("standard",), threads=threads), tmp_path / name)
    assert (tmp_path / "one").read_bytes() == (tmp_path / "two").read_bytes()
    advice = advise_examples(load_model(tmp_path / "one"), few, "standard", 0.01)
    assert advice["gain"].corr(few.labels["gain"]) > 0.5


def test_no_clock_reaches_a_verdict_a_gain_or_a_score(few, rng):
    clocks = few.inputs.filter(regex="clock_|guess_log_seconds")
    loaded = replace(few, inputs=few.inputs.assign(**(clocks + rng.normal(size=clocks.shape))))
    calm, busy = (advise_examples(shipped_model(), e, "standard", 0.01) for e in (few, loaded))
    assert not calm.equals(busy)
    pd.testing.assert_frame_equal(*(advice.filter(regex="^(?!.*seconds)") for advice in (calm, busy)))


def test_no_family_is_on_both_sides_and_the_portfolios_are_never_scored(examples):
    scored = []
    for known, unseen in evaluation_splits(examples):
        assert not set(known.labels["family"]) & set(unseen.labels["family"])
        scored += unseen.labels["family"].unique().tolist()
    assert sorted(scored) == sorted(f for f in examples.labels["family"].unique() if not is_portfolio_family(f))


def test_the_shipped_model_and_its_evaluation_belong_to_the_shipped_base(examples):
    card = shipped_model().card
    assert {name: own.datasets for name, own in card.experience.items()} == (
        examples.labels.groupby("algorithm")["dataset"].nunique().to_dict()
    )
    assert (card.feature_version, card.portfolio) == (FEATURE_VERSION, read_portfolio())
    assert json.loads((shipped_folder() / "evaluation.json").read_text())["model_version"] == card.version


def test_a_damaged_model_is_named(tmp_path):
    (tmp_path / "model.npz").write_text("nothing")
    with pytest.raises(StoreError, match=r"model\.npz"):
        load_model(tmp_path / "model.npz")


@pytest.mark.parametrize(("suffix", "name"), [("csv", "'=1+1"), ("parquet", "=1+1")])
def test_the_export_has_sources_and_keeps_names_as_text(suffix, name, few, tmp_path, monkeypatch):
    monkeypatch.setattr(export, "build_examples", lambda _: replace(few, labels=few.labels.assign(name="=1+1")))
    export.export_examples(KnowledgeBase(None, None), tmp_path / f"out.{suffix}")
    table = getattr(pd, f"read_{suffix}")(tmp_path / f"out.{suffix}")
    assert set(table["name"]) == {name}
    assert table["source"].tolist() == few.labels["source"].tolist()
    assert table["gain"].tolist() == pytest.approx(few.labels["gain"].tolist())
