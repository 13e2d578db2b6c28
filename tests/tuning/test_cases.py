"""Tables with a trait that has misled tuners."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

from advisor import InputError, tune
from advisor.errors import InputWarning
from tests.samples import make_frame


def tuned(X, y, name="decision_tree", **options):
    return tune(X, y, **{"algorithms": name, "trials": 3, "search": "random"} | options)


def held_out(*arguments, **options):
    return tuned(*arguments, **options).results[0].held_out.tuned.value


@pytest.fixture
def table():
    frame = make_frame()
    return frame.drop(columns="y"), frame.y


def test_copies_of_a_row_gain_nothing(rng):
    noise, coin, thrice = rng.normal(size=(300, 5)), rng.integers(0, 2, 300), rng.permutation(900) // 3
    assert held_out(noise[thrice], coin[thrice], "knn", trials=8) < 0.7


def test_the_id_of_an_entity_that_owns_the_label_gains_nothing(rng):
    store = np.repeat(np.arange(100), 10)
    assert held_out(pd.DataFrame(rng.normal(size=(1000, 3))).assign(store=store), rng.integers(0, 2, 100)[store]) < 0.7


def test_a_serial_number_in_a_sorted_file_gains_nothing(rng):
    rows = pd.DataFrame(rng.normal(size=(300, 5))).assign(invoice=5000 + rng.integers(1, 5, 300).cumsum())
    assert held_out(rows, np.repeat(["a", "b"], 150)) < 0.7


def test_a_leak_leads_the_summary(table):
    X, y = table
    assert tuned(X.assign(refund=(y == "class1") + X.a / 100), y).summary.startswith("Column 'refund' all but gives")


def test_a_flag_may_arrive_as_a_number(table):
    rows = table[0].assign(member=table[0].kind == "red").drop(columns="kind")
    assert (tuned(rows, rows.member).pipeline.predict(rows.astype({"member": float})) == rows.member).all()


def test_a_refit_learns_new_levels_and_unreadable_rows_are_named(table):
    X, y = table
    pipeline = tuned(X, y).pipeline
    later = clone(pipeline).fit(X.assign(kind=np.where(y == y[0], "family", "student")), (y == y[0]).astype(int))
    assert later.score(X.assign(kind="family"), [1] * len(X)) == 1
    with pytest.raises(InputError, match="Column 'a' must hold numbers"):
        pipeline.predict(X.assign(a="garbage"))
    with pytest.warns(InputWarning, match="Column 'a' holds numbers, except for 1 cell"):
        assert len(pipeline.predict(X.assign(a=["garbage", *X.a[1:]]))) == len(X)


def test_tuning_for_auc_keeps_the_probabilities(rng):
    X = rng.normal(size=(400, 3))
    y = X[:, 0] + rng.normal(size=400) > 1.3
    tuning = tuned(X, y, "logistic_regression", trials=8)
    assert not any(trial.params.get("class_weight") for trial in tuning.trials)
    assert tuning.pipeline.predict_proba(X)[:, 1].mean() == pytest.approx(y.mean(), abs=0.02)


@pytest.mark.parametrize("name", ["lightgbm", "logistic_regression"])
def test_no_level_of_many_is_lost(rng, name):
    shop = rng.integers(0, 80, 3000)
    X = pd.DataFrame({"shop": [f"shop {number}" for number in shop], "noise": rng.normal(size=3000)})
    y = rng.random(3000) < np.where(shop % 2, 0.8, 0.2)
    pipeline = tuned(X[:2400], y[:2400], name, trials=1, categorical="shop").pipeline
    assert roc_auc_score(y[2400:], pipeline.predict_proba(X[2400:])[:, 1]) > 0.73
