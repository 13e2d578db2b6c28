"""Decides what one column is: numbers, a category, dates, or nothing to learn from."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc

from advisor.errors import InputError
from advisor.tables.dataset import Notice, Role
from advisor.tables.dates import DATE_PARTS, date_part, guess_day_first, looks_like_date
from advisor.tables.encoding import (
    HUGE,
    CategoryEncoding,
    DateEncoding,
    Encoding,
    NumberEncoding,
    as_categories,
    as_moments,
    as_numbers,
)
from advisor.tables.gaps import NUMBER_GAPS, without_gaps
from advisor.tables.identifiers import counts_rows, numbers_identify_rows, reason_against_text
from advisor.tables.levels import find_levels
from advisor.tables.notices import counted, quoted
from advisor.tables.numerals import NumberFormat, guess_number_format
from advisor.tables.table import Column, Words, filled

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
    if not isinstance(column, Words):
        if column.dtype.kind == "M" and not stated:
            return _dates(column, day_first=True)
        return _numbers(name, column, NumberFormat(decimal_mark or "."), stated)
    if (stated or column.declared != "category") and (reading := _parsed(name, column, decimal_mark, stated)):
        return reading
    if stated:
        raise InputError(
            "not_numeric", f"Column {quoted(name)} is given as numeric but holds no numbers. Leave it out of --numeric."
        )
    words = as_categories(column)
    if reason := reason_against_text(words):
        return Reading(reason=reason)
    reading = _category(words)
    if column.declared == "text" and len(words.texts) > FEW_LEVELS and _all_match(words, r"^-?[1-9]\d*$|^0$"):
        message = (
            f"Column {quoted(name)} holds digits stored as text, so it is a category. If not, give it in --numeric."
        )
        return replace(reading, notices=(Notice("digits_as_category", message, name),))
    return reading


def _parsed(name: str, column: Words, decimal_mark: str | None, stated: Role | None) -> Reading | None:
    words = without_gaps(column, NUMBER_GAPS)
    probe = words.texts[:20].to_pylist()
    if not stated and 2 * sum(map(looks_like_date, probe)) > len(probe):
        few_months = len(words.texts) <= FEW_LEVELS and _all_match(words, r"^[A-Za-z]+.\d{4}$")
        return None if words.declared and few_months else _written_dates(name, words, decimal_mark)
    if not any(re.search(r"\d", text) for text in probe):
        return None
    if not stated and _holds_codes(words, spells_gaps=words is not column):
        return None
    return _written_numbers(name, words, decimal_mark, stated)


def _holds_codes(words: Words, spells_gaps: bool) -> bool:
    if words.declared == "text":
        # Its owner chose text, unless a spelled-out gap or a sign forced the choice.
        few = len(words.texts) <= FEW_LEVELS
        if (few or not spells_gaps) and _all_match(words, r"^-?[\d.]+$" if few else r"^-?\d+$"):
            return True
    zero_padded = pc.any(pc.match_substring_regex(words.texts[:1000], r"^0\d\d+$")).as_py()
    return zero_padded and _all_match(words, r"^\d+$")


def _all_match(words: Words, pattern: str) -> bool:
    return pc.all(pc.match_substring_regex(words.texts, pattern)).as_py()


def _written_numbers(name: str, words: Words, decimal_mark: str | None, stated: Role | None) -> Reading | None:
    guess = guess_number_format(words.texts, decimal_mark)
    if guess is None:
        return None
    number_format, doubtful = guess
    per_text = number_format.parse(words.texts)
    unread = np.isnan(per_text)
    share, n_distinct = _share_read(words, unread), int((~unread).sum())
    # A few numbers among words are levels, like sizes 8, 10 and XL. Many are measurements with notes.
    is_numeric = share == 1 or (share >= READABLE_SHARE and n_distinct > 10) or (share >= 0.5 and n_distinct > 30)
    if not (is_numeric or (stated and n_distinct)):
        return None
    notices = _unread_notices(name, words, unread, "numbers")
    if doubtful:
        message = (
            f"In column {quoted(name)}, {quoted(doubtful)} could hold a thousands mark or a decimal mark. "
            f"It was read as {float(doubtful.replace(',', '')):g}. If that is wrong, save it without thousands marks "
            "and with a decimal point."
        )
        notices += (Notice("ambiguous_numbers", message, name),)
    return _with_notices(_numbers(name, words.spread(per_text, np.nan), number_format, stated), notices)


def _written_dates(name: str, words: Words, decimal_mark: str | None) -> Reading | None:
    day_first, doubtful = guess_day_first(words.texts, decimal_mark)
    moments = as_moments(words, day_first)
    unread = np.zeros(len(words.texts), dtype=bool)
    unread[words.codes[np.isnat(moments) & filled(words)]] = True
    if _share_read(words, unread) < READABLE_SHARE:
        return None
    notices = _unread_notices(name, words, unread, "dates")
    if doubtful:
        message = (
            f"In column {quoted(name)}, {quoted(doubtful)} is ambiguous: it could start with the day or the month. "
            f"It was read {'day' if day_first else 'month'} first. If that is wrong, write the dates like 2024-01-31."
        )
        notices += (Notice("ambiguous_dates", message, name),)
    return _with_notices(_dates(moments, day_first), notices)


def _with_notices(reading: Reading, notices: tuple[Notice, ...]) -> Reading:
    return replace(reading, notices=reading.notices + notices) if reading.encoding else reading


def _share_read(words: Words, unread: np.ndarray) -> float:
    counts = words.counts()
    return counts[~unread].sum() / counts.sum()


def _unread_notices(name: str, words: Words, unread: np.ndarray, kind: str) -> tuple[Notice, ...]:
    if not unread.any():
        return ()
    cells, example = counted(int(words.counts()[unread].sum()), "cell"), words.texts[int(unread.argmax())].as_py()
    message = (
        f"Column {quoted(name)} holds {kind}, except for {cells} such as {quoted(example)}, taken as missing. "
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


def _dates(moments: np.ndarray, day_first: bool) -> Reading:
    if reason := _reason_against(date_part(moments, "days")):
        return Reading(reason=reason)
    known = moments[~np.isnat(moments)]
    parts = tuple(part for part in DATE_PARTS if part == "days" or not _reason_against(date_part(known, part)))
    return Reading(DateEncoding(day_first, parts), moments)


def _category(words: Words) -> Reading:
    levels = find_levels(words)
    if not levels.names:
        return Reading(reason="empty")
    if len(levels.names) == 1 and filled(words).all():
        return Reading(reason="constant")
    return Reading(CategoryEncoding(levels), words)


def _reason_against(numbers: np.ndarray) -> str:
    """One value with gaps is kept: whether it is there may say something."""
    if np.isnan(numbers[0]):
        return "empty" if np.isnan(numbers).all() else ""
    return "constant" if (numbers == numbers[0]).all() else ""
