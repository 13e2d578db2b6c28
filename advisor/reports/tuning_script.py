"""A script that reproduces the held-out scores without the advisor. No text of the user's goes into it."""

import io

import numpy as np

from advisor.algorithms import ALGORITHMS
from advisor.tables.preparation import MAX_LEVELS
from advisor.trials.metrics import Metric, rarer_class
from advisor.tuning.result import Tuning

DATA_FILE = "data.npz"

_SCRIPT = '''\
"""Reproduces the held-out {metric} of {algorithm} that `advisor tune` reported."""

from pathlib import Path

import numpy as np
from sklearn import metrics
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from {module} import {estimator}

DEFAULT = {default!r}
TUNED = DEFAULT | {params!r}

# The table as numbers: a category is its level's number, a date is split into parts, and a gap is NaN.
with np.load(Path(__file__).with_name("{data_file}")) as data:
    X_train, y_train, X_test, y_test = (data[name] for name in ("X_train", "y_train", "X_test", "y_test"))
    categorical = data["categorical"]


def fit(settings):
    numbers = make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler())
    levels = OneHotEncoder(max_categories={max_levels}, handle_unknown="infrequent_if_exist", sparse_output=False)
    preparation = ColumnTransformer([("numbers", numbers, ~categorical), ("levels", levels, categorical)])
    return make_pipeline(preparation, {estimator}(**settings)).fit(X_train, y_train)


def score(model):
{scoring}


print("default", score(fit(DEFAULT)))
print("tuned", score(fit(TUNED)))
'''

_OF_PREDICTIONS = {
    "accuracy": "metrics.accuracy_score(y_test, model.predict(X_test))",
    "balanced_accuracy": "metrics.balanced_accuracy_score(y_test, model.predict(X_test))",
    "f1": 'metrics.f1_score(y_test, model.predict(X_test), average="macro")',
}
_OF_RANKINGS = {"auc": "metrics.roc_auc_score", "average_precision": "metrics.average_precision_score"}


def _trained_classes(tuning: Tuning) -> np.ndarray:
    return np.unique(tuning.rows.dataset.labels[tuning.rows.final.train])


def _scoring(metric: Metric, has_probabilities: bool, class_counts: np.ndarray) -> list[str]:
    if metric in _OF_PREDICTIONS:
        return [f"return {_OF_PREDICTIONS[metric]}"]
    function, method = _OF_RANKINGS[metric], "predict_proba" if has_probabilities else "decision_function"
    scores = f"scores = model.{method}(X_test)"
    if len(class_counts) > 2:
        return [scores, f"return np.mean([{function}(y_test == k, scores[:, k]) for k in np.unique(y_test)])"]
    positive = 1 if metric == "auc" else rarer_class(class_counts)
    column = f"scores[:, {positive}]" if has_probabilities else "scores" if positive else "-scores"
    return [scores, f"return {function}(y_test == {positive}, {column})"]


def reproducing_script(tuning: Tuning) -> str:
    algorithm, class_counts = ALGORITHMS[tuning.algorithm], tuning.rows.dataset.class_counts[_trained_classes(tuning)]
    return _SCRIPT.format(
        metric=tuning.metric,
        algorithm=algorithm.name,
        module=algorithm.module,
        estimator=algorithm.estimator,
        default=algorithm.fixed,
        params=tuning.params,
        data_file=DATA_FILE,
        max_levels=MAX_LEVELS,
        scoring="\n".join(f"    {line}" for line in _scoring(tuning.metric, algorithm.has_probabilities, class_counts)),
    )


def script_data(tuning: Tuning) -> bytes:
    dataset, train, test = tuning.rows.dataset, tuning.rows.final.train, tuning.rows.held_out
    classes, buffer = _trained_classes(tuning), io.BytesIO()
    np.savez(
        buffer,
        X_train=dataset.values[train],
        y_train=np.searchsorted(classes, dataset.labels[train]),
        X_test=dataset.values[test],
        y_test=np.searchsorted(classes, dataset.labels[test]),
        categorical=dataset.categorical,
        feature_names=np.array(dataset.feature_names),
        class_names=np.array(dataset.class_names)[classes],
    )
    return buffer.getvalue()
