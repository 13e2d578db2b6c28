"""The columns that say how rows are split and weighed."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from advisor.errors import InputError
from advisor.files.notices import Notice
from advisor.files.numerals import NumberFormat
from advisor.files.table import Column, TextColumn, as_numpy
from advisor.tables.conventions import Conventions
from advisor.tables.encoding import as_categories, as_numbers
from advisor.tables.roles import read_column, read_numbers
from advisor.text import counted, option, quoted


def group_codes(name: str, column: Column) -> np.ndarray:
    """Groups are numbered as they first appear. A row with no group is a group of its own."""
    if isinstance(column, TextColumn):
        cells = as_categories(column)
        column = cells.spread(as_numpy(pc.dictionary_encode(cells.texts).indices).astype(float), np.nan)
    codes = pd.factorize(column)[0]
    if codes.max() < 1:
        raise InputError(
            "one_group",
            f"Column {quoted(name)} has fewer than two groups, so rows can't be split by it. Drop {option('group')}.",
        )
    alone = codes < 0
    codes[alone] = codes.max() + 1 + np.arange(alone.sum())
    return codes


def time_values(name: str, column: Column, conventions: Conventions) -> tuple[np.ndarray, tuple[Notice, ...]]:
    """Numbers as they are, dates as days since 1970, and NaN for a gap."""
    column = replace(column, declared=None) if isinstance(column, TextColumn) else column
    reading = read_column(name, column, conventions)
    if reading.role != "date":
        try:
            reading = read_column(name, column, conventions, "numeric")
        except InputError:
            reading = read_column(name, column, conventions, "ignored")
    if reading.encoding is None or reading.column is None:
        raise InputError(
            "bad_time_column",
            f"Column {quoted(name)} can't order the rows. Give {option('time')} a column of numbers or of "
            "dates like 2024-01-31, not all the same.",
        )
    return as_numbers(reading.column, NumberFormat()), reading.notices


def row_weights(name: str, column: Column, conventions: Conventions) -> tuple[np.ndarray, tuple[Notice, ...]]:
    weights, notices = read_numbers(name, column, conventions)
    if weights is None:
        fault = "are not numbers"
    elif n_missing := int(np.isnan(weights).sum()):
        fault = f"are missing or not finite in {counted(n_missing, 'row')}"
    elif n_negative := int((weights < 0).sum()):
        fault = f"are negative in {counted(n_negative, 'row')}"
    elif not weights.any():
        fault = "are all zero"
    else:
        return weights.copy(), notices
    raise InputError(
        "bad_weights", f"The weights in {quoted(name)} {fault}. Give each row a weight of zero or more, not all zero."
    )
