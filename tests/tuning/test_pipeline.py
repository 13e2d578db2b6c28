import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score

from advisor import InputError, advise
from advisor.algorithms import ALGORITHMS, Shape
from advisor.tables import TableOptions, load_dataset
from advisor.trials.candidate import Candidate
from advisor.trials.evaluator import Evaluator
from advisor.trials.pipeline import fit_on_dataset, make_pipeline
from advisor.trials.splits import make_splits
from advisor.trials.tasks import task_of
from advisor.trials.trial import Request
from tests.samples import make_frame


def unfitted(X, y, key="decision_tree", **params):
    return make_pipeline(load_dataset(X, TableOptions(), y), ALGORITHMS[key], params)


@pytest.fixture
def table():
    frame = make_frame()
    return frame.drop(columns="y"), frame.y


@pytest.mark.parametrize(
    ("key", "params"),
    [
        ("lightgbm", {"n_estimators": 15, "min_data_per_group": 5}),
        ("xgboost_regressor", {"n_estimators": 10}),
        ("logistic_regression", {"alpha": 2.0}),
        ("ridge_regressor", {"alpha": 2.0}),
    ],
)
def test_cross_validation_gives_the_evaluators_score(rng, key, params):
    algorithm, shop = ALGORITHMS[key], rng.integers(0, 60, 600)
    X = make_frame(600).drop(columns="y").assign(shop=[f"shop {number}" for number in shop])
    amounts = 1000 + 50 * (X.a + rng.normal(size=60)[shop] + rng.normal(size=600))
    y = amounts if algorithm.task == "regression" else np.where(amounts > 1020, "yes", "no")
    dataset = load_dataset(X, TableOptions(categorical="shop"), y)
    shape, metric = Shape.of(dataset), task_of(dataset).metric(None)
    split = make_splits(dataset, 5, np.random.RandomState(0))[0]
    with Evaluator(dataset) as evaluator:
        stated = evaluator.evaluate(Request(Candidate.of(algorithm, shape), params, split)).scores[metric.name][0]
    pipeline, cv = make_pipeline(dataset, algorithm, params), [(split.train, split.held_out)]
    assert shape.many_levelled == 1
    assert abs(cross_val_score(pipeline, X, y, cv=cv, scoring=metric.sklearn_name)[0]) == pytest.approx(stated)


@pytest.mark.parametrize("key", ["xgboost", "svm"])
@pytest.mark.parametrize("labels", [("no", "yes"), (10, 2), (True, False)])
def test_it_takes_raw_rows_and_gives_the_users_labels(table, key, labels):
    X, y = table[0].assign(a=table[0].a.map("${:.2f}".format)), table[1].map({"class0": labels[0], "class1": labels[1]})
    dataset = load_dataset(X, TableOptions(), y)
    pipeline = pickle.loads(pickle.dumps(fit_on_dataset(make_pipeline(dataset, ALGORITHMS[key], {}), dataset)))
    raw = X.iloc[:, ::-1]
    assert pipeline.score(raw, y) > 0.75
    assert pipeline.classes_.tolist() == sorted(labels)
    assert (
        roc_auc_score(y, pipeline.decision_function(raw) if key == "svm" else pipeline.predict_proba(raw)[:, 1]) > 0.8
    )
    assert np.array_equal(clone(pipeline).fit(raw, y).predict(raw), pipeline.predict(raw))


@pytest.mark.parametrize("key", ["logistic_regression", "lightgbm"])
def test_labels_may_be_as_messy_as_the_tables(table, key):
    X, y = table
    messy = y.mask(y.index < 4).mask(y.index == 4, "oops").mask((y.index > 4) & (y.index < 9), y.str.upper() + " ")
    pipeline = unfitted(X, messy, key).fit(X, messy)
    assert np.allclose(pipeline.predict_proba(X), unfitted(X, y, key).fit(X[5:], y[5:]).predict_proba(X))
    assert pipeline.score(X, messy) == pipeline.score(X[5:], y[5:])


def test_amounts_may_be_written_as_text(table):
    X = table[0]
    amounts = (5000 + 1000 * X.a).round()
    written = amounts.map("${:,.0f}".format).mask(X.index < 3)
    assert np.allclose(unfitted(X, written, "ridge_regressor").fit(X, written).predict(X), amounts, atol=60)


def test_a_clone_is_unfitted_and_learns_new_levels_and_labels(table):
    X, y = table
    copy = clone(unfitted(X, y, "xgboost").fit(X, y))
    with pytest.raises(NotFittedError):
        copy.predict(X)
    copy.fit(X.assign(kind=np.where(y == "class0", "family", "student")), np.where(y == "class0", "stay", "go"))
    assert copy.score(X.assign(kind="family"), ["stay"] * len(X)) == 1


@pytest.mark.parametrize("routed", [False, True])
def test_sample_weights_pass_through(table, routed):
    X, y = table
    with sklearn.config_context(enable_metadata_routing=routed):
        pipeline = unfitted(X, y).fit(X, y, sample_weight=y == "class1")
    assert set(pipeline.predict(X)) == {"class1"}


@pytest.mark.parametrize(("key", "last"), [("decision_tree", "kind_red"), ("lightgbm", "kind")])
def test_feature_names_pass_through(table, key, last):
    with sklearn.config_context(transform_output="pandas"):
        pipeline = unfitted(*table, key).fit(*table)
    assert pipeline.feature_names_in_.tolist() == ["a", "b", "c", "kind"]
    assert pipeline[:-1].get_feature_names_out()[[0, -1]].tolist() == ["a", last]


def test_every_row_gets_a_prediction_and_an_unreadable_column_is_named(table):
    X, y = table
    pipeline = unfitted(X, y).fit(X, y)
    assert len(pipeline.predict(X.reindex(range(len(X) + 2)))) == len(X) + 2
    with pytest.raises(InputError, match="Column 'a' must hold numbers"):
        pipeline.predict(X.assign(a="garbage"))


def test_the_advice_gives_a_pipeline_with_the_settings_of_its_action(table):
    advice = advise(*table, algorithms="decision_tree", settings={"max_depth": 1, "splitter": "random"})
    for action, depth in (("use_default", 1), ("use_try_first", 7), ("tune", 7)):
        row = advice.advice[0].model_copy(update={"action": action, "try_first": {"max_depth": 7}})
        pipeline = pickle.loads(pickle.dumps(advice.model_copy(update={"advice": (row,)}))).pipeline()
        assert pipeline.fit(*table)["model"].estimator_.max_depth == depth
    with pytest.raises(InputError, match="about decision_tree, not 'svm'"):
        advice.pipeline("svm")


def test_the_advice_keeps_no_rows(rng):
    frame = pd.DataFrame(rng.normal(size=(3000, 4))).assign(y=rng.integers(0, 2, 3000))
    assert len(pickle.dumps(advise(frame, target="y", algorithms="naive_bayes", effort="quick"))) < 20_000
