"""Reads a column of new rows in the role that it had in the table, and says what can't be read."""

import warnings
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from advisor.errors import InputError, InputWarning
from advisor.files.dates import possible_orders
from advisor.files.missing import MISSING_NUMBERS, without_missing
from advisor.files.numerals import NumberFormat
from advisor.files.table import Column, TextColumn, as_numpy, as_text, filled
from advisor.tables.encoding import CategoryEncoding, DateEncoding, Encoding, NumberEncoding, as_categories
from advisor.text import counted, listed_names, quoted


def read_new_cells(name: str, encoding: Encoding, column: Column, decimal_mark: str | None) -> Column:
    """The column, ready to be encoded. `decimal_mark` is the one that the new rows' file shows, if any."""
    if isinstance(encoding, CategoryEncoding):
        return _levels(name, encoding, as_categories(column))
    if isinstance(column, TextColumn):
        column = without_missing(column, MISSING_NUMBERS)
    if isinstance(encoding, DateEncoding):
        return _checked(name, column, _dates(encoding, column), "dates")
    if not isinstance(column, TextColumn):
        return column
    return _checked(name, column, _numbers(encoding, column, decimal_mark), "numbers")


def _levels(name: str, encoding: CategoryEncoding, cells: TextColumn) -> TextColumn:
    levels = encoding.levels
    unseen = len(levels.names)
    if unseen and filled(cells).sum() > 1 and all(levels.code(text.as_py()) == unseen for text in cells.texts):
        message = (
            f"Column {quoted(name)} has no level that the model knows: it holds {quoted(cells.texts[0].as_py())}, "
            f"and the model has seen {listed_names(levels.names)}. Check that it is written as in the table."
        )
        warnings.warn(message, InputWarning, stacklevel=2)
    return cells


def _dates(encoding: DateEncoding, column: Column) -> np.ndarray:
    orders = possible_orders(column.texts) if isinstance(column, TextColumn) else ()
    if orders and encoding.format.order not in orders:  # these rows come from another program
        return replace(encoding.format, order=orders[0]).read(column)
    return encoding.format.read(column)


def _numbers(encoding: NumberEncoding, cells: TextColumn, decimal_mark: str | None) -> np.ndarray:
    number_format = encoding.format
    if isinstance(number_format, NumberFormat):
        number_format = number_format.adapted_to(cells.texts, decimal_mark)
    numbers = number_format.parse(cells.texts)
    if np.isnan(numbers).any():
        flags = pc.index_in(pc.ascii_lower(cells.texts), pa.array(["false", "true"]))
        numbers = np.where(np.isnan(numbers), as_numpy(flags), numbers)
    return cells.spread(numbers, np.nan)


def _checked(name: str, column: Column, read: np.ndarray, kind: str) -> np.ndarray:
    given = filled(column)
    unread = np.flatnonzero(given & np.isnan(read))
    if not len(unread):
        return read
    example = quoted("".join(as_text(column[unread[:1]]).texts.to_pylist()))
    if len(unread) == given.sum():
        raise InputError(
            "unreadable_column",
            f"Column {quoted(name)} must hold {kind}, but none of its cells can be read, such as {example}. "
            "Write them as in the table that the model was made from, or leave them empty.",
        )
    message = f"Column {quoted(name)} holds {kind}, except for {counted(len(unread), 'cell')} such as {example}"
    warnings.warn(f"{message}, taken as missing.", InputWarning, stacklevel=2)
    return read
