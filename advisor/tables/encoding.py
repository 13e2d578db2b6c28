"""How each kind of column becomes features. The same objects encode the user's table and, later, new rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Literal

import numpy as np

from advisor.files.dates import DATE_PARTS, DateFormat, date_part
from advisor.files.durations import DurationFormat
from advisor.files.missing import MISSING_LEVELS, without_missing
from advisor.files.numerals import NumberFormat
from advisor.files.table import Column, TextColumn, as_text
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
    format: DateFormat = DateFormat()  # noqa: RUF009 (it is frozen)
    parts: tuple[str, ...] = tuple(DATE_PARTS)

    def feature_names(self, name: str) -> list[str]:
        return [f"{name} ({part})" for part in self.parts]

    def encode(self, column: Column) -> Iterator[np.ndarray]:
        datetimes = self.format.read(column)
        return (date_part(datetimes, part) for part in self.parts)


Encoding = NumberEncoding | CategoryEncoding | DateEncoding


def to_plain(encoding: Encoding | None) -> dict[str, Any]:
    """The role, and whatever of the format is not the default. Levels are left out, since they are learned."""
    if encoding is None or isinstance(encoding, CategoryEncoding):
        return {"role": encoding.role if encoding else "ignored"}
    plain = {"role": encoding.role, **({"duration": True} if isinstance(encoding.format, DurationFormat) else {})}
    for part in (encoding.format, encoding):
        own = (field for field in fields(part) if field.name != "format")
        plain |= {field.name: value for field in own if (value := getattr(part, field.name)) != field.default}
    return plain


def from_plain(plain: Mapping[str, Any]) -> Encoding | None:
    """The reverse of `to_plain`. A category comes back with no levels."""
    given = dict(plain)
    match given.pop("role"):
        case "numeric":
            scale = {name: given.pop(name) for name in ("logarithmic", "negligible") if name in given}
            return NumberEncoding((DurationFormat if given.pop("duration", False) else NumberFormat)(**given), **scale)
        case "date":
            parts = tuple(given.pop("parts", DATE_PARTS))
            return DateEncoding(DateFormat(**given), parts)
        case "categorical":
            return CategoryEncoding(Levels((), {}, {}))
        case "ignored":
            return None
    raise ValueError(f"A column's role must be numeric, categorical, date or ignored, not {plain['role']!r}.")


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
