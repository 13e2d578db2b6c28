"""Decides what one column is: numbers, a category, dates, or nothing to learn from."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from advisor.errors import InputError
from advisor.files.dates import DATE_PARTS, SERIAL_RANGE, DateFormat, are_dates, date_part, guess_date_order
from advisor.files.durations import DurationFormat, guess_duration_format
from advisor.files.missing import MISSING_NUMBERS, without_missing
from advisor.files.names import name_words
from advisor.files.notices import Notice
from advisor.files.numerals import NumberFormat, guess_number_format
from advisor.files.table import Column, TextColumn, filled
from advisor.tables.conventions import Conventions
from advisor.tables.encoding import (
    HUGE,
    CategoryEncoding,
    DateEncoding,
    Encoding,
    NumberEncoding,
    Role,
    as_categories,
    as_numbers,
)
from advisor.tables.identifiers import numbers_identify_rows, reason_against_text
from advisor.tables.levels import find_levels
from advisor.text import counted, option, quoted

FEW_LEVELS = 20
READABLE_SHARE = 0.9
USUAL_SERIALS = (10_000, 60_000)  # 1927 to 2064
_DATE_WORDS = "dates?|datum|fecha|dob|birthday|birthdate|datetime|timestamp"
_EVENTS = "created|updated|modified|joined|registered|renewed|hired|signup|signed up|seen|born|expires|expiry|deadline"
_DATE_NAME = re.compile(rf"(?<!\bto )\b({_DATE_WORDS})\b|\b({_EVENTS})$|^day$|ed (at|on)$")
_ORDER_NAMES = {"dmy": "day, month, year", "mdy": "month, day, year", "ymd": "year, month, day"}


@dataclass(frozen=True)
class Reading:
    """How a column is read. Without an encoding it is ignored, for the reason given."""

    encoding: Encoding | None = None
    column: Column | None = None  # parsed already, so that it need not be parsed again
    reason: str = ""
    notices: tuple[Notice, ...] = ()

    @property
    def role(self) -> Role:
        return self.encoding.role if self.encoding else "ignored"


@dataclass(frozen=True)
class _ParsedNumbers:
    format: NumberFormat | DurationFormat
    numbers: np.ndarray
    share_read: float  # of the cells that are filled
    n_distinct: int
    notices: tuple[Notice, ...]


def read_columns(
    columns: dict[str, Column],
    conventions: Conventions,
    stated: dict[str, Role],
    usable: np.ndarray | None = None,
    time: str | None = None,
) -> dict[str, Reading]:
    """Judge each column by its usable rows. Empties `columns`, so that a large table is never held twice."""
    readings = {}
    rows = None if usable is None or usable.all() else usable
    for name in list(columns):
        column = columns.pop(name)
        reading = read_column(name, column if rows is None else column[rows], conventions, stated.get(name))
        if name not in stated and name != time and _identifies_rows(name, reading):
            reading = Reading(column=reading.column, reason="identifier")
        readings[name] = reading
    return readings


def _identifies_rows(name: str, reading: Reading) -> bool:
    if not isinstance(reading.encoding, NumberEncoding) or isinstance(reading.encoding.format, DurationFormat):
        return False
    assert reading.column is not None
    return numbers_identify_rows(name, as_numbers(reading.column, NumberFormat()))


def read_numbers(name: str, column: Column, conventions: Conventions) -> tuple[np.ndarray | None, tuple[Notice, ...]]:
    """A column that is no feature, as floats with NaN for gaps. None if it is mostly something else."""
    if not isinstance(column, TextColumn):
        return None if column.dtype.kind == "M" else as_numbers(column, NumberFormat()), ()
    cells = without_missing(column, MISSING_NUMBERS)
    parsed = _parse_numbers(name, cells, conventions) if len(cells.texts) else None
    if parsed is None or parsed.share_read <= 0.5:
        return None, ()
    return as_numbers(parsed.numbers, NumberFormat()), parsed.notices


def read_column(name: str, column: Column, conventions: Conventions, stated: Role | None = None) -> Reading:
    """`stated` is the user's word, which overrules every guess."""
    if stated == "ignored":
        return Reading()
    if stated == "categorical":
        return _category(as_categories(column))
    if not isinstance(column, TextColumn):
        if column.dtype.kind == "M" and not stated:
            return _dates(column, DateFormat())
        return _numbers_or_serials(name, column, NumberFormat(conventions.decimal_mark or "."), stated)
    if (stated or column.declared != "category") and (reading := _parsed(name, column, conventions, stated)):
        return reading
    if stated:
        raise InputError(
            "not_numeric",
            f"Column {quoted(name)} is given as numeric but holds no numbers. Leave it out of {option('numeric')}.",
        )
    cells = as_categories(column)
    if reason := reason_against_text(cells):
        return Reading(column=cells, reason=reason)
    reading = _category(cells)
    if column.declared == "text" and len(cells.texts) > FEW_LEVELS and _all_match(cells, r"^-?[1-9]\d*$|^0$"):
        message = (
            f"Column {quoted(name)} holds digits stored as text, so it is a category. "
            f"If not, give it in {option('numeric')}."
        )
        return replace(reading, notices=(Notice("digits_as_category", message, name),))
    return reading


