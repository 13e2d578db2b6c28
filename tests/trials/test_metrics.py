import numpy as np
import pytest
from sklearn import metrics as sk

from advisor.trials.metrics import rarer_class, score_predictions


@pytest.mark.parametrize("seed", range(24))
def test_metrics_equal_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    classes = (2, 2, 3, 7)[seed % 4]
    labels = np.concatenate([np.arange(classes), rng.choice(classes, 80, p=rng.dirichlet(np.ones(classes)))])
    raw = rng.integers(1, 4, (len(labels), classes)) if seed % 3 else rng.random((len(labels), classes))  # with ties
    scores = raw / raw.sum(axis=1, keepdims=True)
    weights = rng.uniform(1, 9, classes)[labels] if seed % 5 == 0 else None
    predicted, rarer, weighted = scores.argmax(axis=1), rarer_class(np.bincount(labels)), {"sample_weight": weights}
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
    ours = score_predictions(labels, scores, probabilities=True, rarer=rarer, weights=weights)
    assert ours == pytest.approx(expected, abs=1e-12)


def test_a_block_with_one_class_has_no_auc():
    scores = score_predictions(np.zeros(4, int), np.full((4, 2), 0.5), probabilities=True, rarer=1)
    assert np.isnan(scores[0])
    assert scores[1] == 1
