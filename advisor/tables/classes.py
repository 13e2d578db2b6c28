"""Turns the target column into classes."""

import re
from dataclasses import replace
from numbers import Real

import numpy as np
import pyarrow as pa

from advisor.errors import InputError
from advisor.files.limits import MAX_CLASSES
from advisor.files.missing import MISSING_LABELS, MISSING_NUMBERS, without_missing
from advisor.files.notices import Notice
from advisor.files.numerals import is_plain_number, looks_like_number
from advisor.files.table import Column, TextColumn, as_text, number_text
from advisor.tables.dataset import MIN_CLASS_ROWS
from advisor.tables.labels import Labels, check_rows, dropped_notices, usable_rows
from advisor.tables.levels import Levels, find_levels
from advisor.text import listed, option, quoted

FEW_CLASSES = 20
MAX_RARE_SHARE = 0.25
MAX_SPELLINGS = 50 * MAX_CLASSES
_TRUTH_VALUES = {"true": True, "false": False}
_ANSWERS = {"yes", "no", "y", "n", "t", "f", *_TRUTH_VALUES}


def find_classes(name: str, column: Column, dated: np.ndarray | None, stated: bool) -> Labels:
    """`dated` flags the rows that have a time, if one is needed. `stated` is the user's word that these are classes."""
    written = as_text(column)
    if len(written.texts) > MAX_SPELLINGS:
        raise _not_classes(name, len(written.texts), _are_numbers(written.texts[:100].to_pylist()))
    cells = _labels_only(written)
    levels = find_levels(cells, merge_letters=True)
    codes = levels.codes(cells)
    usable, dropped = usable_rows(name, codes >= 0, dated)
    codes[~usable] = -1
    counts = np.bincount(codes + 1, minlength=len(levels.names) + 1)[1:]
    if not stated:
        _check_not_continuous(name, levels, counts, declared=bool(cells.declared))
    kept = np.flatnonzero(counts >= MIN_CLASS_ROWS)
    rare = [quoted(levels.names[code]) for code in np.flatnonzero((counts > 0) & (counts < MIN_CLASS_ROWS))]
    dropped[f"in classes of under {MIN_CLASS_ROWS} rows ({listed(rare)})"] = int(counts.sum() - counts[kept].sum())
    _check_classes(name, [levels.names[code] for code in kept], rare)
    check_rows(name, int(counts[kept].sum()), len(codes))
    values = _original_values(cells, levels, kept)
    if len(kept) == 2 and all(isinstance(value, Real) for value in values) and values[0] > values[1]:  # type: ignore[operator]
        kept, values = kept[::-1], values[::-1]  # 5 before 10, as libraries number them: scale_pos_weight depends on it
    label_of_code = np.full(len(counts) + 1, -1)  # the last entry serves the code -1
    label_of_code[kept] = np.arange(len(kept))
    labels = label_of_code[codes]
    usable = labels >= 0
    names = tuple(levels.names[code] for code in kept)
    return Labels(
        task="classification",
        usable=usable,
        values=labels[usable],
        class_names=names,
        class_values=values,
        notices=(*dropped_notices(name, dropped), *_class_notices(name, names, levels)),
    )


def _are_numbers(texts: list[str] | tuple[str, ...]) -> bool:
    return all(map(looks_like_number, texts))


def _labels_only(cells: TextColumn) -> TextColumn:
    """Among numbers or yes and no, "NA" is a gap. Among other words it can be a class."""
    firm = without_missing(cells, MISSING_NUMBERS)
    texts = firm.texts.to_pylist()
    if len(texts) > 1 and all(map(is_plain_number, texts)):
        if firm.declared:
            return firm
        # As a CSV's numbers are read, whether or not some other cell made the column text.
        plain = [text if text.isdigit() else number_text(float(text)) for text in texts]
        return replace(firm, texts=pa.array(plain))
    answers = {text.casefold() for text in texts}
    return firm if len(answers) > 1 and answers <= _ANSWERS else without_missing(cells, MISSING_LABELS)


def _original_values(cells: TextColumn, levels: Levels, kept: np.ndarray) -> tuple[object, ...]:
    if cells.originals is None:
        return _as_read_by_pandas([levels.names[code] for code in kept])
    codes = [levels.code(text) for text in cells.texts.to_pylist()]
    originals = cells.originals.tolist()
    commonest = {codes[index]: originals[index] for index in np.argsort(cells.counts(), kind="stable")}
    return tuple(commonest[code] for code in kept)


def _as_read_by_pandas(names: list[str]) -> tuple[object, ...]:
    if all(name.lstrip("+-").isdigit() and is_plain_number(name) for name in names):
        return tuple(map(int, names))
    if all(map(is_plain_number, names)):
        return tuple(map(float, names))
    if all(name.lower() in _TRUTH_VALUES for name in names):
        return tuple(_TRUTH_VALUES[name.lower()] for name in names)
    return tuple(names)


def rare_share(counts: np.ndarray) -> float:
    """The share of rows whose value is too rare to be a class."""
    return counts[counts < MIN_CLASS_ROWS].sum() / counts.sum()


def _check_not_continuous(name: str, levels: Levels, counts: np.ndarray, declared: bool) -> None:
    names = levels.names
    numeric = 2 * sum(map(looks_like_number, names)) > len(names)
    if rare_share(counts) > 0.5:
        raise _not_classes(name, len(names), numeric)
    if numeric and len(names) > FEW_CLASSES:
        fractions = any(re.search(r"[.,]\d*[1-9]", text) for text in names)
        if fractions or (not declared and (rare_share(counts) > MAX_RARE_SHARE or len(names) > MAX_CLASSES)):
            raise _not_classes(name, len(names), numeric)


def _not_classes(name: str, n_distinct: int, numeric: bool) -> InputError:
    if numeric:
        return InputError(
            "continuous_target",
            f"The target {quoted(name)} looks continuous ({n_distinct:,} different numbers). To predict amounts, give "
            f"{option('task', 'regression')}. If the numbers do name classes, "
            f"also give the column in {option('categorical')}.",
        )
    return InputError(
        "target_not_classes",
        f"The target {quoted(name)} has {n_distinct:,} different values, too many for its rows to be classes. "
        f"Give the column that holds the classes with {option('target')}.",
    )


def _check_classes(name: str, kept: list[str], rare: list[str]) -> None:
    if len(kept) > MAX_CLASSES:
        raise InputError(
            "too_large_classes",
            f"The target {quoted(name)} has {len(kept):,} classes and the limit is {MAX_CLASSES}. Merge the rare ones.",
        )
    if len(kept) < 2:
        found = f"only one class, {quoted(kept[0])}" if kept else "no class"
        others = f", once those of under {MIN_CLASS_ROWS} rows are dropped ({listed(rare)})" if rare else ""
        raise InputError(
            "one_class",
            f"The target {quoted(name)} has {found}{others}. At least two classes are needed: "
            f"add rows of another class, or choose another with {option('target')}.",
        )


def _class_notices(name: str, names: tuple[str, ...], levels: Levels) -> list[Notice]:
    notices = []
    merged = [
        f"{quoted(spelling)} as {quoted(levels.names[code])}"
        for spelling, code in levels.by_spelling.items()
        if spelling != levels.names[code]
    ]
    if merged:
        notices.append(Notice("labels_merged", f"Counted the label {listed(merged)}.", name))
    if doubtful := [text for text in names if text in ("NA", "None", ".", "--")]:
        message = f"The label {quoted(doubtful[0])} was kept as a class. If it means unknown, leave those cells empty."
        notices.append(Notice("ambiguous_label", message, name))
    return notices