def _parsed(name: str, column: TextColumn, conventions: Conventions, stated: Role | None) -> Reading | None:
    cells = without_missing(column, MISSING_NUMBERS)
    probe = cells.texts[:20].to_pylist()
    if not stated and are_dates(cells.texts):
        few_months = len(cells.texts) <= FEW_LEVELS and _all_match(cells, r"^[A-Za-z]+.\d{4}$")
        return None if cells.declared and few_months else _written_dates(name, cells, conventions)
    if not any(re.search(r"\d", text) for text in probe):
        return None
    if not stated and _holds_codes(cells, spells_missing=cells is not column):
        return None
    return _written_numbers(name, cells, conventions, stated)


def _holds_codes(cells: TextColumn, spells_missing: bool) -> bool:
    if cells.declared == "text":
        # Its owner chose text, unless a spelled-out gap or a sign forced the choice.
        few = len(cells.texts) <= FEW_LEVELS
        if (few or not spells_missing) and _all_match(cells, r"^-?[\d.]+$" if few else r"^-?\d+$"):
            return True
    zero_padded = pc.any(pc.match_substring_regex(cells.texts[:1000], r"^0\d\d+$")).as_py()
    return zero_padded and _all_match(cells, r"^\d+$")


def _all_match(cells: TextColumn, pattern: str) -> bool:
    return pc.all(pc.match_substring_regex(cells.texts, pattern)).as_py()


def _written_numbers(name: str, cells: TextColumn, conventions: Conventions, stated: Role | None) -> Reading | None:
    if (parsed := _parse_numbers(name, cells, conventions)) is None:
        return None
    share, n_distinct = parsed.share_read, parsed.n_distinct
    # A few numbers among words are levels, like sizes 8, 10 and XL. Many are measurements with notes.
    is_numeric = share == 1 or (share >= READABLE_SHARE and n_distinct > 10) or (share >= 0.5 and n_distinct > 30)
    if not (is_numeric or (stated and n_distinct)):
        return None
    return _with_notices(_numbers_or_serials(name, parsed.numbers, parsed.format, stated), parsed.notices)


def _parse_numbers(name: str, cells: TextColumn, conventions: Conventions) -> _ParsedNumbers | None:
    durations = guess_duration_format(cells.texts)
    mark, mark_stated = conventions.decimal_mark, conventions.decimal_mark_stated
    guess = (durations, None) if durations else guess_number_format(cells.texts, mark, mark_stated)
    if guess is None:
        return None
    number_format, doubtful = guess
    per_text = number_format.parse(cells.texts)
    unread = np.isnan(per_text)
    notices = _unread_notices(name, cells, unread, "numbers")
    if doubtful:
        message = (
            f"In column {quoted(name)}, {quoted(doubtful)} could hold a thousands mark or a decimal mark. "
            f"It was read as {number_format.parse(pa.array([doubtful]))[0]:g}. "
            f"If that is wrong, give the decimal mark in {option('decimal')}."
        )
        notices += (Notice("ambiguous_numbers", message, name),)
    numbers = cells.spread(per_text, np.nan)
    return _ParsedNumbers(number_format, numbers, _share_read(cells, unread), int((~unread).sum()), notices)


