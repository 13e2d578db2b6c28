"""Tells a target of amounts from one of classes that are numbered."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from advisor.files.limits import MAX_CLASSES
from advisor.files.missing import MISSING_NUMBERS, without_missing
from advisor.files.names import name_words
from advisor.files.numerals import looks_like_number
from advisor.files.table import Column, TextColumn
from advisor.tables.classes import FEW_CLASSES, MAX_RARE_SHARE, rare_share
from advisor.tables.dataset import MIN_CLASS_ROWS, TaskName

MIN_SCALE_STEPS = 4  # fewer numbers are class codes, unless the column's name says otherwise
MAX_UNEVEN_CLASSES = 50
_CLASS_WORDS = {"class", "category", "code", "type", "id", "species", "cluster", "segment", "zip", "postcode"}
_AMOUNT_WORDS = {"rating", "stars", "score", "count", "num", "n", "quantity", "qty", "amount", "price"}


@dataclass(frozen=True)
class TaskGuess:
    task: TaskName
    n_values: int = 0
    doubtful: bool = False  # the other reading is sensible too


def guess_task(name: str, column: Column, numbers: np.ndarray | None) -> TaskGuess:
    """`numbers` is the column read as numbers, if it can be."""
    if numbers is None or np.isnan(numbers).all():
        return TaskGuess("classification")
    values, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    words = set(name_words(name))
    n_values, n_classes = len(values), np.count_nonzero(counts >= MIN_CLASS_ROWS)
    if rare_share(counts) > 0.5 or (n_classes < 2 and n_values > MIN_SCALE_STEPS):
        return TaskGuess("regression", n_values)
    typed_as_codes = _typed_as_codes(column)
    if n_values <= FEW_CLASSES:
        is_scale = n_values >= MIN_SCALE_STEPS or (n_values > 2 and bool(words & _AMOUNT_WORDS))
        return TaskGuess("classification", n_values, is_scale and not (typed_as_codes or words & _CLASS_WORDS))
    if (values != np.floor(values)).any() or n_values > MAX_CLASSES or rare_share(counts) > MAX_RARE_SHARE:
        return TaskGuess("regression", n_values)
    if typed_as_codes or (not words & _AMOUNT_WORDS and (words & _CLASS_WORDS or _spread_like_codes(values, counts))):
        return TaskGuess("classification", n_values, doubtful=True)
    uneven = 10 * counts.min() < counts.max() or counts.min() < MIN_CLASS_ROWS
    if uneven and n_values > MAX_UNEVEN_CLASSES:
        return TaskGuess("regression", n_values)
    if _has_worded_class(column):
        return TaskGuess("classification", n_values, doubtful=True)
    return TaskGuess("regression", n_values, doubtful=True)


def _typed_as_codes(column: Column) -> bool:
    """Bare digits that the table's owner keeps as text, or that have leading zeros."""
    if not isinstance(column, TextColumn) or not pc.all(pc.match_substring_regex(column.texts, r"^-?\d+$")).as_py():
        return False
    return bool(column.declared) or pc.any(pc.match_substring_regex(column.texts, r"^0\d")).as_py()


def _has_worded_class(column: Column) -> bool:
    if not isinstance(column, TextColumn):
        return False
    common = without_missing(column, MISSING_NUMBERS)
    return not all(map(looks_like_number, common.texts.filter(common.counts() >= MIN_CLASS_ROWS).to_pylist()))


def _spread_like_codes(values: np.ndarray, counts: np.ndarray) -> bool:
    """Amounts thin out gradually. Numbered classes are of like size, or of sizes unrelated to their neighbours'."""
    even = counts.min() >= MIN_CLASS_ROWS and counts.max() <= 3 * counts.min()
    span = values[-1] - values[0] + 1
    if values[0] not in (0, 1) or span > 1.1 * len(values):  # not numbered from the start, as codes mostly are
        return bool(even and (span > 3 * len(values) or counts.max() - counts.min() <= 1))
    beyond_chance = np.abs(np.diff(np.sqrt(counts))) > 1
    jumps = beyond_chance & (np.abs(np.diff(np.log(counts))) > np.log(1.5))
    return bool(even or jumps.mean() > 0.5)
