"""What is read from stored trials: the portfolio, importances and the gains of studies."""

from types import SimpleNamespace

import numpy as np
import pytest

from advisor.algorithms import ALGORITHMS
from advisor.knowledge.records import DatasetRecord, Provenance
from advisor.metalearning.families import is_portfolio_family
from advisor.metalearning.importance import importances, parameter_terms
from advisor.metalearning.portfolio import learn_portfolio
from advisor.metalearning.studies import study_gains
from advisor.trials.measure import guiding_blocks
from tests.metalearning.synthetic import BLOCKS, SHAPE, make_measurement


def gains_of(key, helpful):
    gains = np.zeros(len(ALGORITHMS[key].settings(SHAPE)))
    gains[list(helpful)] = list(helpful.values())
    return gains


def test_the_portfolio_has_the_settings_that_help_on_its_own_families_alone():
    records = {str(n): DatasetRecord(str(n), Provenance(name=str(n), family=str(n)), SHAPE) for n in range(40)}
    own = [name for name in records if is_portfolio_family(name)]
    # 8 helps nearly as much as 7, but only where 7 does. 12 is the only help on one table.
    helpful = {name: {7: 0.05, 8: 0.04} if name in own else {15: 0.2} for name in records} | {own[0]: {12: 0.03}}
    measurements = [make_measurement("knn", gains_of("knn", helpful[name]), dataset=name) for name in records]
    chosen = learn_portfolio(SimpleNamespace(datasets=lambda: records, measurements=lambda _: measurements))["knn"]
    assert chosen[:2] == [7, 12]
    assert 15 not in chosen


@pytest.fixture
def settings(rng):
    return [{"rate": rng.random(), "depth": int(rng.integers(9)), "kind": "ab"[n % 2], "seed": 0} for n in range(32)]


@pytest.mark.parametrize(
    ("name", "effect"), [("rate", lambda rate: -((rate - 0.5) ** 2)), ("kind", lambda kind: float(kind == "a"))]
)
def test_the_parameter_that_decides_the_score_gets_nearly_all_of_the_importance(settings, name, effect):
    shares = importances(parameter_terms(settings), np.array([effect(setting[name]) for setting in settings]))
    assert shares[name] > 0.85
    assert sum(shares.values()) == pytest.approx(1)
    assert "seed" not in shares


@pytest.mark.parametrize("score", [0.5, np.nan])
def test_nothing_matters_where_all_trials_score_alike(settings, score):
    assert importances(parameter_terms(settings), np.full(len(settings), score)) == {}


def test_a_study_is_scored_on_the_blocks_that_did_not_guide_it():
    gains = np.zeros((97, BLOCKS))
    gains[40] = np.where(guiding_blocks(BLOCKS), 0.09, 0.02)  # the one that the study picks
    gains[50] = np.where(guiding_blocks(BLOCKS), 0.01, 0.2)
    fixed = gains_of("lightgbm", {})
    fixed[1:] = 0.01
    found = study_gains(make_measurement("lightgbm", gains, sampler="tpe"), make_measurement("lightgbm", fixed), SHAPE)
    assert found == pytest.approx({"study_gain": 0.02, "study_standard_gain": 0.01, "study_doublings": 2})
