import numpy as np
import pytest

from advisor.algorithms import Shape
from advisor.trials.measurement import Measurement
from advisor.trials.metrics import METRICS
from advisor.trials.protocol import protocol_splits
from advisor.trials.replay import block_scores, replay_default, stored_settings
from tests.samples import make_dataset

SHAPE = Shape(1000, 5, 5, (700, 300))


def replay(measurement, metric):
    return replay_default(measurement, SHAPE, METRICS[metric])


def measurement_of(scores, fits=5, folds=5, algorithm="knn"):
    failures = tuple("timeout" if np.isnan(row).any() else "" for row in scores)
    return Measurement(
        dataset="d",
        algorithm=algorithm,
        status="ok",
        folds=folds,
        failures=failures,
        scores=dict.fromkeys(METRICS, np.array(scores, dtype=np.float32)),
        fit_seconds=np.ones((len(scores), fits), dtype=np.float32),
        predict_seconds=np.zeros((len(scores), fits), dtype=np.float32),
    )


def test_settings_that_are_all_better_pay_after_one_trial():
    result = replay(measurement_of([[0.7] * 5] + [[0.8] * 5] * 16), "auc")
    assert result.gain == pytest.approx([0.1] * 12)
    assert result.pays(0.05)
    assert not result.pays(0.11)
    assert (result.seconds_to_beat_default, result.seconds_to_most_gain, result.search_seconds[-1]) == (5, 5, 60)


def test_ties_and_failures_go_to_the_default_and_the_time_is_censored():
    result = replay(measurement_of([[0.7] * 5] * 9 + [[np.nan] * 5] * 8), "auc")
    assert not result.gain.any()
    assert not result.pays(0)
    assert result.seconds_to_beat_default == result.seconds_to_most_gain == np.inf


def test_a_lucky_block_cannot_choose_for_itself():
    result = replay(measurement_of([[0.7] * 5] + [[1.0, 0.69, 0.69, 0.69, 0.69]] * 16), "auc")
    assert result.gain[-1] == pytest.approx(-0.008, abs=1e-6)


def test_a_gain_within_the_spread_of_the_blocks_does_not_pay():
    default = np.array([0.5, 0.6, 0.7, 0.8, 0.9])
    result = replay(measurement_of([default] + [default + 0.012] * 16), "auc")
    assert result.gain[-1] > 0.01
    assert not result.pays(0)


def test_seconds_are_for_five_folds_when_fewer_were_run():
    assert replay(measurement_of([[0.7] * 5] * 17, fits=1, folds=1), "auc").search_seconds[0] == 5


def test_a_nested_choice_uses_only_fits_and_blocks_without_the_outer_fold():
    dataset = make_dataset(50)
    outer, inner = protocol_splits(dataset, Shape.of(dataset))
    splits = outer + inner
    for fold in range(5):
        scored = set(splits[fold].blocks[0])
        touched = [bool(scored & {*split.train, *block}) for split in splits for block in split.blocks]
        choosing = block_scores(measurement_of([touched], fits=15), METRICS["auc"]).choosing
        assert choosing[0, fold] == 0


def test_class_weights_are_drawn_only_where_the_metric_allows_them():
    blank = measurement_of([[0.7] * 5] * 49, algorithm="svm")
    scores = [[0.8 if setting.get("class_weight") else 0.7] * 5 for setting in stored_settings(blank, SHAPE)]
    gains = {name: replay(measurement_of(scores, algorithm="svm"), name).gain[-1] for name in ("auc", "f1")}
    assert gains == pytest.approx({"auc": 0, "f1": 0.1})


def test_an_errors_gain_is_the_share_that_is_cut():
    assert replay(measurement_of([[0.5] * 5] + [[0.4] * 5] * 16), "log_loss").gain[-1] == pytest.approx(0.2)


def test_a_block_that_has_no_score_is_left_out():
    scores = np.array([[0.7] * 5] + [[0.8] * 5] * 16)
    measurement = measurement_of(scores)
    measurement.scores["auc"][:, 2] = np.nan
    assert replay(measurement, "auc").gain[-1] == pytest.approx(0.1)
