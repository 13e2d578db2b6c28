"""Users' text on a terminal."""

import re

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Control characters spelled out, so that a column's name can't move the cursor or forge a line."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
