"""Removes what a spreadsheet leaves around and between the data: blank rows and columns, and totals."""

import re
from dataclasses import replace

import numpy as np

from advisor.files.names import NAMELESS
from advisor.files.notices import Notice
from advisor.files.table import Column, RawTable, TextColumn, filled
from advisor.text import quoted

TOTALS = re.compile(r"(grand |sub)?(totals?|totale?|totaal|sum|summe|gesamt|average|mean|median|count):?", re.I)
MAX_TOTALS_ROWS = 4


def without_margins(table: RawTable) -> RawTable:
    if not table.n_rows:
        return table
    used = [
        index
        for index, name in enumerate(table.names)
        if not name.startswith(NAMELESS) or filled(table.columns[index]).any()
    ]
    columns = [table.columns[index] for index in used]
    keep = np.zeros(table.n_rows, dtype=bool)
    for column in columns:
        keep |= filled(column)
        if keep.all():
            break
    notices = table.notices
    text_columns = [column for column in columns if isinstance(column, TextColumn)]
    for row in np.flatnonzero(keep)[::-1][:MAX_TOTALS_ROWS].tolist():
        if not (word := _totals_word(text_columns, row)):
            break
        keep[row] = False
        notices += (Notice("totals_skipped", f"Skipped the {quoted(word)} row below the table."),)
    names, source_rows = [table.names[index] for index in used], None if keep.all() else np.flatnonzero(keep)
    return replace(table, names=names, columns=_rows(columns, keep), notices=notices, source_rows=source_rows)


def _totals_word(columns: list[TextColumn], row: int) -> str | None:
    for text_column in columns:
        code = text_column.codes[row]
        if (
            code >= 0
            and TOTALS.fullmatch(text := text_column.texts[code].as_py())
            and (text_column.codes == code).sum() == 1
        ):
            return text
    return None


def _rows(columns: list[Column], keep: np.ndarray) -> list[Column]:
    if keep.all():
        return columns
    count = int(keep.sum())
    rows = slice(count) if keep[:count].all() else keep  # a slice copies nothing
    return [column[rows] for column in columns]