def _written_dates(name: str, cells: TextColumn, conventions: Conventions) -> Reading | None:
    order, doubtful = guess_date_order(cells.texts, conventions.date_order, conventions.decimal_mark)
    datetimes = DateFormat(order).read(cells)
    unread = np.zeros(len(cells.texts), dtype=bool)
    unread[cells.codes[np.isnat(datetimes) & filled(cells)]] = True
    if _share_read(cells, unread) < READABLE_SHARE:
        return None
    notices = _unread_notices(name, cells, unread, "dates")
    if doubtful:
        message = (
            f"In column {quoted(name)}, {quoted(doubtful)} is ambiguous. It was read as {_ORDER_NAMES[order]}. "
            f"If that is wrong, give {option('date_order')} as dmy, mdy or ymd."
        )
        notices += (Notice("ambiguous_dates", message, name),)
    return _with_notices(_dates(datetimes, DateFormat(order)), notices)


def _with_notices(reading: Reading, notices: tuple[Notice, ...]) -> Reading:
    return replace(reading, notices=reading.notices + notices) if reading.encoding else reading


def _share_read(cells: TextColumn, unread: np.ndarray) -> float:
    counts = cells.counts()
    return counts[~unread].sum() / counts.sum()


def _unread_notices(name: str, cells: TextColumn, unread: np.ndarray, kind: str) -> tuple[Notice, ...]:
    if not unread.any():
        return ()
    count, example = counted(int(cells.counts()[unread].sum()), "cell"), cells.texts[int(unread.argmax())].as_py()
    message = (
        f"Column {quoted(name)} holds {kind}, except for {count} such as {quoted(example)}, taken as missing. "
        f"Correct those, or give the column in {option('categorical')}."
    )
    return (Notice("unreadable_values", message, name),)


def _numbers_or_serials(
    name: str, column: np.ndarray, number_format: NumberFormat | DurationFormat, stated: Role | None
) -> Reading:
    if stated or isinstance(number_format, DurationFormat) or not _are_serial_dates(name, column):
        return _numbers(name, column, number_format)
    date_format = DateFormat(serial=True)
    message = (
        f"Column {quoted(name)} was read as a spreadsheet's serial dates. If it is not, give it in {option('numeric')}."
    )
    return _with_notices(_dates(date_format.read(column), date_format), (Notice("serial_dates", message, name),))


def _are_serial_dates(name: str, numbers: np.ndarray) -> bool:
    if not _DATE_NAME.search(" ".join(name_words(name))) or not len(known := numbers[np.isfinite(numbers)]):
        return False
    in_range = SERIAL_RANGE[0] <= known.min() and known.max() <= SERIAL_RANGE[1]
    return bool(in_range and USUAL_SERIALS[0] <= np.median(known) <= USUAL_SERIALS[1])


def _numbers(name: str, column: np.ndarray, number_format: NumberFormat | DurationFormat) -> Reading:
    numbers = as_numbers(column, number_format)
    if reason := _reason_against(numbers):
        return Reading(reason=reason)
    magnitudes = np.abs(numbers)
    peak = float(np.fmax.reduce(magnitudes))
    if peak > HUGE:
        message = f"Column {quoted(name)} reaches {peak:.0e}, too large for some algorithms, so it is on a log scale."
        notice = Notice("huge_values", message, name)
        return Reading(NumberEncoding(number_format, logarithmic=True), column, notices=(notice,))
    # Were its few large values all held out, scaling by the spread of the rest would make them overflow.
    lopsided = np.count_nonzero(magnitudes >= peak / HUGE) < FEW_LEVELS
    return Reading(NumberEncoding(number_format, negligible=peak / HUGE if lopsided else 0.0), column)


def _dates(datetimes: np.ndarray, date_format: DateFormat) -> Reading:
    if reason := _reason_against(date_part(datetimes, "days")):
        return Reading(reason=reason)
    known = datetimes[~np.isnat(datetimes)]
    parts = tuple(part for part in DATE_PARTS if part == "days" or not _reason_against(date_part(known, part)))
    return Reading(DateEncoding(date_format, parts), datetimes)


def _category(cells: TextColumn) -> Reading:
    levels = find_levels(cells)
    if not levels.names:
        return Reading(reason="empty")
    if len(levels.names) == 1 and filled(cells).all():
        return Reading(reason="constant")
    return Reading(CategoryEncoding(levels), cells)


def _reason_against(numbers: np.ndarray) -> str:
    """One value with gaps is kept: whether it is there may say something."""
    if np.isnan(numbers[0]):
        return "empty" if np.isnan(numbers).all() else ""
    return "constant" if (numbers == numbers[0]).all() else ""
