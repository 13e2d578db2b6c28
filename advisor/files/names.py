"""Column names: making them distinct, and finding the one that the user means."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from advisor.errors import InputError
from advisor.files.notices import Notice
from advisor.text import listed_names, quoted

NAMELESS = "Unnamed: "  # as pandas writes it, so that a frame read by pandas has the same names


def numbered_names(count: int) -> list[str]:
    return [f"column_{number}" for number in range(1, count + 1)]


def distinct_names(written: Iterable[object]) -> tuple[list[str], tuple[Notice, ...]]:
    stems = [_tidy(str(name)) or f"{NAMELESS}{index}" for index, name in enumerate(written)]
    taken = set(stems)
    repeats: Counter[str] = Counter()
    names = []
    for stem in stems:
        name = stem
        while repeats[stem] and name in taken:
            name = f"{stem}.{repeats[stem]}"
            repeats[stem] += name in taken
        repeats[stem] += 1
        taken.add(name)
        names.append(name)
    notices = (
        Notice("repeated_names", f"Several columns are named {quoted(stem)}; a later one is now {quoted(name)}.", name)
        for stem, name in zip(stems, names, strict=True)
        if name != stem
    )
    return names, tuple(notices)


def name_words(name: str) -> list[str]:
    """The words of a name in snake, camel or plain case."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


class NameFinder:
    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._exact = set(names)
        self._loose: dict[str, list[str]] = {}
        for name in names:
            self._loose.setdefault(_loose(name), []).append(name)

    def matches(self, wanted: str) -> list[str]:
        return [wanted] if wanted in self._exact else self._loose.get(_loose(wanted), [])

    def find(self, wanted: str, purpose: str) -> str:
        matches = self.matches(str(wanted))
        if len(matches) == 1:
            return matches[0]
        name = quoted(str(wanted))
        if matches:
            raise InputError(
                "ambiguous_column", f"{name} ({purpose}) matches {listed_names(matches)}. Give the exact name."
            )
        close = difflib.get_close_matches(_loose(str(wanted)), self._loose, n=1)
        hint = f"Did you mean {quoted(self._loose[close[0]][0])}? " if close else ""
        raise InputError(
            "unknown_column", f"There is no column {name} ({purpose}). {hint}Columns: {listed_names(self._names)}."
        )


def _tidy(name: str) -> str:
    return unicodedata.normalize("NFC", name).replace("\ufeff", "").strip()


def _loose(name: str) -> str:
    return " ".join(_tidy(name).casefold().replace("_", " ").split())
