"""Turns raw columns into the matrix. The same objects encode the user's table and, later, new rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from advisor.files.dates import DATE_PARTS, DATETIME, date_part, parse_dates
from advisor.files.durations import DurationFormat
from advisor.files.missing import MISSING_LEVELS, without_missing
from advisor.files.names import NameFinder, numbered_names
from advisor.files.numerals import NumberFormat
from advisor.files.sources import read_table
from advisor.files.table import Column, RawTable, TextColumn, as_text
from advisor.tables.levels import Levels

Role = Literal["numeric", "categorical", "date", "ignored"]

HUGE = 1e18  # its square still fits a 32-bit float


@dataclass(frozen=True)
class NumberEncoding:
    role: ClassVar[Role] = "numeric"
    format: NumberFormat | DurationFormat = NumberFormat()  # noqa: RUF009 (it is frozen)
    logarithmic: bool = False
    negligible: float = 0.0  # smaller magnitudes count as zero

    def feature_names(self, name: str) -> list[str]:
        return [name]

    def encode(self, column: Column) -> Iterator[np.ndarray]:
        numbers = as_numbers(column, self.format)
        if self.logarithmic:
            numbers = np.arcsinh(numbers)
        if self.negligible:
            numbers = np.where(np.abs(numbers) < self.negligible, 0.0, numbers)
        yield numbers.clip(-HUGE, HUGE)


@dataclass(frozen=True)
class CategoryEncoding:
    role: ClassVar[Role] = "categorical"
    levels: Levels

    def feature_names(self, name: str) -> list[str]:
        return [name]

    def encode(self, column: Column) -> Iterator[np.ndarray]:
        codes = self.levels.codes(as_categories(column))
        yield np.where(codes < 0, np.nan, codes)


@dataclass(frozen=True)
class DateEncoding:
    role: ClassVar[Role] = "date"
    day_first: bool = True
    parts: tuple[str, ...] = tuple(DATE_PARTS)

    def feature_names(self, name: str) -> list[str]:
        return [f"{name} ({part})" for part in self.parts]

    def encode(self, column: Column) -> Iterator[np.ndarray]:
        datetimes = as_datetimes(column, self.day_first)
        return (date_part(datetimes, part) for part in self.parts)


Encoding = NumberEncoding | CategoryEncoding | DateEncoding


@dataclass(frozen=True)
class Encoder:
    """Turns rows that have the columns of the user's table into rows of `Dataset.values`."""

    encodings: dict[str, Encoding]  # of the columns in use, in their order
    names: tuple[str, ...]  # of every column but the target

    @property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(feature for name, how in self.encodings.items() for feature in how.feature_names(name))

    @property
    def categorical(self) -> np.ndarray:
        flags = [how.role == "categorical" for name, how in self.encodings.items() for _ in how.feature_names(name)]
        return np.array(flags, dtype=bool)

    def transform(self, rows: Any) -> np.ndarray:
        """Columns are found by name, or by position where the rows have no names. Others are passed over."""
        table = read_table(rows)
        by_name = dict(zip(self._names_of(table), table.columns, strict=True))
        finder = NameFinder(list(by_name))
        columns = (by_name[finder.find(name, "needed by the model")] for name in self.encodings)
        return self.encode(columns, table.n_rows)

    def encode(self, columns: Iterator[Column], n_rows: int) -> np.ndarray:
        values = np.empty((n_rows, len(self.feature_names)), order="F")
        pairs = zip(self.encodings.values(), columns, strict=True)
        for index, feature in enumerate(feature for how, column in pairs for feature in how.encode(column)):
            values[:, index] = feature
        return values

    def _names_of(self, table: RawTable) -> Sequence[str]:
        width = len(table.names)
        nameless = table.names in (numbered_names(width), list(map(str, range(width))))
        return self.names if nameless and width == len(self.names) else table.names


def as_numbers(column: Column, number_format: NumberFormat | DurationFormat) -> np.ndarray:
    """Floats, with NaN for gaps and infinities. The result may be the caller's own array."""
    if isinstance(column, TextColumn):
        numbers = column.spread(number_format.parse(column.texts), np.nan)
    else:
        numbers = date_part(column, "days") if column.dtype.kind == "M" else column.astype(float, copy=False)
    infinite = np.isinf(numbers)
    return np.where(infinite, np.nan, numbers) if infinite.any() else numbers


def as_categories(column: Column) -> TextColumn:
    return without_missing(as_text(column), MISSING_LEVELS)


def as_datetimes(column: Column, day_first: bool) -> np.ndarray:
    if not isinstance(column, TextColumn) and column.dtype.kind == "M":
        return column.astype(DATETIME, copy=False)
    cells = as_text(column)
    return cells.spread(parse_dates(cells.texts, day_first), "NaT")
