import pickle
import threading

import joblib
import numpy as np
import optuna.distributions as optuna
import pandas as pd
import pytest
import skopt.space as skopt
from scipy import stats
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import accuracy_score
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from advisor import InputError, advise, save_tuning, tune
from advisor.advice.own_rows import load_for_model
from advisor.algorithms.given_space import read_space
from advisor.tables import TableOptions
from advisor.tuning.splits import TuningSplits
from tests.samples import make_frame, make_prices


@pytest.fixture(scope="module")
def table():
    frame = make_frame(rows=300)
    return frame.drop(columns="y"), frame["y"]


def cutter(**attributes):
    """A class that no module has, as in a notebook. It has no probabilities."""

    class Cutter(ClassifierMixin, BaseEstimator):
        def __init__(self, cut=0.0):
            self.cut = cut

        def fit(self, X, y):
            self.classes_ = np.unique(y)
            return self

        def predict(self, X):
            return self.classes_[(X["a"] > self.cut).to_numpy(dtype=int)]

    for name, value in attributes.items():
        setattr(Cutter, name, value)
    return Cutter


def test_one_of_ours_is_recognised_and_scored_behind_its_own_steps(table):
    X, y = table
    blind = make_pipeline(make_column_transformer((OneHotEncoder(), ["kind"])), SVC(C=3.0))
    before = repr(blind.get_params())
    advice = advise(X.assign(a=X.a + 9 * (y == y[0]) * (X.index % 3 > 0)), y, estimator=blind)
    assert (advice["svm"].basis, advice.settings, advice.estimator) == ("measured", {"C": 3.0}, "Pipeline")
    assert advice["svm"].default_score.expected < 0.7  # its steps drop the telling column
    assert list(advice.pipeline().named_steps) == ["columntransformer", "svc"]
    assert repr(blind.get_params()) == before
    assert not hasattr(blind[-1], "classes_")
    assert "advice.pipeline()" in advice._repr_html_()


def test_own_steps_never_see_the_scored_rows(rng):
    X, y = rng.normal(size=(120, 900)), np.arange(120) % 2
    advice = advise(X, y, estimator=make_pipeline(SelectKBest(k=20), SVC()))
    assert advice["svm"].default_score.expected < 0.68


def test_a_notebooks_estimator_is_advised_on_and_tuned(table, tmp_path):
    X = table[0][["a", "c"]]
    y, own = np.where(X.a > 0, "up", "down"), cutter()(cut=1.5)
    given = {"estimator": own, "space": {"cut": stats.uniform(-2, 4)}, "metric": "accuracy"}
    advice = advise(X, y, **given)
    row = advice["cutter"]
    assert (row.basis, row.matters, advice.retuning_pays) == ("probes", (), True)
    assert "unmeasured_estimator" in [warning.code for warning in advice.warnings]
    tuned = tune(X, y, trials=12, search="grid", advice=advice, **given)
    assert accuracy_score(y, tuned.pipeline.predict(X)) > 0.85
    assert own.cut == 1.5
    with pytest.raises(InputError, match="another estimator"):
        tune(X, y, advice=advice)


def test_the_stated_score_is_the_estimators_own_on_the_users_split(table, tmp_path):
    X, y = table[0][["a", "c"]], np.digitize(table[0].a + table[0].c, [-0.6, 0.6])
    given = {"estimator": RidgeClassifier(), "space": {"alpha": [1.0, 1e4]}, "cv": TimeSeriesSplit(4)}
    tuned = tune(X, y, metric="accuracy", trials=2, **given)
    expected = RidgeClassifier().fit(X[:240], y[:240]).score(X[240:], y[240:])
    assert tuned["ridge"].held_out.default.value == pytest.approx(expected)
    save_tuning(tuned, tmp_path / "out")
    assert isinstance(joblib.load(tmp_path / "out" / "pipeline.joblib"), RidgeClassifier)
    assert not (tmp_path / "out" / "reproduce.py").exists()


