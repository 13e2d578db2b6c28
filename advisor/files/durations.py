"""Durations and times of day, read as seconds."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from advisor.files.table import as_numpy

# These patterns serve both Python's re and Arrow's RE2.
_CLOCK = (
    r"(?i)^(?:(?P<days>-?\d+) days?,? \+?)?(?P<minus>-)?(?P<hours>\d+):(?P<minutes>[0-5]\d(?:\.\d+)?)"
    r"(?::(?P<seconds>[0-5]\d(?:\.\d+)?))?(?: ?(?P<half>[ap])\.?m\.?)?$"
)
_SPELLED = (
    r"(?i)^(?P<minus>-)?P?(?:(?P<days>\d+) ?d(?:ays?)?,? ?)?T?(?:(?P<hours>\d+) ?h(?:ours?|rs?)?,? ?)?"
    r"(?:(?P<minutes>\d+) ?m(?:in(?:ute)?s?)?,? ?)?(?:(?P<seconds>\d+(?:\.\d+)?) ?s(?:ec(?:ond)?s?)?)?$"
)
_OTHER_SPACES = "[\u00a0\u202f]"  # browsers write one of them before AM and PM
_SECONDS_IN = {"days": 86_400, "hours": 3_600, "minutes": 60, "seconds": 1}


@dataclass(frozen=True)
class DurationFormat:
    short_is_minutes: bool = False  # 45:10 is minutes and seconds, not hours and minutes

    def parse(self, texts: pa.Array) -> np.ndarray:
        """Seconds, since midnight for a time of day; NaN where the text is neither."""
        texts = pc.replace_substring_regex(texts, _OTHER_SPACES, " ")
        clock = pc.extract_regex(texts, _CLOCK)
        parts = _parts(clock)
        half = pc.ascii_lower(clock.field("half"))
        twelve_hours, afternoon = (as_numpy(pc.is_in(half, pa.array(list(marks)))) for marks in ("ap", "p"))
        parts["hours"] = np.where(twelve_hours, parts["hours"] % 12 + 12 * afternoon, parts["hours"])
        seconds = _total(clock, parts)
        if self.short_is_minutes:
            seconds = np.where(_written(clock, "seconds"), seconds, seconds / 60)
        unread = np.isnan(seconds) & as_numpy(pc.match_substring_regex(texts, r"\d"))
        spelled = pc.extract_regex(texts.filter(unread), _SPELLED)
        seconds[unread] = _total(spelled, _parts(spelled))
        return seconds


def guess_duration_format(texts: pa.Array) -> DurationFormat | None:
    probe = [re.sub(_OTHER_SPACES, " ", text) for text in texts[:20].to_pylist()]
    spelled = [match for text in probe if (match := re.match(_SPELLED, text))]
    # With one unit, "5m" may be metres and "3D" a code.
    has_units = any(match[0].startswith("PT") or sum(map(bool, match.groups()[1:])) > 1 for match in spelled)
    n_clocks = sum(re.match(_CLOCK, text) is not None for text in probe)
    if not (n_clocks or has_units) or 2 * (n_clocks + len(spelled)) <= len(probe):
        return None
    clock = pc.extract_regex(texts, _CLOCK).drop_null()
    long = _written(clock, "seconds")
    return DurationFormat(short_is_minutes=bool(long.any() and (_parts(clock)["hours"][~long] > 24).any()))


def _written(matches: pa.StructArray, part: str) -> np.ndarray:
    return as_numpy(pc.not_equal(matches.field(part), "").fill_null(False))


def _parts(matches: pa.StructArray) -> dict[str, np.ndarray]:
    digits = {part: pc.if_else(_written(matches, part), matches.field(part), "0") for part in _SECONDS_IN}
    return {part: as_numpy(texts.cast(pa.float64())) for part, texts in digits.items()}


def _total(matches: pa.StructArray, parts: dict[str, np.ndarray]) -> np.ndarray:
    seconds = sum(parts[part] * size for part, size in _SECONDS_IN.items())
    return np.where(as_numpy(matches.is_valid()), np.where(_written(matches, "minus"), -seconds, seconds), np.nan)
