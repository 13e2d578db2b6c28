import json
from collections import Counter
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
from advisor.metalearning.families import is_portfolio_family
from advisor.metalearning.out_of_family import advise_examples, evaluation_splits
from advisor.metalearning.train import train
from tests.metalearning.synthetic import make_examples


@pytest.fixture(scope="module")
def examples():
    return make_examples(600)


@pytest.fixture(scope="module")
def model(examples):
    return train(examples, {}, stages=("standard",))


def test_plain_arrays_predict_as_the_library_does(rng):
    inputs = without_gaps(np.where(rng.random((500, 4)) < 0.1, np.nan, rng.normal(size=(500, 4))))
    target = (inputs[:, 0] > 0) * 2.0 + (inputs[:, 2] > 0) * 0.2
    booster = lightgbm.train(
        {"verbose": -1, "use_missing": False, "num_threads": 1}, lightgbm.Dataset(inputs, target), 30
    )
    trees = _as_trees([booster.model_to_string()] * 2)
    assert trees.predict(inputs) == pytest.approx(booster.predict(inputs), abs=1e-5)
    assert abs(trees.contributions(inputs[0])).argmax() == 0


def test_the_same_examples_give_the_same_file(examples, model, tmp_path):
    save_model(model, tmp_path / "one")
    save_model(train(examples, {}, stages=("standard",), threads=2), tmp_path / "two")
    assert (tmp_path / "one").read_bytes() == (tmp_path / "two").read_bytes()
    advice = advise_examples(load_model(tmp_path / "one"), examples, "standard", 0.01)
    assert advice["gain"].corr(examples.labels["gain"]) > 0.8


def test_intervals_cover_four_in_five_new_tables(model):
    fresh = make_examples(800, seed=1)
    advice = advise_examples(model, fresh, "standard", 0.01)
    for name in ("gain", "default_score", "search_seconds"):
        cover = fresh.labels[name].between(advice[f"{name}_low"], advice[f"{name}_high"]).mean()
        assert cover == pytest.approx(0.8, abs=0.06), name


def test_no_clock_reaches_a_verdict_a_gain_or_a_score(examples, model, rng):
    few = examples.where(examples.labels.index < 50)
    clocks = few.inputs.filter(regex="clock_|guess_log_seconds")
    loaded = replace(few, inputs=few.inputs.assign(**(clocks + rng.normal(size=clocks.shape))))
    calm, busy = (advise_examples(model, e, "standard", 0.01) for e in (few, loaded))
    assert not calm.equals(busy)
    pd.testing.assert_frame_equal(*(advice.filter(regex="^(?!.*seconds)") for advice in (calm, busy)))


def test_a_missing_input_is_an_error(examples, model):
    with pytest.raises(StoreError, match="needs the input kurtosis"):
        advise_examples(model, replace(examples, inputs=examples.inputs.drop(columns="kurtosis")), "standard", 0.01)


def test_no_family_is_on_both_sides_and_the_portfolios_are_never_scored(examples):
    scored = []
    for known, unseen in evaluation_splits(examples):
        assert not set(known.labels["family"]) & set(unseen.labels["family"])
        scored += unseen.labels["family"].unique().tolist()
    assert sorted(scored) == sorted(f for f in examples.labels["family"].unique() if not is_portfolio_family(f))


def test_the_shipped_model_and_its_evaluation_belong_to_the_shipped_base():
    card, knowledge = shipped_model().card, KnowledgeBase(shipped_folder(), None)
    assert json.loads((shipped_folder() / "evaluation.json").read_text())["model_version"] == card.version
    assert (card.feature_version, card.portfolio) == (FEATURE_VERSION, read_portfolio())
    current = (d for d in knowledge.descriptions() if d.feature_version == FEATURE_VERSION)
    probed = {(d.dataset, d.part) for d in current if json.loads(d.content).get("status") == "ok"}
    usable = [m.algorithm for m in knowledge.measurements() if m.gives_labels and (m.dataset, m.algorithm) in probed]
    assert {key: own.datasets for key, own in card.experience.items()} == Counter(usable)


def test_a_damaged_model_is_named(tmp_path):
    (tmp_path / "model.npz").write_text("nothing")
    with pytest.raises(StoreError, match=r"model\.npz"):
        load_model(tmp_path / "model.npz")


@pytest.mark.parametrize(("suffix", "name"), [("csv", "'=1+1"), ("parquet", "=1+1")])
def test_the_export_has_sources_and_keeps_names_as_text(suffix, name, tmp_path, monkeypatch):
    few = make_examples(5)
    monkeypatch.setattr(export, "build_examples", lambda _: replace(few, labels=few.labels.assign(name="=1+1")))
    export.export_examples(KnowledgeBase(None, None), tmp_path / f"out.{suffix}")
    table = getattr(pd, f"read_{suffix}")(tmp_path / f"out.{suffix}")
    assert set(table["name"]) == {name}
    assert table["source"].tolist() == few.labels["source"].tolist()
    assert table["gain"].tolist() == pytest.approx(few.labels["gain"].tolist())
