"""Tables that are already in memory: pandas, polars and Arrow frames, arrays, sparse matrices and lists of rows."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from advisor.errors import InputError
from advisor.files.dates import DATETIME
from advisor.files.limits import check_shape
from advisor.files.names import distinct_names, numbered_names
from advisor.files.numerals import is_plain_number
from advisor.files.table import Column, Declared, RawTable, TextColumn, as_numpy

_NUMBER_OBJECTS = {"integer", "floating", "mixed-integer-float", "decimal"}


def read_frame(frame: Any) -> RawTable:
    if len(shape := getattr(frame, "shape", ())) == 2:
        check_shape(*shape)
    if isinstance(frame, dict) or (isinstance(frame, list | tuple) and frame and isinstance(frame[0], dict)):
        frame = _records(frame)
    if isinstance(frame, pd.DataFrame):
        table = typed_table(frame.columns, [_from_pandas(series, "text") for _, series in frame.items()])
        return replace(table, index=frame.index)
    if len(shape) == 2 and hasattr(frame, "__arrow_c_stream__"):
        arrow = frame.to_arrow() if hasattr(frame, "to_arrow") else pa.table(frame)
        return typed_table(arrow.column_names, [from_arrow(cells) for cells in arrow.columns])
    matrix = _matrix(frame)
    check_shape(*matrix.shape)
    return RawTable(numbered_names(matrix.shape[1]), [_from_array(cells) for cells in matrix.T])


def read_values(values: Any, noun: str) -> tuple[str | None, Column]:
    """One value per row, such as the `y` that goes with an `X`, and their name if they have one."""
    name = getattr(values, "name", None)
    name = name if isinstance(name, str) and name else None
    if isinstance(values, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        return name, _from_pandas(pd.Series(values), "text")
    cells = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
    if cells.ndim == 0 or cells.size != len(cells):
        raise InputError(f"bad_{noun}s", f"The {noun}s have shape {cells.shape}. Give one {noun} for each row.")
    return name, _from_array(cells.ravel(), "text")


def typed_table(written_names: Iterable[object], columns: list[Column]) -> RawTable:
    names, notices = distinct_names(written_names)
    text_columns = [column for column in columns if isinstance(column, TextColumn)]
    if len(text_columns) == len(columns) and any(map(_holds_measurements, text_columns)):
        # Everything was loaded as text, so the type says nothing about any one column.
        columns = [replace(column, declared=None) if column.declared == "text" else column for column in text_columns]
    return RawTable(names, columns, notices=notices)


def from_arrow(cells: pa.ChunkedArray) -> Column:
    kind = cells.type
    if pa.types.is_integer(kind) or pa.types.is_floating(kind):
        return cells.to_numpy()
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return cells.to_numpy().astype(DATETIME)
    if pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind):
        return TextColumn.from_cells(cells.cast(pa.large_string()), "text")
    if pa.types.is_dictionary(kind):
        return _from_objects(pd.Series(as_numpy(pc.cast(cells, kind.value_type))), "category")
    return _from_pandas(cells.to_pandas(), "text")


def _holds_measurements(text_column: TextColumn) -> bool:
    probe = text_column.texts[:21].to_pylist()
    return len(probe) > 20 and all(map(is_plain_number, probe)) and any("." in text for text in probe)


def _records(records: Any) -> pd.DataFrame:
    try:
        return pd.DataFrame(records)
    except (ValueError, TypeError) as error:
        raise InputError("not_a_table", f"The data is not a table: {error}.") from error


def _matrix(rows: Any) -> np.ndarray:
    if hasattr(rows, "toarray"):
        return rows.toarray(order="F")
    if isinstance(rows, np.ma.MaskedArray):
        return np.array(rows.tolist(), dtype=object)
    matrix = np.asarray(rows, dtype=object if isinstance(rows, list | tuple) else None)
    if matrix.ndim == 2:
        return matrix
    if matrix.dtype.names:
        return np.array(matrix.tolist(), dtype=object)
    if matrix.ndim == 1 and len(matrix) and all(isinstance(row, list | tuple | np.ndarray) for row in matrix):
        for number, row in enumerate(matrix, 1):
            if len(row) != len(matrix[0]):
                raise InputError(
                    "ragged_row", f"Row {number} has {len(row)} values but row 1 has {len(matrix[0])}. Make them equal."
                )
    raise InputError(
        "not_a_table",
        f"Expected rows and columns, but got {type(rows).__name__} with {matrix.ndim} dimensions. "
        "Give a path, a frame, a 2-D array or a list of rows.",
    )


def _from_array(cells: np.ndarray, declared: Declared = None) -> Column:
    if cells.dtype.kind in "fiu":
        return cells
    return _from_pandas(pd.Series(cells if cells.dtype.kind in "mM" else cells.astype(object, copy=False)), declared)


def _from_pandas(series: pd.Series, declared: Declared) -> Column:
    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return _from_objects(series, "category")
    if isinstance(dtype, pd.StringDtype):
        return TextColumn.from_cells(pa.chunked_array(pa.array(series)), declared)
    if dtype.kind in "fiu" and isinstance(dtype, np.dtype):
        return series.to_numpy()
    if dtype.kind in "iu" and not series.hasnans:
        return np.asarray(series.to_numpy(dtype=f"{dtype.kind}8"))
    if dtype.kind == "M":
        return pd.to_datetime(series, utc=True).dt.tz_localize(None).to_numpy(dtype=DATETIME)
    if dtype.kind == "m":
        return series.dt.total_seconds().to_numpy(dtype=float, na_value=np.nan)
    if dtype.kind in "fiu" or pd.api.types.infer_dtype(series) in _NUMBER_OBJECTS:
        return series.to_numpy(dtype=float, na_value=np.nan)
    return _from_objects(series, declared)


def _from_objects(series: pd.Series, declared: Declared) -> TextColumn:
    try:
        codes, distinct = pd.factorize(series)
    except TypeError, NotImplementedError:  # cells that hold lists or dicts
        codes, distinct = pd.factorize(series.map(str, na_action="ignore"))
    originals = np.asarray(distinct, dtype=object)
    if declared == "text" and not all(isinstance(value, str) for value in originals):
        declared = None
    encoded = (value if isinstance(value, bytes) else str(value).encode(errors="replace") for value in originals)
    texts = [value.decode(errors="replace") for value in encoded]
    return TextColumn.from_texts(codes, pa.array(texts, pa.string()), declared, originals)
