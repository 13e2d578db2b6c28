import json

import pandas as pd
import pytest

from advisor.advice import registry
from advisor.advice.model import Model
from advisor.advice.registry import MODELS_KEPT, active_model, is_outdated, promote, promoted, shipped_model
from advisor.collection.forget import forget, roll_back_model
from advisor.collection.learn import LearnOptions, learn
from advisor.errors import InputError
from advisor.knowledge.base import KnowledgeBase
from advisor.metalearning.promotion import compare_errors
from tests.learning.bases import ALGORITHM, ship


def retrain(knowledge, **options):
    return learn(knowledge, [], LearnOptions(**options)).model


def renamed(version):
    model = shipped_model()
    return Model(model.card.model_copy(update={"version": version}), {})


def test_more_of_the_same_is_promoted_once(knowledge, maker):
    knowledge.store.add(*maker.records("own", 1))
    first = retrain(knowledge)
    assert (first.outcome, active_model().card.version, active_model().card.datasets) == (
        "promoted",
        first.model_version,
        25,
    )
    assert promoted()[-1].learned == {"own0": [ALGORITHM]}
    assert retrain(knowledge).outcome == "unchanged"


@pytest.mark.parametrize("max_trial_rows", [5000, 0])
def test_misleading_data_is_rejected(knowledge, maker, monkeypatch, max_trial_rows):
    monkeypatch.setattr("advisor.metalearning.promotion.MAX_TRIAL_ROWS", max_trial_rows)
    knowledge.store.add(*maker.records("own", 20, misleading=True))
    retraining = retrain(knowledge)
    assert retraining.outcome == "rejected"
    assert "worse on other families" in retraining.message
    assert active_model() is shipped_model()


def test_model_that_cannot_be_checked_is_not_promoted(home, maker):
    knowledge = KnowledgeBase(None, home)
    knowledge.store.add(*maker.records("own", 3))
    assert "can't be checked" in retrain(knowledge).message
    assert promoted() == []


def test_time_limit_postpones_training(knowledge, maker):
    knowledge.store.add(*maker.records("own", 1))
    assert retrain(knowledge, time_limit_seconds=1e-9, workers=2).outcome == "postponed"
    assert promoted() == []


@pytest.mark.parametrize(("shift", "scatter", "passes"), [(0.004, 0.03, True), (0.001, 0, True), (0.02, 0.03, False)])
def test_only_a_rise_beyond_the_noise_fails(rng, shift, scatter, passes):
    before = pd.DataFrame({"error": rng.uniform(0.05, 0.15, 100)})
    (comparison,) = compare_errors(before, before.add([shift + scatter, shift - scatter] * 50, axis=0))
    assert (comparison.after <= comparison.allowed) == passes


def test_own_datasets_join_a_newer_shipped_base(knowledge, maker, home, tmp_path):
    knowledge.store.add(*maker.records("own", 1))
    promote(renamed("old"), {"own0": [ALGORITHM]})
    history = home / "models" / "promoted.json"
    history.write_text(json.dumps(json.loads(history.read_text()) | {"shipped_version": "older"}))
    assert is_outdated()
    assert active_model() is shipped_model()

    newer = KnowledgeBase(ship(tmp_path / "newer", maker.records("shipped", 24) + maker.records("more", 2)), home)
    assert retrain(newer).outcome == "promoted"
    assert active_model().card.datasets == 27
    assert not is_outdated()
    assert registry.models_set_aside() == [home / "models" / "old.npz"]
    assert forget(newer, "own0").models_removed == 2
    assert not list(home.glob("models/*.npz"))


def test_training_replaces_a_damaged_model(knowledge, home):
    promote(renamed("damaged"), {})
    (home / "models" / "damaged.npz").write_bytes(b"half a file")
    assert retrain(knowledge).model_version == shipped_model().card.version
    assert (registry.model_damage(), registry.models_set_aside()) == ([], [home / "models" / "damaged.npz"])


def test_rollback_steps_back_to_the_shipped_model(knowledge):
    for version in ("first", "second"):
        promote(renamed(version), {})
    assert [roll_back_model(knowledge) for _ in range(2)] == ["first", shipped_model().card.version]
    with pytest.raises(InputError, match="nothing to roll back"):
        roll_back_model(knowledge)


def test_rollback_lasts_until_its_data_is_asked_for(knowledge, maker, monkeypatch):
    monkeypatch.setattr("advisor.metalearning.promotion.TOLERANCE", 100)
    knowledge.store.add(*maker.records("kept", 1), *maker.records("undone", 2))
    promote(renamed("first"), {"kept0": [ALGORITHM]})
    promote(renamed("second"), {name: [ALGORITHM] for name in ("kept0", "undone0", "undone1")})
    roll_back_model(knowledge)
    unchanged = retrain(knowledge)
    assert (unchanged.outcome, unchanged.model_version) == ("unchanged", "first")
    assert "rolled back stays out" in unchanged.message

    knowledge.store.add(*maker.records("later", 1))
    retrain(knowledge)
    assert promoted()[-1].learned.keys() == {"kept0", "later0"}
    learn(knowledge, ["undone0"], LearnOptions())
    assert promoted()[-1].learned.keys() == {"kept0", "later0", "undone0"}
    assert not forget(knowledge, "undone1").needs_retraining


def test_losses_cannot_add_up_beyond_the_shipped_model(knowledge, maker, monkeypatch):
    monkeypatch.setattr("advisor.metalearning.promotion.TOLERANCE", 1)  # a base that contradicts itself is unsteady
    knowledge.store.add(*maker.records("own", 20, misleading=True), *maker.records("harmless", 1))
    promote(renamed("drifted"), {f"own{number}": [ALGORITHM] for number in range(20)})
    retraining = retrain(knowledge)
    assert (retraining.outcome, retraining.model_version) == ("rejected", "drifted")
    assert {c.against for c in retraining.comparisons if c.after > c.allowed} == {"shipped"}
    assert "than the shipped model's" in retraining.message


def test_only_the_last_few_models_are_kept(home):
    for number in range(MODELS_KEPT + 2):
        promote(renamed(f"v{number}"), {})
    assert len(list(home.glob("models/*.npz"))) == len(promoted()) == MODELS_KEPT


def test_reader_survives_a_rollback_between_its_two_reads(knowledge, monkeypatch):
    for version in ("first", "second"):
        promote(renamed(version), {})
    load = registry.load_model

    def roll_back_and_load(path):
        if path.stem == "second":
            registry.roll_back()
        return load(path)

    monkeypatch.setattr(registry, "load_model", roll_back_and_load)
    assert active_model().card.version == "first"
