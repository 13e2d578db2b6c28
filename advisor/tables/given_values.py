"""Options that give a value for each row, or name a level of the index, become columns of the raw table."""

from dataclasses import replace
from typing import Any

import pandas as pd

from advisor.errors import InputError
from advisor.files.frames import read_values
from advisor.files.names import NameFinder
from advisor.files.notices import Notice
from advisor.files.table import RawTable
from advisor.table_options import TableOptions

_NOUNS = {"target": "label", "group": "group", "time": "time", "weight": "weight"}


def with_given_values(table: RawTable, options: TableOptions) -> tuple[RawTable, TableOptions]:
    """The table with such columns added at its end, and options that name them."""
    names: dict[str, Any] = {}
    for option, noun in _NOUNS.items():
        given = getattr(options, option)
        values = given if pd.api.types.is_list_like(given) or hasattr(given, "shape") else _index_level(table, given)
        if values is None or getattr(values, "ndim", 1) == 0:
            continue
        values, notices = _in_order_of(table.index, values, noun)
        name, column = read_values(values, noun)
        if len(column) != table.n_rows:
            raise InputError(
                f"bad_{noun}s",
                f"There are {len(column):,} {noun}s for {table.n_rows:,} rows. Give one {noun} for each row.",
            )
        name = name or ("y" if option == "target" else option)
        while name in table.names:
            name += "_"
        names[option] = name
        table = replace(
            table, names=[*table.names, name], columns=[*table.columns, column], notices=table.notices + notices
        )
    return table, replace(options, **names)


def _index_level(table: RawTable, wanted: object) -> pd.Index | None:
    if wanted is None or table.index is None:
        return None
    levels = {str(name): place for place, name in enumerate(table.index.names) if name is not None}
    if not (matches := NameFinder(list(levels)).matches(str(wanted))) or NameFinder(table.names).matches(str(wanted)):
        return None
    return table.index.get_level_values(levels[matches[0]])


def _in_order_of(index: pd.Index | None, values: Any, noun: str) -> tuple[Any, tuple[Notice, ...]]:
    """A Series whose index holds the table's own row labels in another order is matched by them."""
    if index is None or not isinstance(values, pd.Series | pd.DataFrame) or len(values) != len(index):
        return values, ()
    theirs = values.index
    if theirs.nlevels != index.nlevels or index.equals(theirs):
        return values, ()
    if not (index.isin(theirs).all() and theirs.isin(index).all()):
        return values, ()
    cause = f"The table and the {noun}s have the same index in different orders"
    if not index.is_unique:
        raise InputError(
            f"bad_{noun}s",
            f"{cause}, and it has repeats, so they can't be matched. Put both in one order, or give an array.",
        )
    message = f"{cause}, so they were matched by index. To pair them by position, give an array."
    return values.reindex(index), (Notice("matched_by_index", message),)
