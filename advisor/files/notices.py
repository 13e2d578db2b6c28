"""Warnings for the user, kept few: one per kind, however many columns it concerns."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from advisor.text import listed_names


@dataclass(frozen=True)
class Notice:
    """A warning for the user. `code` is stable, for programs."""

    code: str
    message: str
    column: str | None = None


def one_per_code(notices: Iterable[Notice]) -> tuple[Notice, ...]:
    by_code: dict[str, list[Notice]] = defaultdict(list)
    for notice in notices:
        by_code[notice.code].append(notice)
    merged = []
    for first, *others in by_code.values():
        names = listed_names(other.column for other in others if other.column)
        merged.append(replace(first, message=f"{first.message} The same holds for {names}.") if names else first)
    return tuple(merged)
