"""From a dataset's values to the matrix that an estimator is fitted on. Every fit goes through here."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler, TargetEncoder

from advisor.table_options import TaskName
from advisor.tables.cardinality import count_levels, has_many_levels

ENCODING_FOLDS = 5
PRIOR_ROWS = 10.0  # a level's mean is drawn towards the overall one as if by so many rows


class NativeCategories(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """For boosters: numbers and gaps as they are, and categories typed as such. An unseen level is a gap."""

    def __init__(self, categorical: Sequence[bool] = ()) -> None:
        self.categorical = categorical

    def fit(self, values: np.ndarray, y: Any = None) -> Self:
        columns = {index: values[:, index] for index in np.flatnonzero(self.categorical).tolist()}
        self.levels_ = {index: pd.Index(np.unique(column[~np.isnan(column)])) for index, column in columns.items()}
        return self

    def transform(self, values: np.ndarray) -> Any:
        if not self.levels_:
            return values
        columns = dict(enumerate(values.T))
        for index, levels in self.levels_.items():
            columns[index] = pd.Categorical.from_codes(levels.get_indexer(columns[index]), range(max(1, len(levels))))
        return pd.DataFrame(columns, copy=False)  # numbered, since the boosters refuse many characters in a name

    def get_feature_names_out(self, input_features: Sequence[str]) -> np.ndarray:
        return np.array(input_features, dtype=object)


def matrix_encoder(values: np.ndarray, categorical: Sequence[bool], task: TaskName, *, native: bool) -> Any:
    """An unfitted transformer for these training rows.

    Unless the estimator takes categories and gaps natively, numbers are imputed and standardised, categories of few
    levels are one-hot encoded, and those of many are target-encoded. A gap is a level.
    """
    if native:
        return NativeCategories(categorical)
    is_category = np.array(categorical, dtype=bool)
    many = has_many_levels(count_levels(values, is_category))
    numbers = make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler())
    folds = KFold(ENCODING_FOLDS, shuffle=True, random_state=0)
    level_means = TargetEncoder(
        target_type="continuous" if task == "regression" else "auto", smooth=PRIOR_ROWS, cv=folds
    )
    return ColumnTransformer(
        [
            ("numbers", numbers, np.flatnonzero(~is_category)),
            ("few", OneHotEncoder(handle_unknown="ignore", sparse_output=False), np.flatnonzero(is_category & ~many)),
            ("many", make_pipeline(level_means, StandardScaler()), np.flatnonzero(many)),
        ],
        verbose_feature_names_out=False,
    )


def standardise_target(amounts: np.ndarray) -> tuple[np.ndarray, float, float]:
    """The amounts as they are fitted, with their mean and spread. Rounding makes the fit the same in any unit."""
    mean, spread = float(amounts.mean()), float(amounts.std()) or 1.0
    return ((amounts - mean) / spread).round(6), mean, spread
