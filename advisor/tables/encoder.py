"""Turns the columns of a table, or of new rows like it, into the matrix."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from advisor.errors import InputError, InputWarning
from advisor.files.names import NameFinder, numbered_names
from advisor.files.options import FileOptions
from advisor.files.sources import read_table
from advisor.files.table import Column, RawTable
from advisor.tables.encoding import CategoryEncoding, Encoding, as_categories
from advisor.tables.levels import find_levels
from advisor.tables.new_cells import read_new_cells
from advisor.text import counted, listed_names

_NOTICES_OF_LOSS = {"lines_skipped", "footer_skipped"}


@dataclass(frozen=True)
class Encoder:
    """Turns rows that have the columns of the user's table into rows of `Dataset.values`."""

    encodings: dict[str, Encoding]  # of the columns in use, in their order
    names: tuple[str, ...]  # of every column but the target
    sheet: str | None = None  # as the user gave them for the table's file
    file_encoding: str | None = None

    @property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(feature for name, how in self.encodings.items() for feature in how.feature_names(name))

    @property
    def categorical(self) -> np.ndarray:
        flags = [how.role == "categorical" for name, how in self.encodings.items() for _ in how.feature_names(name)]
        return np.array(flags, dtype=bool)

    def transform(self, rows: Any) -> np.ndarray:
        """Columns are found by name, or by position where the rows have no names. Others are passed over."""
        return self.transform_table(self.read(rows))

    def read(self, rows: Any) -> RawTable:
        """The columns in use, under the names and in the order of `encodings`."""
        table = read_table(rows, FileOptions(sheet=self.sheet, encoding=self.file_encoding, new_rows=True))
        for notice in table.notices:
            if notice.code in _NOTICES_OF_LOSS:
                warnings.warn(notice.message, InputWarning, stacklevel=2)
        by_name = dict(zip(self._names_of(table), table.columns, strict=True))
        finder = NameFinder(list(by_name))
        columns = [by_name[finder.find(name, "needed by the model")] for name in self.encodings]
        return replace(table, names=list(self.encodings), columns=columns)

    def with_levels_of(self, table: RawTable) -> Encoder:
        """`table` comes from `read`."""
        learned = {
            name: CategoryEncoding(find_levels(as_categories(column)))
            for name, column in zip(table.names, table.columns, strict=True)
            if self.encodings[name].role == "categorical"
        }
        return replace(self, encodings=self.encodings | learned)

    def transform_table(self, table: RawTable) -> np.ndarray:
        """`table` comes from `read`."""
        pairs = zip(self.encodings.items(), table.columns, strict=True)
        columns = (read_new_cells(name, how, column, table.decimal_mark) for (name, how), column in pairs)
        return self.encode(columns, table.n_rows)

    def encode(self, columns: Iterable[Column], n_rows: int) -> np.ndarray:
        values = np.empty((n_rows, len(self.feature_names)), order="F")
        pairs = zip(self.encodings.values(), columns, strict=True)
        for index, feature in enumerate(feature for how, column in pairs for feature in how.encode(column)):
            values[:, index] = feature
        return values

    def _names_of(self, table: RawTable) -> Sequence[str]:
        width = len(table.names)
        if width == len(self.names):
            return self.names if _are_positions(table.names) or not self._shares_names(table) else table.names
        # One more may be the target, in a table that never had names.
        if _are_positions(table.names) and not (width == len(self.names) + 1 and set(self.names) <= set(table.names)):
            raise InputError(
                "wrong_width",
                f"The rows have {counted(width, 'column')} without names, but the model takes {len(self.names):,}: "
                f"{listed_names(self.names)}. Give those in that order, or name the columns.",
            )
        return table.names

    def _shares_names(self, table: RawTable) -> bool:
        """Whether names can match at all: a model of an array has none of its own."""
        return not _are_positions(self.names) or not set(self.names).isdisjoint(table.names)


def _are_positions(names: Sequence[str]) -> bool:
    return list(names) in (numbered_names(len(names)), list(map(str, range(len(names)))))
