import numpy as np
import pytest

from advisor.trials.measurement import Measurement
from advisor.trials.replay import held_out_and_choosing, replay
from advisor.trials.splits import protocol_splits


def measurement_of(scores, fits=5, folds=5):
    failures = tuple("timeout" if np.isnan(row).any() else "" for row in scores)
    return Measurement(
        dataset="d",
        algorithm="svm",
        status="ok",
        folds=folds,
        failures=failures,
        scores=np.repeat(np.array(scores, dtype=np.float32)[:, :, None], 6, axis=2),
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
    splits = protocol_splits(np.arange(50) % 2)
    for fold in range(5):
        outer = set(splits[fold].blocks[0])
        touched = [bool(outer & {*split.train, *block}) for split in splits for block in split.blocks]
        _, choosing = held_out_and_choosing(measurement_of([touched], fits=15), "auc")
        assert choosing[0, fold] == 0
