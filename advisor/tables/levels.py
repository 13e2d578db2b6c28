"""Which spellings are one level of a category, or one class."""

import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from advisor.files.numerals import is_plain_number
from advisor.files.table import TextColumn, number_text

MAX_EXACT_DIGITS = 15  # a float can't tell longer codes apart
USUAL_SPELLING_SHARE = 0.75
_SAME_FLAG = {"true": "1", "false": "0", "1": "true", "0": "false"}  # one gap or export turns either into the other


@dataclass(frozen=True)
class Levels:
    names: tuple[str, ...]  # each level's commonest spelling; a level's code is its place here
    by_spelling: dict[str, int]
    by_meaning: dict[str, int]

    def code(self, text: str) -> int:
        """An unseen level gets the first unused code."""
        spelling = _spelling(text)
        if spelling in self.by_spelling:
            return self.by_spelling[spelling]
        meaning = _meaning(spelling)
        if meaning not in self.by_meaning and self.by_meaning.keys() <= _SAME_FLAG.keys():
            meaning = _SAME_FLAG.get(meaning, meaning)
        return self.by_meaning.get(meaning, len(self.names))

    def codes(self, cells: TextColumn) -> np.ndarray:
        """One code per row, or -1 for an empty cell."""
        return cells.spread(np.array([self.code(text) for text in cells.texts.to_pylist()], dtype=np.int64), -1)


def find_levels(cells: TextColumn, *, merge_letters: bool = False) -> Levels:
    """Merge spellings that differ in case, number form or a last period. `merge_letters` also merges Y and y."""
    by_meaning: dict[str, Counter[str]] = defaultdict(Counter)
    for text, count in zip(cells.texts.to_pylist(), cells.counts().tolist(), strict=True):
        spelling = _spelling(text)
        by_meaning[_meaning(spelling)][spelling] += count
    levels: list[Counter[str]] = []
    for meaning, spellings in by_meaning.items():
        if len(spellings) > 1 and _case_matters(meaning, spellings, merge_letters):
            levels.extend(Counter({spelling: count}) for spelling, count in spellings.items())
        else:
            levels.append(spellings)
    named = {max(sorted(level), key=level.__getitem__): level for level in levels}
    # Where no spelling prevails, the order must not hang on which one happened to win.
    settled = all(level[name] >= USUAL_SPELLING_SHARE * level.total() for name, level in named.items())
    names = sorted(named) if settled else sorted(named, key=lambda name: (name.casefold(), name))
    return Levels(
        names=tuple(names),
        by_spelling={spelling: code for code, name in enumerate(names) for spelling in named[name]},
        by_meaning={_meaning(name): code for code, name in enumerate(names)},
    )


def _spelling(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _meaning(spelling: str) -> str:
    if len(spelling) <= MAX_EXACT_DIGITS and "e" not in spelling.lower() and is_plain_number(spelling):
        whole, _, fraction = spelling.partition(".")
        # "1.0" is "1", but section "1.10" is not section "1.1".
        return spelling if fraction.strip("0") or not whole.strip("+-") else number_text(int(whole))
    return " ".join(unicodedata.normalize("NFKC", spelling).casefold().split()).removesuffix(".")


def _case_matters(meaning: str, spellings: Counter[str], merge_letters: bool) -> bool:
    if meaning.isalpha() and len(set(meaning)) == 1:  # codes such as the genotypes AA, Aa and aa
        return len(meaning) > 1 or not merge_letters
    # A slip of the shift key is rare. "hAd" as often as "had" is a notation.
    commonest = max(spellings.values())
    return any(
        spelling[0].islower() and not spelling.islower() and not spelling[1:].isupper() and 2 * count > commonest
        for spelling, count in spellings.items()
    )
