import numpy as np
import optuna
import pandas as pd
import pytest
from sklearn.model_selection import ParameterSampler, RandomizedSearchCV, TimeSeriesSplit

from advisor import advise, optuna_space, sklearn_space
from advisor.algorithms import ALGORITHMS
from advisor.algorithms.space import Choice, Integer, Real
from advisor.tuning.spaces import narrowed
from tests.samples import make_frame

FRAME = make_frame(60).dropna()
X, Y = FRAME[["a", "b", "c"]], FRAME.y


def test_knn_never_draws_more_neighbours_than_a_fold_has_rows():
    options = {"n_iter": 12, "cv": TimeSeriesSplit(), "random_state": 0, "error_score": "raise"}
    search = RandomizedSearchCV(ALGORITHMS["knn"].build({}), sklearn_space("knn", X, Y), **options).fit(X, Y)
    assert pd.DataFrame(search.cv_results_["params"]).n_neighbors.between(2, 9).all()


def test_class_weights_are_searched_only_for_a_metric_that_gains_by_them():
    assert "class_weight" not in sklearn_space("svm", X, Y)
    assert sklearn_space("svm", X, Y, metric="f1")["class_weight"] == [None, "balanced"]


def test_the_task_chooses_the_space_and_a_booster_searches_its_trees():
    assert "epsilon" in sklearn_space("svm", X, np.arange(len(X)) % 4, task="regression")
    assert optuna_space("lightgbm", X, Y)["n_estimators"].high == 300


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("name", ["mlp", "naive_bayes"])
def test_optunas_form_survives_a_database_and_builds_the_estimator(tmp_path, name):
    storage = optuna.storages.RDBStorage(f"sqlite:///{tmp_path / 'study.db'}")
    study, space = optuna.create_study(storage=storage), optuna_space(name, X, Y, metric="f1")
    for _ in range(2):
        trial = study.ask(space)
        study.tell(trial, ALGORITHMS[name].build(trial.params).fit(X, Y).score(X, Y))
    assert study.trials[-1].params == trial.params
    storage.remove_session()
    storage.engine.dispose()


def test_a_narrowed_space_searches_what_matters_around_the_centre():
    space = {"a": Real(1, 10_000), "b": Integer(1, 16), "c": Real(0, 1, log=False), "d": Choice(("x", "y"))}
    assert narrowed(space, {"a": 100, "b": 16, "c": 0.5, "other": [1]}, ["a", "b"]) == {
        "a": Real(10, 1000),
        "b": Integer(8, 16),
        "c": Choice((0.5,)),
        "other": Choice(((1,),)),
    }


def test_the_advices_space_suits_its_pipeline():
    advice = advise(X, Y, algorithms="decision_tree")
    setting = next(iter(ParameterSampler(advice.space(prefix="model__estimator__"), 1, random_state=0)))
    assert len(advice.pipeline().set_params(**setting).fit(X, Y).predict(X)) == len(X)
    assert [f"model__estimator__{name}" for name in sorted(advice.space(form="optuna"))] == sorted(setting)
