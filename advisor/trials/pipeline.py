"""A scikit-learn pipeline from a user's raw rows to their own labels. It fits what the evaluator scores."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
import sklearn
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin, clone
from sklearn.metrics import r2_score
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from advisor.algorithms import Algorithm, Params
from advisor.tables import Dataset
from advisor.tables.encoding import CategoryEncoding
from advisor.tables.labels import Labels
from advisor.tables.matrix import matrix_encoder, standardise_target
from advisor.tables.reader import TableReader
from advisor.trials.fitting import fit_estimator
from advisor.trials.new_labels import LabelReader, labels_of


def _only(rows: Any, usable: np.ndarray) -> Any:
    if rows is None:
        return None
    check_consistent_length(rows, usable)
    return rows if usable.all() else rows[usable]


def _weights(sample_weight: Any, labels: Labels) -> np.ndarray | None:
    return None if sample_weight is None else _only(np.asarray(sample_weight, dtype=float), labels.usable)


class Preparation(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns raw rows (a frame, an array, a path...) into the matrix that is fitted, one row for each row given.

    `columns`, `sheet` and `encoding` say how the rows are read, as for `TableReader`, and `target` how `y` is.
    With `native`, categories and gaps are left for a booster. Otherwise all comes out as numbers without gaps.
    """

    def __init__(
        self,
        columns: Mapping[str, Mapping[str, Any]],
        target: LabelReader,
        *,
        native: bool = False,
        sheet: str | None = None,
        encoding: str | None = None,
    ) -> None:
        self.columns = columns
        self.target = target
        self.native = native
        self.sheet = sheet
        self.encoding = encoding

    @classmethod
    def of(cls, dataset: Dataset, *, native: bool = False) -> Self:
        """Unfitted, with the roles and formats of the dataset's columns."""
        return cls(**TableReader.of(dataset).get_params(), target=LabelReader.of(dataset), native=native)

    @property
    def feature_names_in_(self) -> np.ndarray:
        return self.reader_.feature_names_in_

    @property
    def n_features_in_(self) -> int:
        return self.reader_.n_features_in_

    def fit(self, X: Any, y: Any) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Any, y: Any) -> Any:
        """Categories of many levels are cross-fitted, so this differs from `fit` followed by `transform`."""
        reader = TableReader(self.columns, sheet=self.sheet, encoding=self.encoding).set_output(transform="default")
        return self.fit_values(reader, reader.fit_transform(X), self.target.read(y))

    def fit_values(self, reader: TableReader, values: np.ndarray, labels: Labels) -> Any:
        """`fit_transform` for rows that `reader` has read. Those without a label teach nothing."""
        labelled, task = _only(values, labels.usable), self.target.task
        fitted = standardise_target(labels.values)[0] if task == "regression" else labels.values
        encoder = matrix_encoder(labelled, reader.categorical, task, native=self.native)
        with sklearn.config_context(transform_output="default"):
            matrix = encoder.fit_transform(labelled, fitted)
        self.reader_, self.encoder_ = reader, encoder
        if labelled is values:
            return matrix if self.native else np.ascontiguousarray(matrix)
        whole = self._encode(values)
        if not self.native:
            whole[labels.usable] = matrix
        return whole

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        return self._encode(self.reader_.encoder_.transform(X))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        names = self.encoder_.get_feature_names_out(self.reader_.get_feature_names_out())
        by_level = {  # one-hot encoding knows a level only by its code
            f"{column}_{float(code)}": f"{column}_{level}"
            for column, how in self.reader_.encoder_.encodings.items()
            if isinstance(how, CategoryEncoding) and not self.native
            for code, level in enumerate(how.levels.names)
        }
        return np.array([by_level.get(name, name) for name in names], dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags, tags.target_tags.required = TableReader({}).__sklearn_tags__().input_tags, True
        return tags

    def _encode(self, values: np.ndarray) -> Any:
        with sklearn.config_context(transform_output="default"):
            matrix = self.encoder_.transform(values)
        return matrix if self.native else np.ascontiguousarray(matrix)


def _estimator_has(method: str) -> Any:
    return available_if(lambda self: hasattr(self.estimator, method))


class LabelledClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Fits `estimator` on the classes' codes, which is all that XGBoost takes, and answers in the user's labels."""

    def __init__(self, estimator: Any, target: LabelReader) -> None:
        self.estimator = estimator
        self.target = target

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        return self.fit_labels(X, self.target.read(y), sample_weight)

    def fit_labels(self, X: Any, labels: Labels, sample_weight: Any = None) -> Self:
        present, codes = np.unique(labels.values, return_inverse=True)
        weights = _weights(sample_weight, labels)
        self.estimator_ = fit_estimator(clone(self.estimator), _only(X, labels.usable), codes, weights)
        self.labels_by_code_ = _as_array([labels.class_values[code] for code in present])
        try:  # scikit-learn's metrics expect sorted classes
            self.columns_ = np.argsort(self.labels_by_code_)
        except TypeError:  # mixed types have no order
            self.columns_ = np.arange(len(present))
        self.classes_ = self.labels_by_code_[self.columns_]
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.labels_by_code_[np.ravel(self.estimator_.predict(X))]  # CatBoost gives a column

    def predict_codes(self, X: Any) -> tuple[np.ndarray, np.ndarray | None]:
        """Positions in `labels_by_code_`, and the probabilities if there are any, from one pass of the model."""
        if not hasattr(self.estimator_, "predict_proba"):
            return self.estimator_.predict(X), None
        probabilities = self.estimator_.predict_proba(X)
        return probabilities.argmax(axis=1), probabilities[:, self.columns_]

    @_estimator_has("predict_proba")  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.estimator_.predict_proba(X)[:, self.columns_]

    @_estimator_has("decision_function")  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        decision = self.estimator_.decision_function(X)
        if decision.ndim == 2:
            return decision[:, self.columns_]
        return decision if self.columns_[1] == 1 else -decision

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy on the rows that have a label."""
        labels = self.target.read(y, like=self.classes_.tolist())
        truth = np.array(labels.class_values, dtype=object)[labels.values]
        hits = _only(self.predict(X), labels.usable).astype(object) == truth
        return float(np.average(hits, weights=_weights(sample_weight, labels)))


def _as_array(labels: Sequence[object]) -> np.ndarray:
    """Text stays objects, and numbers of one type become that type."""
    return pd.Index(labels, tupleize_cols=False).to_numpy()


class AmountRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Fits `estimator` on the amounts, standardised or not, and answers in their own unit."""

    def __init__(self, estimator: Any, target: LabelReader, *, standardise: bool = True) -> None:
        self.estimator = estimator
        self.target = target
        self.standardise = standardise

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        return self.fit_labels(X, self.target.read(y), sample_weight)

    def fit_labels(self, X: Any, labels: Labels, sample_weight: Any = None) -> Self:
        fitted, mean, spread = standardise_target(labels.values) if self.standardise else (labels.values, 0.0, 1.0)
        weights = _weights(sample_weight, labels)
        self.estimator_ = fit_estimator(clone(self.estimator), _only(X, labels.usable), fitted, weights)
        self.mean_, self.spread_ = mean, spread
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.mean_ + self.spread_ * np.asarray(self.estimator_.predict(X), dtype=float).ravel()

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R² on the rows that have an amount."""
        labels = self.target.read(y)
        predicted = _only(self.predict(X), labels.usable)
        return float(r2_score(labels.values, predicted, sample_weight=_weights(sample_weight, labels)))


class TablePipeline(Pipeline):  # type: ignore[misc]
    """A Pipeline whose `fit` takes `sample_weight` as any estimator's does."""

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, **params: Any) -> Self:
        if sample_weight is not None:
            is_routed = sklearn.get_config()["enable_metadata_routing"]
            params["sample_weight" if is_routed else f"{self.steps[-1][0]}__sample_weight"] = sample_weight
        return super().fit(X, y, **params)


