"""A scikit-learn pipeline from a user's raw rows to their own labels."""

import warnings
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.metaestimators import available_if

from advisor.algorithms import Algorithm, Params
from advisor.errors import InputError
from advisor.tables import Dataset
from advisor.tables.preparation import make_preparation


class LabelledClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Fits `estimator` on each label's place in `labels`, as the search did: XGBoost's class weight depends on it."""

    def __init__(self, estimator: Any, labels: tuple[object, ...]) -> None:
        self.estimator = estimator
        self.labels = labels

    def fit(self, values: np.ndarray, y: Any) -> "LabelledClassifier":
        known = pd.Index(self.labels)
        places = known.get_indexer(pd.Index(np.asarray(y, dtype=object).tolist()))
        if (places < 0).any():
            raise InputError("bad_labels", f"Every label must be one of the classes that were tuned on: {self.labels}.")
        present, codes = np.unique(places, return_inverse=True)
        self.labels_by_code_ = known[present].to_numpy()
        self.columns_ = np.arange(len(present))
        with suppress(TypeError):  # scikit-learn's metrics expect sorted classes, but mixed types have no order
            self.columns_ = np.argsort(self.labels_by_code_)
        self.classes_ = self.labels_by_code_[self.columns_]
        self.estimator_ = clone(self.estimator).fit(values, codes)
        return self

    def predict(self, values: np.ndarray) -> np.ndarray:
        return self.labels_by_code_[self.estimator_.predict(values)]

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, values: np.ndarray) -> np.ndarray:
        return self.estimator_.predict_proba(values)[:, self.columns_]

    @available_if(lambda self: hasattr(self.estimator, "decision_function"))  # type: ignore[untyped-decorator]
    def decision_function(self, values: np.ndarray) -> np.ndarray:
        decision = self.estimator_.decision_function(values)
        if decision.ndim == 2:
            return decision[:, self.columns_]
        return decision if self.columns_[1] == 1 else -decision


def fit_pipeline(dataset: Dataset, algorithm: Algorithm, params: Params) -> Pipeline:
    assert dataset.encoder is not None
    classifier = LabelledClassifier(algorithm.build(params), dataset.class_values)
    model = Pipeline([("prepare", make_preparation(dataset.categorical)), ("classify", classifier)])
    with warnings.catch_warnings(action="ignore"):  # the setting was chosen by its score, converged or not
        model.fit(dataset.values, np.array(dataset.class_values, dtype=object)[dataset.labels])
    return Pipeline([("encode", FunctionTransformer(dataset.encoder.transform)), *model.steps])
