"""The standard preparation that stands before every estimator."""

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from advisor.tables.dataset import Dataset

MAX_LEVELS = 20


def make_preparation(categorical: np.ndarray) -> ColumnTransformer:
    """Impute and standardise numbers; one-hot encode categories, with a gap as a level and rare levels pooled."""
    numbers = make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler())
    levels = OneHotEncoder(max_categories=MAX_LEVELS, handle_unknown="infrequent_if_exist", sparse_output=False)
    return ColumnTransformer(
        [("numbers", numbers, np.flatnonzero(~categorical)), ("levels", levels, np.flatnonzero(categorical))]
    )


def encoded_width(dataset: Dataset) -> int:
    """The number of columns that the preparation makes of the whole table."""
    levels = (len(pd.unique(dataset.values[:, index])) for index in np.flatnonzero(dataset.categorical))
    return int((~dataset.categorical).sum()) + sum(min(count, MAX_LEVELS) for count in levels)
