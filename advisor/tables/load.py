"""The one way from a user's table to a Dataset."""

from pathlib import Path

import numpy as np
import pandas as pd

from advisor.errors import InputError
from advisor.tables.dataset import MIN_CLASS_ROWS, Dataset, TableOptions


def _codes(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    codes, levels = pd.factorize(column.astype("str").str.strip(), sort=True)
    return codes, list(levels)


def load_dataset(table: pd.DataFrame | str | Path, options: TableOptions) -> Dataset:
    if isinstance(table, pd.DataFrame):
        frame = table
    else:
        frame = pd.read_parquet(table) if str(table).endswith(".parquet") else pd.read_csv(table)
    target = options.target or frame.columns[-1]
    rows_read = len(frame)
    frame = frame[frame[target].map(frame[target].value_counts()) >= MIN_CLASS_ROWS]
    labels, class_names = _codes(frame[target])
    if len(class_names) < 2:
        raise InputError("one_class", f"Column {target!r} has only one class.")
    features = frame.drop(columns=target)
    features = features.loc[:, features.nunique(dropna=False) > 1]
    categorical = np.array([dtype.kind not in "fiub" for dtype in features.dtypes])
    values = np.empty(features.shape, order="F")
    for index, (_, column) in enumerate(features.items()):
        if categorical[index]:
            codes = _codes(column)[0]
            values[:, index] = np.where(codes < 0, np.nan, codes)
        else:
            values[:, index] = column.to_numpy(dtype=float, na_value=np.nan)
    values[np.isinf(values)] = np.nan
    return Dataset(
        values=values,
        categorical=categorical,
        labels=labels,
        class_names=tuple(class_names),
        feature_names=tuple(features.columns),
        target=target,
        roles={name: "categorical" if flag else "numeric" for name, flag in zip(features, categorical, strict=True)},
        rows_dropped=rows_read - len(frame),
    )
