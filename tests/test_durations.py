import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from advisor.durations import parse_seconds
from advisor.errors import InputError

UNITS = {
    1: ["s", "sec", "secs", "second", "Seconds"],
    60: ["m", "min", "mins", "minute", "minutes"],
    3600: ["h", "H", "hr", "hrs", "hour", "hours"],
    86400: ["d", "day", "days"],
}
SPELLINGS = [(seconds, unit) for seconds, units in UNITS.items() for unit in units]


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("90", 90), (2, 2), ("1e3", 1000), (" 1H 30min", 5400), (".5s", 0.5), ("1.h", 3600), ("1:30:00", 5400)],
)
def test_durations(text, seconds):
    assert parse_seconds(text) == seconds


@settings(derandomize=True, database=None, deadline=None)
@given(
    parts=st.lists(st.tuples(st.integers(1, 400), st.sampled_from(SPELLINGS)), min_size=1, max_size=4),
    space=st.sampled_from(["", " ", "\u00a0"]),
    joint=st.sampled_from(["", " ", ", ", " and "]),
)
def test_parts_add_up_in_any_order_and_spelling(parts, space, joint):
    text = joint.join(f"{quarters / 4:g}{space}{unit}" for quarters, (_, unit) in parts)
    assert parse_seconds(text) == sum(quarters / 4 * seconds for quarters, (seconds, _) in parts)


@pytest.mark.parametrize(
    "text",
    ["", "0", "-1m", "-1m 2h", "nan", "inf", "soon", "10ms", "1 month", "1,5 hours", "1 5m", "1:30", "1h30", "1s" * 99],
)
def test_a_bad_or_ambiguous_duration_is_refused(text):
    with pytest.raises(InputError, match="such as 45s"):
        parse_seconds(text)
