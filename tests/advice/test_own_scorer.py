import numpy as np
import pytest
from sklearn.metrics import brier_score_loss, make_scorer, mean_absolute_error, recall_score
from sklearn.model_selection import KFold
from sklearn.tree import DecisionTreeClassifier

from advisor import InputError, advise, save_tuning, tune
from tests.samples import make_frame, make_prices

TREE = DecisionTreeClassifier(max_depth=3, random_state=0)


def profit(truth, predicted):
    return np.mean((predicted == "yes") * np.where(truth == "yes", 5, -1))


@pytest.fixture(scope="module")
def table():
    frame = make_frame(rows=300)
    return frame[["a", "c"]], frame["y"].map({"class0": "yes", "class1": "no"})


@pytest.mark.parametrize(
    ("scorer", "name", "from_score"),
    [
        (make_scorer(recall_score, pos_label="no"), "recall_score", lambda score, _: score),
        (
            make_scorer(brier_score_loss, response_method="predict_proba", greater_is_better=False, pos_label="no"),
            "brier_score_loss_shortfall",
            lambda score, _: -score,
        ),
        (make_scorer(profit), "profit_shortfall", lambda score, truth: profit(truth, truth) - score),
    ],
)
def test_the_stated_score_is_the_scorers(table, scorer, name, from_score, tmp_path):
    X, y = table
    tuned = tune(X, y, estimator=TREE, metric=scorer, cv=KFold(3), trials=2, search="random")
    expected = from_score(scorer(TREE.fit(X[:200], y[:200]), X[200:], y[200:]), y[200:])
    assert (tuned.metric, tuned["decision_tree"].held_out.default.value) == (name, pytest.approx(expected))
    assert "no_advice" not in [warning.code for warning in tuned.warnings]
    save_tuning(tuned, tmp_path / "out")


def test_a_scorer_of_probabilities_gets_the_calibrated_svm(table):
    advice = advise(table[0], table[1] == "yes", algorithms=["svm", "knn"], metric="neg_brier_score")
    assert (advice.metric, advice["svm"].status, advice["svm"].basis) == ("brier_score_shortfall", "ok", "probes")
    assert 0.1 < advice["svm"].default_score.expected < 0.25
    assert hasattr(advice.pipeline("svm"), "predict_proba")
    assert "unmeasured_metric" in [warning.code for warning in advice.warnings]
    assert "PreparedTable" not in advice._repr_html_()


def test_a_scorer_that_equals_our_metric_gives_about_its_advice():
    asked = {"table": make_prices(300), "target": "y", "algorithms": "decision_tree"}
    ours = advise(**asked, metric="mae")["decision_tree"]
    own = advise(**asked, metric=make_scorer(mean_absolute_error, greater_is_better=False))["decision_tree"]
    assert own.default_score.expected == pytest.approx(ours.default_score.expected, rel=0.05)
    assert own.try_first == ours.try_first


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"metric": "recall"}, "pos_label"),
        ({"metric": "recal"}, "Choose from"),
        ({"metric": make_scorer(profit, greater_is_better=False)}, "higher for better"),
        ({"metric": lambda model, X, y: model.tree_.node_count}, "predictions alone"),
        ({"metric": make_scorer(profit), "sample_weight": np.arange(300)}, "no sample_weight"),
    ],
)
def test_a_scorer_that_cannot_be_used_is_refused_with_its_cause(table, given, cause):
    with pytest.raises(InputError, match=cause):
        advise(*table, algorithms="knn", **given)
