"""Names, lists, counts, times and settings as they are written in messages and reports."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

MAX_LISTED = 8
MAX_QUOTED_LENGTH = 60
_UNITS = (("s", 1, 90), ("min", 60, 90), ("h", 3600, 48), ("days", 86400, float("inf")))
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

Interface = Literal["python", "cli", "http"]
_interface: ContextVar[Interface] = ContextVar("interface", default="python")
_PYTHON_NAMES = {"weight": "sample_weight", "seed": "random_state", "algorithm": "algorithms", "jobs": "n_jobs"}


@contextmanager
def addressing(interface: Interface) -> Iterator[None]:
    """Messages that are written meanwhile, in this thread or task, name this interface's controls."""
    token = _interface.set(interface)
    try:
        yield
    finally:
        _interface.reset(token)


def option(name: str, value: str | None = None) -> str:
    """An option, by its HTTP name, as the user would give it: --date-order dmy, date_order="dmy" or date_order=dmy."""
    match _interface.get():
        case "cli":
            return f"--{name.replace('_', '-')} {value or ''}".rstrip()
        case "http":
            return f"{name}={value}" if value else f"the {name} field"
        case "python":
            return f"{_PYTHON_NAMES.get(name, name)}=" + (f'"{value}"' if value else "")


def printable(text: str) -> str:
    """Control characters spelled out, so that a column's name can't move the cursor or forge a line."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def quoted(text: str) -> str:
    """A user's text for a message: short, and with control characters escaped."""
    return repr(text if len(text) <= MAX_QUOTED_LENGTH else text[:MAX_QUOTED_LENGTH] + "...")


def listed(items: Sequence[str]) -> str:
    rest = len(items) - MAX_LISTED
    return ", ".join(items[:MAX_LISTED]) + (f" and {rest:,} more" if rest > 0 else "")


def listed_names(names: Iterable[str]) -> str:
    return listed([quoted(name) for name in names])


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float) -> str:
    unit, size = next((unit, size) for unit, size, limit in _UNITS if seconds / size < limit)
    amount = seconds / size
    if amount < 0.095:
        return f"{max(amount, 0.01):.2f} {unit}"
    return f"{amount:.1f} {unit}" if amount < 9.5 else f"{amount:,.0f} {unit}"


def listing(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def arguments(params: Mapping[str, object]) -> list[str]:
    return [f"{name}={value!r}" for name, value in params.items()]
