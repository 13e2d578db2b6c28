"""Which categories have too many levels for a column each."""

import numpy as np
import pandas as pd

MANY_LEVELS = 20


def count_levels(values: np.ndarray, categorical: np.ndarray) -> np.ndarray:
    """For each feature, with a gap as a level; 0 for a number."""
    return np.array([len(pd.unique(values[:, index])) if flag else 0 for index, flag in enumerate(categorical)])


def has_many_levels(counts: np.ndarray) -> np.ndarray:
    return counts >= MANY_LEVELS
