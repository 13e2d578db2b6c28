"""Dates in their usual spellings, and the features made of them."""

import re
from collections.abc import Callable
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from advisor.files.table import as_numpy

_ISO = r"^\d{4}-\d\d(-\d\d([T ].*)?)?$"
_DATE_LIKE = re.compile(
    r"(\d{4}-\d\d|\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d\d[-.]\d\d[-.]\d\d"
    r"|(\d\d?[-/. ]+)?[A-Za-z]{3,9}[-/. ]+(\d\d?,? )?\d{4}|\d\d?[-/ ][A-Za-z]{3}[-/ ]\d\d)([T, ]+\d\d?:\d\d.*)?"
)
# The marks between the parts of a date become spaces before these are tried.
_UNAMBIGUOUS_DAYS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%b %Y", "%B %Y")
_DAYS = {True: ("%d %m %Y", "%d %m %y", *_UNAMBIGUOUS_DAYS), False: ("%m %d %Y", "%m %d %y", *_UNAMBIGUOUS_DAYS)}
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S %f", " %I:%M %p", " %I:%M:%S %p", " %H:%M:%S%z", " %H:%M:%S %z")
DATETIME = "datetime64[us]"

DATE_PARTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "days": lambda datetimes: (datetimes - np.datetime64(0, "D")) / np.timedelta64(1, "D"),
    "month": lambda datetimes: datetimes.astype("datetime64[M]").astype(np.int64) % 12 + 1,
    "weekday": lambda datetimes: (datetimes.astype("datetime64[D]").astype(np.int64) + 3) % 7,
    "hour": lambda datetimes: datetimes.astype("datetime64[h]").astype(np.int64) % 24,
}


def date_part(datetimes: np.ndarray, part: str) -> np.ndarray:
    return np.where(np.isnat(datetimes), np.nan, DATE_PARTS[part](datetimes))


def looks_like_date(text: str) -> bool:
    return _DATE_LIKE.fullmatch(text) is not None


def parse_dates(texts: pa.Array, day_first: bool) -> np.ndarray:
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
    while spelling := _next_spelling(spaced[:20].to_pylist(), day_first, tried):
        tried.add(spelling)
        datetimes[left] = _parse(spaced, spelling)
        unread = np.isnat(datetimes[left])
        left, spaced = left[unread], spaced.filter(unread)
    return datetimes


def guess_day_first(texts: pa.Array, decimal_mark: str | None) -> tuple[bool, str | None]:
    """Whether the day comes before the month, and an example that could be either if nothing settles it."""
    pairs = pc.extract_regex(texts, r"^(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.]")
    candidates, pairs = texts.filter(pairs.is_valid()), pairs.drop_null()
    first, second = (as_numpy(pairs.field(name).cast(pa.int64())) for name in ("first", "second"))
    votes = int((first > 12).sum() - (second > 12).sum())
    if votes or (first == second).all():
        return votes >= 0, None
    example = candidates[int(np.argmax(first != second))].as_py()
    return "/" not in example or decimal_mark == "," or bool((first == 1).all()), example


def _next_spelling(texts: list[str], day_first: bool, tried: set[str]) -> str | None:
    for text in texts:
        for spelling in (day + clock for clock in _CLOCKS if bool(clock) == (":" in text) for day in _DAYS[day_first]):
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
