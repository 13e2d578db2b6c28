"""Lengths of time as people type them."""

import math
import re

from pytimeparse.timeparse import timeparse

from advisor.errors import InputError

MAX_LENGTH = 100
_BETWEEN_PARTS = re.compile(r"(?<=[a-z]),? ?(?:and )?(?=[\d.])")


def parse_seconds(duration: str | float | None, option: str = "budget") -> float | None:
    """Seconds from a number, or from text such as 90, 45s, 1h30m, 10 minutes or 1.5 hours."""
    if duration is None:
        return None
    text = " ".join(str(duration).lower().split())
    try:
        seconds = float(text)
    except ValueError:
        seconds = _seconds_with_units(text)
    if not 0 < seconds < math.inf:
        message = f"The {option} must be a time above zero, such as 45s, 10 minutes or 1.5h, not {text[:MAX_LENGTH]!r}."
        raise InputError("bad_option", message)
    return seconds


def _seconds_with_units(text: str) -> float:
    """NaN where it is no length of time. That includes 1:30, which could be hours or minutes."""
    if len(text) > MAX_LENGTH or text.count(":") == 1 or "-" in text:
        return math.nan
    # Part by part, since the library takes the units in falling order only.
    parts = [timeparse(part) for part in _BETWEEN_PARTS.split(text)]
    return math.nan if None in parts else math.fsum(filter(None, parts))
