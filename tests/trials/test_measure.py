import sys
from dataclasses import replace

import numpy as np
import pytest

from advisor.algorithms import ALGORITHMS, Shape
from advisor.metalearning.studies import study_gains
from advisor.tables import TableOptions, load_dataset
from advisor.trials import measure as measuring
from advisor.trials.evaluator import Evaluator
from advisor.trials.measure import OutOfTime, measure
from tests.samples import make_dataset, make_prices, measured
from tests.trials.faulty import FAULTY

NAIVE_BAYES = ALGORITHMS["naive_bayes"]


@pytest.mark.skipif(sys.platform != "linux", reason="the memory limit is Linux's")
def test_a_bad_fit_costs_its_own_trial_only():
    from advisor.trials.worker import Workers

    dataset = make_dataset()
    with Workers(memory_bytes=4 * 2**30) as workers, Evaluator(dataset, workers=workers) as evaluator:
        measurement, predictions = measure(evaluator, FAULTY, deadline_seconds=0.5, keep_predictions=True)
    causes = {
        "spin": "timeout",
        "crash": "crash: exit code 9",
        "memory": "out of memory",
        "raise": "ValueError: no good",
    }
    expected = [causes.get(params.get("fault"), "") for params in FAULTY.settings(Shape.of(dataset))]
    assert list(measurement.failures) == expected
    assert np.isnan(measurement.scores["auc"]).all(axis=1).tolist() == [bool(cause) for cause in expected]
    assert measurement.fit_seconds[expected.index("timeout")].sum() == pytest.approx(0.5, abs=0.05)
    assert len(predictions) == expected.count("")


def test_a_failed_default_gives_no_label():
    measurement = measured(make_dataset(), replace(FAULTY, fixed={"fault": "raise"}))
    assert (measurement.status, measurement.cause) == ("failed", "the default: ValueError: no good")


def test_the_time_limit_abandons_a_measurement_instead_of_recording_a_failure():
    with pytest.raises(OutOfTime):
        measured(make_dataset(), replace(FAULTY, fixed={"fault": "sleep"}), time_limit_seconds=0.5)


def test_a_measurement_is_lengthened_without_running_its_trials_again():
    whole = measured(make_dataset(), NAIVE_BAYES)
    short = replace(
        whole,
        failures=whole.failures[:17],
        scores={name: np.full_like(scores[:17], 0.123) for name, scores in whole.scores.items()},
        fit_seconds=whole.fit_seconds[:17],
        predict_seconds=whole.predict_seconds[:17],
    )
    longer = measured(make_dataset(), NAIVE_BAYES, earlier=short)
    assert longer.fit_seconds.shape == whole.fit_seconds.shape
    np.testing.assert_equal(longer.scores["auc"], np.vstack([short.scores["auc"], whole.scores["auc"][17:]]))


def test_a_study_keeps_its_settings_and_is_scored_on_blocks_that_it_did_not_see(monkeypatch):
    monkeypatch.setattr(measuring, "STUDY_TRIALS", 13)
    dataset, ridge = load_dataset(make_prices(), TableOptions()), ALGORITHMS["ridge_regressor"]
    study, fixed = measured(dataset, ridge, sampler="tpe"), measured(dataset, ridge)
    assert (study.n_trials, len(study.settings), study.gives_labels) == (14, 14, False)
    study.scores["rmse"][1:, [1, 3]] *= 0.5  # the blocks that guide it
    assert abs(study_gains(study, fixed, Shape.of(dataset))["study_gain"]) < 0.05


def test_the_fingerprint_changes_only_where_the_scores_would():
    dataset = make_dataset(60)
    many_levels = replace(dataset, values=np.c_[dataset.values[:, :3], np.arange(60) % 25])
    grouped = replace(dataset, groups=np.arange(60) // 2)
    quick = replace(NAIVE_BAYES, n_settings=1)
    assert len({measured(each, quick).fingerprint for each in (dataset, many_levels, grouped)}) == 3