def make_pipeline(dataset: Dataset, algorithm: Algorithm, params: Params, *, scales_target: bool = True) -> Any:
    """Unfitted. It needs none of the dataset's rows. `scales_target` is that of the Candidate that was scored.

    An estimator that was scored on the user's own rows comes back in the form that they gave it.
    """
    if algorithm.steps is not None:
        model = algorithm.build(params)
        return clone(Pipeline([*algorithm.steps, (algorithm.last_step, model)])) if algorithm.last_step else model
    preparation, estimator = Preparation.of(dataset, native=algorithm.boosting is not None), algorithm.build(params)
    model = (
        AmountRegressor(estimator, preparation.target, standardise=scales_target)
        if dataset.task == "regression"
        else LabelledClassifier(estimator, preparation.target)
    )
    with sklearn.config_context(enable_metadata_routing=True):  # for a caller who turns routing on
        model.set_fit_request(sample_weight=True).set_score_request(sample_weight=True)
    return TablePipeline([("prepare", preparation.set_output(transform="default")), ("model", model)])


def fit_on_dataset(pipeline: Any, dataset: Dataset) -> Any:
    """Fits a pipeline from `make_pipeline` on the dataset's own rows and weights, whose raw form is gone."""
    if not isinstance(pipeline, TablePipeline):
        y = _as_array(dataset.class_values)[dataset.labels] if dataset.class_values else dataset.labels
        return fit_estimator(pipeline, dataset.given, y, dataset.weights)
    labels = labels_of(dataset)
    matrix = pipeline["prepare"].fit_values(TableReader.fitted(dataset), dataset.values, labels)
    pipeline["model"].fit_labels(matrix, labels, dataset.weights)
    return pipeline
