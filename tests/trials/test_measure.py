import sys
import time
from dataclasses import replace

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from advisor.algorithms import ALGORITHMS, Shape
from advisor.trials.measure import OutOfTime, measure
from advisor.trials.sandbox import WorkerLost
from advisor.trials.splits import protocol_splits
from tests.samples import make_dataset, make_frame
from tests.trials import faulty

FAULTY = replace(
    ALGORITHMS["naive_bayes"], module=faulty.__name__, estimator="Faulty", space=faulty.space, n_settings=8
)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("name", ALGORITHMS)
def test_a_stored_score_equals_a_plain_pipelines(name, classes, sandbox):
    algorithm = replace(ALGORITHMS[name], n_settings=1)
    frame, dataset = make_frame(classes=classes), make_dataset(classes=classes)
    measurement, _ = measure(dataset, algorithm, sandbox)
    split, labels = protocol_splits(dataset.labels)[2], dataset.labels
    held_out, truth = frame.iloc[split.blocks[0]], labels[split.blocks[0]]
    for trial, params in enumerate(algorithm.trial_params(Shape.of(dataset))):
        preparation = make_column_transformer(
            (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), ["a", "b", "c"]),
            (OneHotEncoder(sparse_output=False), ["kind"]),
        )
        plain = make_pipeline(preparation, algorithm.build(params)).fit(frame.iloc[split.train], labels[split.train])
        scores = plain.decision_function(held_out) if name == "svm" else plain.predict_proba(held_out)
        if classes == 2:
            auc = roc_auc_score(truth, scores if name == "svm" else scores[:, 1])
        else:
            auc = np.mean([roc_auc_score(truth == index, scores[:, index]) for index in range(classes)])
        predicted = plain.predict(held_out)
        expected = [auc, accuracy_score(truth, predicted), f1_score(truth, predicted, average="macro")]
        assert measurement.scores[trial, 2, [0, 1, 3]] == pytest.approx(expected, abs=1e-6)


@pytest.mark.skipif(sys.platform != "linux", reason="the memory limit is Linux's")
def test_a_bad_fit_costs_its_own_trial_only(sandbox):
    dataset = make_dataset()
    measurement, predictions = measure(dataset, FAULTY, sandbox, deadline_seconds=0.5, keep_predictions=True)
    causes = {
        "spin": "timeout",
        "crash": "crash: exit code 9",
        "memory": "out of memory",
        "raise": "ValueError: no good",
    }
    expected = [causes.get(params.get("fault"), "") for params in FAULTY.trial_params(Shape.of(dataset))]
    assert list(measurement.failures) == expected
    assert np.isnan(measurement.scores).all(axis=(1, 2)).tolist() == [bool(cause) for cause in expected]
    assert measurement.fit_seconds[expected.index("timeout")].sum() == pytest.approx(0.5, abs=0.05)
    assert len(predictions) == expected.count("")


def test_a_failed_default_gives_no_label(sandbox):
    measurement, _ = measure(make_dataset(), replace(FAULTY, fixed={"fault": "raise"}), sandbox)
    assert (measurement.status, measurement.cause) == ("failed", "the default: ValueError: no good")


def test_the_time_limit_abandons_a_measurement_instead_of_recording_a_failure(sandbox):
    with pytest.raises(OutOfTime):
        measure(make_dataset(), replace(FAULTY, fixed={"fault": "sleep"}), sandbox, time_limit_seconds=0.5)


def test_a_call_that_hangs_without_cpu_is_ended(sandbox):
    with pytest.raises(WorkerLost, match="timeout"):
        sandbox.call(time.sleep, 600, wall_seconds=0.2)
    assert sandbox.call(abs, -1, wall_seconds=60) == 1
