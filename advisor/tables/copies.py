"""Finds rows that are copies of each other, as a join or oversampling leaves them."""

import numpy as np
import pandas as pd

MIN_COPIED_SHARE = 0.02  # fewer copies than this can't move a score
TIMES_CHANCE = 3
MAX_GROUP_SHARE = 0.1  # a row this common is a default value, and would not fit in a fold
COLUMNS_TRIED = 12


def _hash_column(values: np.ndarray, index: int) -> np.ndarray:
    """Hashes of different columns can be added up, and taken out again."""
    cells = pd.util.hash_array(np.nan_to_num(values[:, index], nan=np.inf) + 0.0)
    return pd.util.hash_array(cells + np.uint64(index))


def _repeats_by_chance(values: np.ndarray, row_hashes: np.ndarray, sizes: np.ndarray, index: int) -> np.ndarray:
    """For each distinct row, the repeats to expect from the rows that differ from it in this column alone."""
    cells = _hash_column(values, index)
    rest, level = pd.factorize(row_hashes - cells)[0], pd.factorize(cells)[0]
    alike = np.bincount(rest, sizes)[rest]
    # How common its value is among unlike rows, so that a row's own copies don't make it look common.
    share = (np.bincount(level, sizes)[level] - sizes) / np.maximum(sizes.sum() - alike, 1)
    return (alike - sizes) * share / np.maximum(1 - share, 1e-9)


def find_copies(values: np.ndarray) -> np.ndarray | None:
    """A number for each row that its copies share; None unless rows repeat far more than chance explains.

    Where columns have few values, equal rows are ordinary draws. Those come with rows that are all but equal.
    """
    n_rows, row_hashes = len(values), np.zeros(len(values), dtype=np.uint64)
    for index in range(values.shape[1]):
        row_hashes += _hash_column(values, index)
        if index in (3, 15) and len(pd.unique(row_hashes)) > (1 - MIN_COPIED_SHARE) * n_rows:
            return None  # more columns can only tell more rows apart
    copies, distinct_hashes = pd.factorize(row_hashes)
    sizes, distinct = np.bincount(copies), values[np.unique(copies, return_index=True)[1]]
    is_common = sizes > MAX_GROUP_SHARE * n_rows
    is_repeated = (sizes > 1) & ~is_common
    if (sizes[is_repeated] - 1).sum() < MIN_COPIED_SHARE * n_rows:
        return None
    variety = [len(pd.unique(column[:5000])) for column in distinct.T]
    tried = np.argsort(variety, kind="stable")[::-1][:COLUMNS_TRIED].tolist()
    expected = np.max([_repeats_by_chance(distinct, distinct_hashes, sizes, index) for index in tried], axis=0)
    if len(tried) == 1 or is_repeated.sum() < TIMES_CHANCE * -np.expm1(-expected[~is_common]).sum():
        return None
    return pd.factorize(np.where(is_common[copies], n_rows + np.arange(n_rows), copies))[0]
