"""Dates in their usual spellings, and the features made of them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from advisor.files.missing import MISSING_NUMBERS
from advisor.files.numerals import NumberFormat
from advisor.files.table import Column, TextColumn, as_numpy
from advisor.table_options import DateOrder

_ISO = r"^\d{4}-\d\d(-\d\d([T ].*)?)?$"
_DATE_LIKE = re.compile(
    r"(\d{4}-\d\d|\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d\d[-.]\d\d[-.]\d\d"
    r"|(\d\d?[-/. ]+)?[A-Za-z]{3,9}[-/. ]+(\d\d?,? )?\d{4}|\d\d?[-/ ][A-Za-z]{3}[-/ ]\d\d)([T, ]+\d\d?:\d\d.*)?"
)
# The marks between the parts of a date become spaces before these are tried.
_UNAMBIGUOUS_DAYS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%b %Y", "%B %Y")
_DAYS = {
    "dmy": ("%d %m %Y", "%d %m %y", *_UNAMBIGUOUS_DAYS),
    "mdy": ("%m %d %Y", "%m %d %y", *_UNAMBIGUOUS_DAYS),
    "ymd": ("%y %m %d", *_UNAMBIGUOUS_DAYS),
}
_THREE_NUMBERS = r"^(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.](?P<third>\d{1,4})"
_SERIAL_ZERO = np.datetime64("1899-12-30")  # of spreadsheets, for days from March 1900
SERIAL_RANGE = (366, 80_000)
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S %f", " %I:%M %p", " %I:%M:%S %p", " %H:%M:%S%z", " %H:%M:%S %z")
DATETIME = "datetime64[us]"

DATE_PARTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "days": lambda datetimes: (datetimes - np.datetime64(0, "D")) / np.timedelta64(1, "D"),
    "month": lambda datetimes: datetimes.astype("datetime64[M]").astype(np.int64) % 12 + 1,
    "weekday": lambda datetimes: (datetimes.astype("datetime64[D]").astype(np.int64) + 3) % 7,
    "hour": lambda datetimes: datetimes.astype("datetime64[h]").astype(np.int64) % 24,
}


@dataclass(frozen=True)
class DateFormat:
    order: DateOrder = "dmy"
    serial: bool = False  # numbers count days as spreadsheets do

    def read(self, column: Column) -> np.ndarray:
        """One moment per row; NaT where it has no date."""
        if isinstance(column, TextColumn):
            datetimes = parse_dates(column.texts, self.order)
            if self.serial:
                serials = self.read(NumberFormat().adapted_to(column.texts, None).parse(column.texts))
                datetimes = np.where(np.isnat(datetimes), serials, datetimes)
            return column.spread(datetimes, "NaT")
        if column.dtype.kind == "M":
            return column.astype(DATETIME, copy=False)
        readable = self.serial & (column >= SERIAL_RANGE[0]) & (column <= SERIAL_RANGE[1])
        seconds = np.where(readable, np.round(column * 86_400.0), np.nan).astype("timedelta64[s]")
        return (_SERIAL_ZERO + seconds).astype(DATETIME)


def date_part(datetimes: np.ndarray, part: str) -> np.ndarray:
    return np.where(np.isnat(datetimes), np.nan, DATE_PARTS[part](datetimes))


def looks_like_date(text: str) -> bool:
    return _DATE_LIKE.fullmatch(text) is not None


def are_dates(texts: pa.Array) -> bool:
    probe = [text for text in texts[:20].to_pylist() if text.lower() not in MISSING_NUMBERS]
    return 2 * sum(map(looks_like_date, probe)) > len(probe)


def parse_dates(texts: pa.Array, order: DateOrder) -> np.ndarray:
    """One moment per text, in UTC where it has an offset; NaT where it is no date."""
    datetimes = np.full(len(texts), "NaT", dtype=DATETIME)
    texts = pc.replace_substring(texts, " UTC", "")
    iso = as_numpy(pc.match_substring_regex(texts, _ISO))
    datetimes[iso] = _parse(texts.filter(iso), "ISO8601")
    left = np.flatnonzero(np.isnat(datetimes))
    spaced = pc.replace_substring_regex(texts.take(left), r"^(\w+)[-/., ]+(\w+)[-/., ]+(\d+)[T, ]*", r"\1 \2 \3 ")
    spaced = pc.utf8_trim_whitespace(pc.replace_substring_regex(spaced, r"^([A-Za-z]+)[-/]|(:\d\d)\.", r"\1\2 "))
    tried: set[str] = set()
    # A typed column can mix spellings, so each round takes the spelling of some text that is still unread.
    while spelling := _next_spelling(spaced[:20].to_pylist(), order, tried):
        tried.add(spelling)
        datetimes[left] = _parse(spaced, spelling)
        unread = np.isnat(datetimes[left])
        left, spaced = left[unread], spaced.filter(unread)
    return datetimes


def possible_orders(texts: pa.Array) -> tuple[DateOrder, ...]:
    """The orders that read the most of these dates, likeliest first. Empty for dates such as 2024-01-31."""
    matches = pc.extract_regex(texts, _THREE_NUMBERS).drop_null()
    if not len(matches):
        return ()
    first, second, third = (as_numpy(matches.field(place).cast(pa.int64())) for place in range(3))
    short_year = as_numpy(pc.equal(pc.binary_length(matches.field("first")), 2)) & (third <= 31)
    fits: dict[DateOrder, np.ndarray] = {
        "dmy": _is_day(first, second),
        "mdy": _is_day(second, first),
        "ymd": _is_day(third, second) & short_year,
    }
    most = max(fit.sum() for fit in fits.values())
    orders = [order for order, fit in fits.items() if fit.sum() == most]
    if "ymd" in orders and len(orders) > 1:
        # Days fill their month, and years seldom span thirty.
        n_first, n_third = len(np.unique(first)), len(np.unique(third))
        if first.max() >= 28 and n_first >= 3 * n_third and third.max() > 1:
            orders.remove("ymd")
        elif third.max() >= 28 and n_third >= 3 * n_first:
            orders.sort(key=lambda order: order != "ymd")
    return tuple(orders)


def guess_date_order(
    texts: pa.Array, usual: DateOrder | None, decimal_mark: str | None
) -> tuple[DateOrder, str | None]:
    """The order, and an example that could be read in another if nothing settles it. `usual` is the table's."""
    orders = possible_orders(texts)
    if usual is not None and (not orders or usual in orders):
        return usual, None
    if len(orders) < 2:
        return (*orders, "dmy")[0], None
    written = texts.filter(pc.match_substring_regex(texts, _THREE_NUMBERS))
    pairs = pc.extract_regex(written, _THREE_NUMBERS)
    first, second = (as_numpy(pairs.field(place).cast(pa.int64())) for place in range(2))
    if "ymd" not in orders and (first == second).all():
        return orders[0], None
    example = written[int(np.argmax(first != second))].as_py()
    american = "/" in example and decimal_mark != "," and not (first == 1).all()
    return "mdy" if american and "mdy" in orders and orders[0] != "ymd" else orders[0], example


def _is_day(day: np.ndarray, month: np.ndarray) -> np.ndarray:
    return (day >= 1) & (day <= 31) & (month >= 1) & (month <= 12)


def _next_spelling(texts: list[str], order: DateOrder, tried: set[str]) -> str | None:
    for text in texts:
        for spelling in (day + clock for clock in _CLOCKS if bool(clock) == (":" in text) for day in _DAYS[order]):
            if spelling not in tried and _fits(text, spelling):
                return spelling
    return None


def _fits(text: str, spelling: str) -> bool:
    try:
        datetime.strptime(text, spelling)
    except ValueError:
        return False
    return True


def _parse(texts: pa.Array, spelling: str) -> np.ndarray:
    datetimes = pd.to_datetime(as_numpy(texts), format=spelling, errors="coerce", utc=True, cache=False)
    return datetimes.tz_localize(None).to_numpy(dtype=DATETIME)
