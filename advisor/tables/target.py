"""Turns the target column into classes, and decides which rows can be used."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from advisor.errors import InputError
from advisor.files.limits import MAX_CLASSES, MIN_ROWS
from advisor.files.missing import MISSING_LABELS, MISSING_NUMBERS, without_missing
from advisor.files.notices import Notice
from advisor.files.numerals import is_plain_number, looks_like_number
from advisor.files.table import Column, TextColumn, as_text, number_text
from advisor.tables.dataset import MIN_CLASS_ROWS
from advisor.tables.levels import Levels, find_levels
from advisor.text import counted, listed, quoted

FEW_CLASSES = 20
MAX_UNEVEN_CLASSES = 50
MAX_SPELLINGS = 50 * MAX_CLASSES
_TRUTH_VALUES = {"true": True, "false": False}
_ANSWERS = {"yes", "no", "y", "n", "t", "f", *_TRUTH_VALUES}


@dataclass(frozen=True)
class Classes:
    usable: np.ndarray  # one bool per row of the table
    labels: np.ndarray  # one per usable row
    names: tuple[str, ...]
    values: tuple[object, ...]
    notices: tuple[Notice, ...]


def find_classes(name: str, column: Column, dated: np.ndarray | None, stated: bool) -> Classes:
    """`dated` flags the rows that have a time, if one is needed. `stated` is the user's word that these are classes."""
    written = as_text(column)
    if len(written.texts) > MAX_SPELLINGS:
        raise _not_classes(name, len(written.texts), _are_numbers(written.texts[:100].to_pylist()))
    cells = _labels_only(written)
    levels = find_levels(cells, merge_letters=True)
    codes = levels.codes(cells)
    dropped = {"with no label": int((codes < 0).sum())}
    if dated is not None:
        dropped["with no time"] = int(((codes >= 0) & ~dated).sum())
        codes[~dated] = -1
    counts = np.bincount(codes + 1, minlength=len(levels.names) + 1)[1:]
    _check_rows(name, int(counts.sum()), len(codes))
    if not stated:
        _check_not_continuous(name, levels, counts, declared=bool(cells.declared))
    kept = np.flatnonzero(counts >= MIN_CLASS_ROWS)
    rare = [quoted(levels.names[code]) for code in np.flatnonzero((counts > 0) & (counts < MIN_CLASS_ROWS))]
    dropped[f"in classes of under {MIN_CLASS_ROWS} rows ({listed(rare)})"] = int(counts.sum() - counts[kept].sum())
    _check_classes(name, [levels.names[code] for code in kept], rare)
    _check_rows(name, int(counts[kept].sum()), len(codes))
    label_of_code = np.full(len(counts) + 1, -1)  # the last entry serves the code -1
    label_of_code[kept] = np.arange(len(kept))
    labels = label_of_code[codes]
    usable = labels >= 0
    names = tuple(levels.names[code] for code in kept)
    return Classes(
        usable=usable,
        labels=labels[usable],
        names=names,
        values=_original_values(cells, levels, kept),
        notices=(*_dropped_notices(name, dropped), *_class_notices(name, names, levels)),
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


def _check_rows(name: str, n_usable: int, n_rows: int) -> None:
    if n_usable < MIN_ROWS:
        cause = f" (of {n_rows:,}; the rest have no usable label in {quoted(name)})" if n_usable < n_rows else ""
        raise InputError(
            "too_few_rows",
            f"The table has {counted(n_usable, 'usable row')}{cause}. At least {MIN_ROWS} are needed: add more rows.",
        )


def _check_not_continuous(name: str, levels: Levels, counts: np.ndarray, declared: bool) -> None:
    names = levels.names
    numeric = 2 * sum(map(looks_like_number, names)) > len(names)
    rare_share = counts[counts < MIN_CLASS_ROWS].sum() / counts.sum()
    if rare_share > 0.5:
        raise _not_classes(name, len(names), numeric)
    if numeric and len(names) > FEW_CLASSES:
        fractions = any(re.search(r"[.,]\d*[1-9]", text) for text in names)
        # Amounts thin out towards their extremes; numbered classes are of like size.
        uneven = 10 * counts.min() < counts.max() or counts.min() < MIN_CLASS_ROWS
        amounts = rare_share > 0.25 or len(names) > (MAX_UNEVEN_CLASSES if uneven else MAX_CLASSES)
        if fractions or (amounts and not declared):
            raise _not_classes(name, len(names), numeric)


def _not_classes(name: str, n_distinct: int, numeric: bool) -> InputError:
    if numeric:
        return InputError(
            "continuous_target",
            f"The target {quoted(name)} looks continuous ({n_distinct:,} different numbers). That is regression, and "
            "this advice is for classification. Choose another --target or cut this one into classes; if the numbers "
            "do name classes, also give the column in --categorical.",
        )
    return InputError(
        "target_not_classes",
        f"The target {quoted(name)} has {n_distinct:,} different values, too many for its rows to be classes. "
        "Give the column that holds the classes with --target.",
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
            "add rows of another class, or choose another --target.",
        )


def _dropped_notices(name: str, dropped: dict[str, int]) -> list[Notice]:
    causes = [f"{counted(count, 'row')} {cause}" for cause, count in dropped.items() if count]
    return [Notice("rows_dropped", f"Dropped {' and '.join(causes)}.", name)] if causes else []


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
    if len(levels.names) > FEW_CLASSES and _are_numbers(names):
        message = (
            f"The {len(levels.names)} numbers in {quoted(name)} were taken as classes. "
            "If they are amounts, that is regression, and this advice does not apply."
        )
        notices.append(Notice("possible_regression", message, name))
    return notices
