"""Keeps warnings few: one per kind, however many columns it concerns."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from advisor.tables.dataset import Notice

MAX_LISTED = 8
MAX_QUOTED_LENGTH = 60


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


def one_per_code(notices: Iterable[Notice]) -> tuple[Notice, ...]:
    by_code: dict[str, list[Notice]] = defaultdict(list)
    for notice in notices:
        by_code[notice.code].append(notice)
    merged = []
    for first, *others in by_code.values():
        names = listed_names(other.column for other in others if other.column)
        merged.append(replace(first, message=f"{first.message} The same holds for {names}.") if names else first)
    return tuple(merged)
