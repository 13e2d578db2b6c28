"""Decides what one column is: numbers, a category, dates, or nothing to learn from."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc

from advisor.errors import InputError
from advisor.files.dates import DATE_PARTS, date_part, guess_day_first, looks_like_date
from advisor.files.missing import MISSING_NUMBERS, without_missing
from advisor.files.notices import Notice
from advisor.files.numerals import NumberFormat, guess_number_format
from advisor.files.table import Column, TextColumn, filled
from advisor.tables.encoding import (
    HUGE,
    CategoryEncoding,
    DateEncoding,
    Encoding,
    NumberEncoding,
    Role,
    as_categories,
    as_datetimes,
    as_numbers,
)
from advisor.tables.identifiers import counts_rows, numbers_identify_rows, reason_against_text
from advisor.tables.levels import find_levels
from advisor.text import counted, quoted

FEW_LEVELS = 20
READABLE_SHARE = 0.9


@dataclass(frozen=True)
class Reading:
    """How a column is read. Without an encoding it is ignored, for the reason given."""

    encoding: Encoding | None = None
    column: Column | None = None  # parsed already, so that encoding need not parse it again
    reason: str = ""
    notices: tuple[Notice, ...] = ()

    @property
    def role(self) -> Role:
        return self.encoding.role if self.encoding else "ignored"


def read_columns(
    columns: dict[str, Column], decimal_mark: str | None, stated: dict[str, Role], usable: np.ndarray | None = None
) -> dict[str, Reading]:
    """Judge each column by its usable rows. Empties `columns`, so that a large table is never held twice."""
    readings = {}
    drops_rows = usable is not None and not usable.all()
    for name in list(columns):
        column = columns.pop(name)
        if name not in stated and counts_rows(column):  # judged before dropped rows leave holes in the count
            readings[name] = Reading(reason="identifier")
        else:
            column = column[usable] if usable is not None and drops_rows else column
            readings[name] = read_column(name, column, decimal_mark, stated.get(name))
    return readings


def read_column(name: str, column: Column, decimal_mark: str | None, stated: Role | None = None) -> Reading:
    """`stated` is the user's word, which overrules every guess."""
    if stated == "ignored":
        return Reading()
    if stated == "categorical":
        return _category(as_categories(column))
    if not isinstance(column, TextColumn):
        if column.dtype.kind == "M" and not stated:
            return _dates(column, day_first=True)
        return _numbers(name, column, NumberFormat(decimal_mark or "."), stated)
    if (stated or column.declared != "category") and (reading := _parsed(name, column, decimal_mark, stated)):
        return reading
    if stated:
        raise InputError(
            "not_numeric", f"Column {quoted(name)} is given as numeric but holds no numbers. Leave it out of --numeric."
        )
    cells = as_categories(column)
    if reason := reason_against_text(cells):
        return Reading(reason=reason)
    reading = _category(cells)
    if column.declared == "text" and len(cells.texts) > FEW_LEVELS and _all_match(cells, r"^-?[1-9]\d*$|^0$"):
        message = (
            f"Column {quoted(name)} holds digits stored as text, so it is a category. If not, give it in --numeric."
        )
        return replace(reading, notices=(Notice("digits_as_category", message, name),))
    return reading


def _parsed(name: str, column: TextColumn, decimal_mark: str | None, stated: Role | None) -> Reading | None:
    cells = without_missing(column, MISSING_NUMBERS)
    probe = cells.texts[:20].to_pylist()
    if not stated and 2 * sum(map(looks_like_date, probe)) > len(probe):
        few_months = len(cells.texts) <= FEW_LEVELS and _all_match(cells, r"^[A-Za-z]+.\d{4}$")
        return None if cells.declared and few_months else _written_dates(name, cells, decimal_mark)
    if not any(re.search(r"\d", text) for text in probe):
        return None
    if not stated and _holds_codes(cells, spells_missing=cells is not column):
        return None
    return _written_numbers(name, cells, decimal_mark, stated)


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


def _written_numbers(name: str, cells: TextColumn, decimal_mark: str | None, stated: Role | None) -> Reading | None:
    guess = guess_number_format(cells.texts, decimal_mark)
    if guess is None:
        return None
    number_format, doubtful = guess
    per_text = number_format.parse(cells.texts)
    unread = np.isnan(per_text)
    share, n_distinct = _share_read(cells, unread), int((~unread).sum())
    # A few numbers among words are levels, like sizes 8, 10 and XL. Many are measurements with notes.
    is_numeric = share == 1 or (share >= READABLE_SHARE and n_distinct > 10) or (share >= 0.5 and n_distinct > 30)
    if not (is_numeric or (stated and n_distinct)):
        return None
    notices = _unread_notices(name, cells, unread, "numbers")
    if doubtful:
        message = (
            f"In column {quoted(name)}, {quoted(doubtful)} could hold a thousands mark or a decimal mark. "
            f"It was read as {float(doubtful.replace(',', '')):g}. If that is wrong, save it without thousands marks "
            "and with a decimal point."
        )
        notices += (Notice("ambiguous_numbers", message, name),)
    return _with_notices(_numbers(name, cells.spread(per_text, np.nan), number_format, stated), notices)


def _written_dates(name: str, cells: TextColumn, decimal_mark: str | None) -> Reading | None:
    day_first, doubtful = guess_day_first(cells.texts, decimal_mark)
    datetimes = as_datetimes(cells, day_first)
    unread = np.zeros(len(cells.texts), dtype=bool)
    unread[cells.codes[np.isnat(datetimes) & filled(cells)]] = True
    if _share_read(cells, unread) < READABLE_SHARE:
        return None
    notices = _unread_notices(name, cells, unread, "dates")
    if doubtful:
        message = (
            f"In column {quoted(name)}, {quoted(doubtful)} is ambiguous: it could start with the day or the month. "
            f"It was read {'day' if day_first else 'month'} first. If that is wrong, write the dates like 2024-01-31."
        )
        notices += (Notice("ambiguous_dates", message, name),)
    return _with_notices(_dates(datetimes, day_first), notices)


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
        "Correct those, or give the column in --categorical."
    )
    return (Notice("unreadable_values", message, name),)


def _numbers(name: str, column: np.ndarray, number_format: NumberFormat, stated: Role | None) -> Reading:
    numbers = as_numbers(column, number_format)
    if reason := _reason_against(numbers):
        return Reading(reason=reason)
    if not stated and numbers_identify_rows(name, numbers):
        return Reading(reason="identifier")
    magnitudes = np.abs(numbers)
    peak = float(np.fmax.reduce(magnitudes))
    if peak > HUGE:
        message = f"Column {quoted(name)} reaches {peak:.0e}, too large for some algorithms, so it is on a log scale."
        notice = Notice("huge_values", message, name)
        return Reading(NumberEncoding(number_format, logarithmic=True), column, notices=(notice,))
    # Were its few large values all held out, scaling by the spread of the rest would make them overflow.
    lopsided = np.count_nonzero(magnitudes >= peak / HUGE) < FEW_LEVELS
    return Reading(NumberEncoding(number_format, negligible=peak / HUGE if lopsided else 0.0), column)


def _dates(datetimes: np.ndarray, day_first: bool) -> Reading:
    if reason := _reason_against(date_part(datetimes, "days")):
        return Reading(reason=reason)
    known = datetimes[~np.isnat(datetimes)]
    parts = tuple(part for part in DATE_PARTS if part == "days" or not _reason_against(date_part(known, part)))
    return Reading(DateEncoding(day_first, parts), datetimes)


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