def test_extra_trees_need_no_space_and_say_what_the_task_is():
    frame = make_prices()
    advice = advise(frame.assign(y=frame.y.rank() // 30), target="y", estimator=ExtraTreesRegressor(10))
    assert (advice.task, advice["extra_trees"].status) == ("regression", "ok")
    advice = pickle.loads(pickle.dumps(advice))
    assert clone(advice.pipeline()).fit(frame.drop(columns="y"), frame.y).predict(frame).shape == (len(frame),)


def test_objects_in_a_space_come_back_as_objects(table):
    X, y = table[0][["a", "c"]], table[1]
    own = make_pipeline(SelectKBest(k=1), StandardScaler(), DecisionTreeClassifier())
    advice = advise(X, y, estimator=own, space={"decisiontreeclassifier": [RidgeClassifier(), SVC()]})
    assert advice.recommendation.action != "use_default"
    assert isinstance(advice.pipeline()[-1], RidgeClassifier | SVC)


def fail(*_):
    raise RuntimeError("no licence")


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"estimator": RidgeClassifier()}, "Give space="),
        ({"estimator": RidgeClassifier(), "space": {"alhpa": [1, 2]}}, "Did you mean alpha"),
        ({"estimator": RidgeClassifier(), "space": {"alpha": 1}}, "must be a list"),
        ({"estimator": RidgeClassifier(), "space": {"alpha": [1]}}, "only one setting"),
        ({"estimator": SVC(), "metric": "log_loss"}, "no predict_proba"),
        ({"estimator": SVC(), "algorithms": "knn"}, "Leave those out"),
        ({"estimator": SVC(), "task": "regression"}, "is for classification"),
        ({"estimator": SVC}, "can't be cloned"),
        ({"estimator": StandardScaler()}, "neither a classifier"),
        ({"estimator": cutter(lock=threading.Lock())()}, "pickled"),
        ({"estimator": cutter()(), "space": {"cut": [0, 1]}}, "which auc needs"),
        ({"estimator": cutter(fit=fail)(), "space": {"cut": [0, 1]}, "metric": "f1"}, "no licence"),
        ({"space": {"C": [1]}}, "needs the estimator"),
        ({"cv": GroupKFold()}, "groups"),
        ({"cv": [(np.arange(200), np.arange(100, 300))]}, "also trains on"),
    ],
)
def test_what_cannot_be_used_is_refused_with_its_cause(table, given, cause):
    with pytest.raises(InputError, match=cause):
        advise(table[0][["a", "c"]], np.arange(300) % 2, **given)


@pytest.mark.parametrize(
    ("forms", "low", "middle", "high"),
    [
        (
            [
                stats.loguniform(1e-4, 1),
                optuna.FloatDistribution(1e-4, 1, log=True),
                skopt.Real(1e-4, 1, "log-uniform"),
            ],
            1e-4,
            0.01,
            1,
        ),
        (
            [stats.uniform(0.9, 0.0999), optuna.FloatDistribution(0.9, 0.9999), skopt.Real(0.9, 0.9999)],
            0.9,
            0.94995,
            0.9999,
        ),
        ([stats.randint(0, 11), optuna.IntDistribution(0, 10), skopt.Integer(0, 10), range(11)], 0, 5, 10),
        (
            [
                [2, 4, 6],
                optuna.IntDistribution(2, 6, step=2),
                optuna.CategoricalDistribution([2, 4, 6]),
                skopt.Categorical([2, 4, 6]),
            ],
            2,
            4,
            6,
        ),
    ],
)
def test_three_libraries_ways_to_write_a_range_agree(forms, low, middle, high):
    for form in forms:
        assert [read_space({"x": form})["x"].at(unit) for unit in (0, 0.5, 1)] == pytest.approx([low, middle, high])


def test_given_splits_count_dropped_rows_and_mixed_groups_are_named(table):
    X, y = table[0], table[1].mask(table[1].index < 10)
    pairs = list(KFold(3).split(X))
    dataset, _ = load_for_model(X, y, TableOptions(group=np.arange(300) % 7), None, SVC(), pairs)
    assert "cv_mixes_groups" in [notice.code for notice in dataset.notices]
    splits = TuningSplits.of(dataset)
    assert dataset.source_rows[splits.held_out].tolist() == list(range(10, 100))
    assert [sorted(dataset.source_rows[fold.held_out])[0] for fold in splits.folds] == [200, 100]


@pytest.mark.parametrize(
    ("columns", "target"),
    [(["a", "b", " Y "], "y"), ([0, 1, 2], None), (["a", "y", "y"], None), (["a", "b", ""], None)],
)
def test_the_estimator_is_never_handed_the_label(columns, target, rng):
    frame = pd.DataFrame(np.c_[rng.normal(size=(60, 1)), rng.integers(0, 2, (60, 2))], columns=columns)
    try:
        dataset, _ = load_for_model(frame, None, TableOptions(target=target), None, SVC(), None)
    except InputError as error:
        assert "X and y" in error.message or "target" in error.message
    else:
        assert dataset.given.shape == (60, 2)
        assert not any((dataset.labels == dataset.given.to_numpy().T).all(axis=1))
