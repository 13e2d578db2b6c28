"""A trial's score is what the libraries give on their own."""

import lightgbm
import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from advisor.algorithms import ALGORITHMS, Shape
from advisor.tables import TableOptions, load_dataset
from advisor.trials.candidate import Candidate
from advisor.trials.evaluator import Evaluator
from advisor.trials.fitting import stopping_split
from advisor.trials.splits import Split, make_splits
from advisor.trials.trial import Request
from tests.samples import make_frame, make_prices


def run(frame, algorithm, setting, split=None, **options):
    dataset = load_dataset(frame, TableOptions(target="y", **options))
    split = split or make_splits(dataset, 5, np.random.RandomState(0))[0]
    with Evaluator(dataset) as evaluator:
        trial = evaluator.evaluate(Request(Candidate.of(algorithm, Shape.of(dataset)), setting, split))
    assert not trial.failure
    return trial, dataset, split


def plain_preparation():
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    return make_column_transformer((numbers, ["a", "b", "c"]), (OneHotEncoder(sparse_output=False), ["kind"]))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("algorithm", ALGORITHMS.values(), ids=ALGORITHMS)
def test_a_score_equals_a_plain_pipelines(algorithm):
    has_classes = algorithm.task == "classification"
    frame = make_frame(classes=3) if has_classes else make_prices()
    setting = algorithm.settings(Shape(120, 4, 6, (40, 40, 40) if has_classes else ()))[1]
    setting |= {"n_estimators": 20} if algorithm.boosting else {}
    trial, dataset, split = run(frame, algorithm, setting)
    rows, labels, truth = (
        frame.drop(columns="y").astype({"kind": "category"}),
        dataset.labels[split.train],
        dataset.labels[split.held_out],
    )
    plain = make_pipeline(*([] if algorithm.boosting else [plain_preparation()]), algorithm.build(setting))
    mean, spread = (0, 1) if has_classes else (labels.mean(), labels.std())
    plain.fit(rows.iloc[split.train], labels if has_classes else ((labels - mean) / spread).round(6))
    predicted = mean + spread * plain.predict(rows.iloc[split.held_out])
    expected = (
        {"f1": sk.f1_score(truth, predicted, average="macro")}
        if has_classes
        else {"mae": sk.mean_absolute_error(truth, predicted)}
    )
    if has_classes and algorithm.has_probabilities:
        expected["log_loss"] = sk.log_loss(truth, plain.predict_proba(rows.iloc[split.held_out]))
    assert {name: trial.scores[name][0] for name in expected} == pytest.approx(expected, rel=1e-5)


def test_an_early_stopped_score_equals_plain_lightgbms_and_no_stopping_row_is_scored():
    frame, setting = make_frame(7000), {"learning_rate": 0.2, "num_leaves": 8}
    trial, dataset, split = run(frame, ALGORITHMS["lightgbm"], setting)
    rows, labels, inner = (
        frame.drop(columns="y").astype({"kind": "category"}),
        dataset.labels,
        stopping_split(dataset, split.train),
    )
    assert sorted([*inner.train, *inner.held_out]) == sorted(split.train)
    plain = lightgbm.LGBMClassifier(n_estimators=2000, n_jobs=1, random_state=0, verbose=-1, **setting).fit(
        rows.iloc[inner.train],
        labels[inner.train],
        eval_X=rows.iloc[inner.held_out],
        eval_y=labels[inner.held_out],
        callbacks=[lightgbm.early_stopping(10, verbose=False)],
    )
    auc = sk.roc_auc_score(labels[split.held_out], plain.predict_proba(rows.iloc[split.held_out])[:, 1])
    assert (trial.trees, trial.scores["auc"][0]) == (plain.best_iteration_, pytest.approx(auc))


@pytest.mark.parametrize("key", ["lightgbm", "xgboost"])
def test_on_few_rows_the_stopped_score_is_that_of_the_trees_found(key):
    setting = {"learning_rate": 0.2}
    stopped = run(make_frame(200), ALGORITHMS[key], setting)[0]
    fixed = run(make_frame(200), ALGORITHMS[key], setting | {"n_estimators": stopped.trees})[0]
    assert stopped.scores["log_loss"] == fixed.scores["log_loss"]


@pytest.mark.parametrize("key", ["lightgbm", "xgboost", "logistic_regression", "decision_tree"])
def test_no_level_of_a_category_is_lost_and_none_leaks(key, rng):
    shop = rng.integers(0, 100, 4000)
    frame = pd.DataFrame({"shop": [f"s{n}" for n in shop], "noise": rng.normal(size=4000)})
    chance = np.where(rng.random(100) < 0.5, 0.8, 0.2)[shop]
    setting = {"max_depth": 3} if key == "decision_tree" else {}
    for labels, (low, high) in ((rng.random(4000) < chance, (0.74, 0.85)), (rng.random(4000) < 0.5, (0.44, 0.56))):
        assert (
            low < run(frame.assign(y=labels), ALGORITHMS[key], setting, categorical="shop")[0].scores["auc"][0] < high
        )


@pytest.mark.parametrize("key", ["svm_regressor", "lightgbm_regressor"])
def test_the_targets_unit_only_scales_the_error(key):
    frame = make_prices()
    errors = [
        run(frame.assign(y=frame.y * unit), ALGORITHMS[key], {})[0].scores["rmse"][0] / unit for unit in (1, 1e-6)
    ]
    assert errors[0] == pytest.approx(errors[1], rel=1e-6)


def test_knn_never_asks_for_more_neighbours_than_there_are_rows():
    trial = run(make_frame(), ALGORITHMS["knn"], {"n_neighbors": 300}, Split(np.arange(40), (np.arange(40, 120),)))[0]
    assert trial.scores["auc"] == 0.5


def test_weights_reach_the_fit_and_the_score():
    frame = make_frame(300).assign(w=np.arange(300) % 2)
    halves = Split(np.arange(200), (np.arange(200, 300),))
    weighted = run(frame, ALGORITHMS["lightgbm"], {"n_estimators": 1, "min_child_samples": 1000}, halves, weight="w")[0]
    kept = frame[frame.w == 1].y == "class1"
    assert weighted.scores["log_loss"][0] == pytest.approx(sk.log_loss(kept[100:], np.full(50, kept[:100].mean())))
