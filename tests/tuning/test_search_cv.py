import numpy as np
import pytest
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.estimator_checks import check_estimator

from advisor import AdvisedSearchCV, InputError, PreparedTable
from advisor.advice.advise import advise_dataset
from tests.samples import make_frame

FRAME = make_frame().dropna()
X, Y = FRAME[["a", "b", "c"]], FRAME.y


@pytest.mark.parametrize(("action", "tried"), [("use_default", 1), ("use_try_first", 2), ("tune", 5)])
def test_it_searches_only_where_the_advice_says_so(monkeypatch, action, tried):
    def advised(*arguments):
        advice = advise_dataset(*arguments)
        row = advice.advice[0].model_copy(update={"action": action, "try_first": {"C": 2.0}})
        return advice.model_copy(update={"advice": (row,)})

    monkeypatch.setattr("advisor.tuning.search_cv.advise_dataset", advised)
    search = AdvisedSearchCV(make_pipeline(StandardScaler(), SVC(C=0.5)), scoring="roc_auc", trials=3).fit(X, Y)
    assert (search.advice_.metric, search.advice_.settings) == ("auc", {"C": 0.5})
    assert [params["svc__C"] for params in search.cv_results_["params"]][:2] == [0.5, 2.0][:tried]
    assert len(search.cv_results_["params"]) == tried
    assert search.best_params_["svc__C"] == search.best_estimator_[-1].C


def test_the_advice_is_not_fooled_by_steps_that_see_the_labels(rng):
    search = AdvisedSearchCV(make_pipeline(SelectKBest(k=20), SVC()), scoring="roc_auc", trials=1, cv=2)
    search.fit(rng.normal(size=(120, 900)), np.arange(120) % 2)
    assert search.advice_["svm"].default_score.expected < 0.68


def test_extra_trees_are_advised_on_without_a_space():
    search = AdvisedSearchCV(make_pipeline(ExtraTreesClassifier(3, max_features=0.1)), trials=2, cv=2).fit(X, Y)
    assert search.advice_["extra_trees"].basis == "probes"
    assert search.cv_results_["params"][0]["extratreesclassifier__max_features"] == 0.1


def test_our_own_pipeline_is_advised_on_from_raw_rows():
    rows = FRAME.drop(columns="y")
    search = AdvisedSearchCV(PreparedTable(FRAME).pipeline("decision_tree"), trials=2, cv=2).fit(rows, Y)
    assert search.advice_["decision_tree"].basis == "measured"
    assert "model__estimator__max_depth" in search.best_params_


def test_a_table_too_small_for_advice_is_just_searched():
    search = AdvisedSearchCV(DecisionTreeRegressor(), trials=3, cv=2, random_state=0).fit(X[:20], X.a[:20])
    assert (search.advice_, len(search.cv_results_["params"])) == (None, 4)


def test_another_estimator_needs_a_space_and_may_be_nested():
    with pytest.raises(InputError, match="no built-in space for Quadratic"):
        AdvisedSearchCV(QuadraticDiscriminantAnalysis()).fit(X, Y)
    search = AdvisedSearchCV(QuadraticDiscriminantAnalysis(), {"reg_param": [0.1, 0.5]}, cv=2)
    assert np.mean(cross_val_score(search, X, Y, cv=2, scoring="roc_auc")) > 0.6


@pytest.mark.filterwarnings("ignore")
def test_it_passes_scikit_learns_checks(monkeypatch):
    monkeypatch.setattr("advisor.tuning.search_cv.advise_dataset", lambda *_: _no_advice())
    search = AdvisedSearchCV(DecisionTreeRegressor(random_state=0), trials=1, cv=2, error_score="raise")
    failed = {result["check_name"] for result in check_estimator(search, on_fail=None) if result["status"] == "failed"}
    assert failed <= {"check_estimators_nan_inf", "check_supervised_y_2d"}  # RandomizedSearchCV fails these two as well


def _no_advice():
    """The checks fit dozens of times, and probing each time would take too long."""
    raise InputError("no_algorithm_ran", "No probes.")
