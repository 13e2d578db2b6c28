import numpy as np
import pytest
from sklearn import metrics as sk

from advisor.errors import InputError
from advisor.trials.metrics import METRICS, Predictions, find_metric
from advisor.trials.tasks import TASKS


def all_scores(task, predictions):
    return [metric.function(predictions) for metric in TASKS[task].metrics]


@pytest.mark.parametrize("seed", range(24))
def test_metrics_equal_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    classes = (2, 2, 3, 7)[seed % 4]
    labels = np.concatenate([np.arange(classes), rng.choice(classes, 80, p=rng.dirichlet(np.ones(classes)))])
    raw = rng.integers(1, 4, (len(labels), classes)) if seed % 3 else rng.random((len(labels), classes))  # with ties
    scores = raw / raw.sum(axis=1, keepdims=True)
    weights = rng.uniform(1, 9, classes)[labels] if seed % 5 == 0 else np.ones(len(labels))
    predicted, rarer, weighted = scores.argmax(axis=1), int(seed % 8 != 1), {"sample_weight": weights}
    if classes == 2:
        auc = sk.roc_auc_score(labels, scores[:, 1], **weighted)
        precision = sk.average_precision_score(labels, scores[:, rarer], pos_label=rarer, **weighted)
    else:
        auc = sk.roc_auc_score(labels, scores, multi_class="ovr", **weighted)
        precision = sk.average_precision_score(labels, scores, **weighted)
    expected = [
        auc,
        sk.accuracy_score(labels, predicted, **weighted),
        sk.balanced_accuracy_score(labels, predicted, **weighted),
        sk.f1_score(labels, predicted, average="macro", **weighted),
        precision,
        sk.log_loss(labels, scores, **weighted),
    ]
    ours = all_scores("classification", Predictions(labels, scores, weights, rarer=rarer))
    assert ours == pytest.approx(expected, abs=1e-12)


def test_a_block_with_one_class_has_no_auc():
    scores = all_scores("classification", Predictions(np.zeros(4, int), np.full((4, 2), 0.5), np.ones(4)))
    assert np.isnan(scores[0])
    assert scores[1] == 1


def test_regression_metrics_equal_scikit_learns(rng):
    truth, output, weights = rng.normal(size=50), rng.normal(size=50), rng.random(50)
    functions = sk.root_mean_squared_error, sk.mean_absolute_error, sk.r2_score
    expected = [function(truth, output, sample_weight=weights) for function in functions]
    assert all_scores("regression", Predictions(truth, output, weights)) == pytest.approx(expected)


def test_a_gain_is_positive_when_better_and_a_share_of_an_error():
    assert (METRICS["rmse"].gain(180, 200), METRICS["r2"].gain(0.6, 0.5)) == pytest.approx((0.1, 0.1))


def test_scikit_learns_names_are_taken_and_the_other_tasks_are_refused():
    assert {metric.sklearn_name for metric in METRICS.values()} <= set(sk.get_scorer_names())
    assert find_metric("neg_log_loss") is METRICS["log_loss"]
    with pytest.raises(InputError, match="auc is for classification, but the task is regression"):
        TASKS["regression"].metric("roc_auc")
