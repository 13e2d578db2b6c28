"""Finds the table in the first lines of a text file: its separator, its header and where its rows begin."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from advisor.errors import InputError
from advisor.files.dates import looks_like_date
from advisor.files.limits import MAX_LINE_BYTES, check_shape
from advisor.files.missing import MISSING_NUMBERS
from advisor.files.names import numbered_names
from advisor.files.notices import Notice
from advisor.files.numerals import looks_like_number
from advisor.files.text_files import open_text
from advisor.text import counted

SEPARATORS = "\t;|,"  # a tie goes to the earlier, since commas also occur inside numbers
HEAD_LINES = 120
HEAD_CHARACTERS = 400_000
MIN_HEAD_LINES = 12
MAX_HEADER_COPIES = 4
JUDGED_COLUMNS = 30  # from each end of a wide table

Row = list[str]


@dataclass(frozen=True)
class Layout:
    separator: str
    padded: bool  # spaces stand between a separator and the field
    names: Row
    lines_above: int  # before the first row of data
    sample: list[Row]  # the first rows of data
    notices: tuple[Notice, ...]


def split_lines(lines: Iterable[str], separator: str) -> Any:
    if separator == " ":
        lines = (line.strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def find_layout(path: Path) -> Layout:
    lines = _head(path)
    separator = _separator(lines)
    reader = split_lines(lines, separator)
    rows, ends = [], [0]
    for row in reader:
        rows.append([cell.strip() for cell in row])
        ends.append(reader.line_num)
    if not any(map(any, rows)):
        raise InputError("empty_file", "The file is empty. Check that the export finished.")
    width = _usual_width(rows)[0]
    check_shape(0, width)
    header, start = _Head(rows, width).header_and_start()
    sample = [row for row in rows[start:] if len(row) == width]
    names = numbered_names(width) if header is None else _fitted(rows[header], width, sample)
    notices = []
    if header is None:
        message = "The first line looks like data, so the columns were named column_1, column_2 and so on."
        notices.append(Notice("no_header", message))
    if skipped := sum(map(any, rows[:start])) - (header is not None):
        message = f"Skipped {counted(skipped, 'line')} of titles or units; the data starts on line {ends[start] + 1}."
        notices.append(Notice("lines_skipped", message))
    padded = separator == " " or any(f'{separator} "' in line for line in lines)
    return Layout(separator, padded, names, ends[start], sample, tuple(notices))


def _head(path: Path) -> list[str]:
    lines: list[str] = []
    size = 0
    with open_text(path) as text:
        for line in islice(iter(lambda: text.readline(MAX_LINE_BYTES), ""), HEAD_LINES):
            if len(line) == MAX_LINE_BYTES:
                raise InputError(
                    "too_large_line",
                    f"Line {len(lines) + 1} is longer than the limit of {MAX_LINE_BYTES:,} characters. "
                    "Keep fewer columns, and check that each row is on a line of its own.",
                )
            lines.append(line)
            size += len(line)
            if size > HEAD_CHARACTERS and len(lines) >= MIN_HEAD_LINES:
                break
    return lines


def _separator(lines: list[str]) -> str:
    if lines and (stated := re.fullmatch(r'"?sep=([ -~\t])"?\s*', lines[0])):
        return stated[1]
    evenness = {separator: _evenness(lines, separator) for separator in SEPARATORS}
    best = max(SEPARATORS, key=evenness.__getitem__)
    return " " if evenness[best] < 0.5 and _evenness(lines, " ") > 0.9 else best if evenness[best] else ","


def _evenness(lines: list[str], separator: str) -> float:
    if not any(separator in line for line in lines):
        return 0.0
    try:
        width, share = _usual_width(list(split_lines(lines, separator)))
    except csv.Error:  # the wrong separator makes one field of a very long line
        return 0.0
    return share if width > 1 else 0.0


def _usual_width(rows: list[Row]) -> tuple[int, float]:
    widths = Counter(len(row) for row in rows if any(row))
    width = max(widths, key=lambda width: widths[width] * min(width, 3), default=0)  # notes are narrow
    return width, widths[width] / max(widths.total(), 1)


def _fitted(names: Row, width: int, sample: list[Row]) -> Row:
    """The header at the width of the rows."""
    if len(names) == width - 1 and len({row[0] for row in sample}) == len(sample) and any(row[-1] for row in sample):
        return ["", *names]  # R writes no name above its row names
    if any(names[width:]) or any(cell for row in sample for cell in row[len(names) :]):
        raise InputError(
            "ragged_row",
            f"The header line has {len(names)} names but the rows have {width} fields. Give each column one name, "
            "and put quotes around values that hold the separator, such as numbers with decimal commas.",
        )
    return names[:width] + [""] * (width - len(names))


def _is_value(cell: str) -> bool:
    return looks_like_number(cell) or looks_like_date(cell)


class _Head:
    """The first rows, each judged against what the columns hold further down."""

    def __init__(self, rows: list[Row], width: int) -> None:
        self.rows = rows
        self.width = width
        full = [row for row in rows if len(row) == width and any(row)]
        body = full[len(full) // 2 :][-20:]
        # Copies of a header that is repeated further down must not make its names look like levels.
        distinct = set(map(tuple, full)) if full.count(full[0]) <= MAX_HEADER_COPIES else full
        self.used = sum(map(any, zip(*body, strict=True)))
        self.value_columns: list[int] = []
        self.level_columns: dict[int, Counter[str]] = {}
        for index in {*range(width)[:JUDGED_COLUMNS], *range(width)[-JUDGED_COLUMNS:]}:
            cells = [row[index] for row in body if row[index].lower() not in MISSING_NUMBERS]
            if 2 * sum(map(_is_value, cells)) > len(cells):
                self.value_columns.append(index)
            elif cells and 2 * len(set(cells)) <= len(cells):
                self.level_columns[index] = Counter(row[index].casefold() for row in distinct)

    def header_and_start(self) -> tuple[int | None, int]:
        wide = [index for index, row in enumerate(self.rows) if self._is_wide(row)]
        if len(wide) < 2:
            header = next(index for index, row in enumerate(self.rows) if any(row))
            return header, header + 1
        first = next((index for index, row in enumerate(self.rows) if self._is_data(row)), wide[1])
        above = [index for index in wide if index < first]
        if not above:
            return (first, first + 1) if self._names_columns(self.rows[first]) else (None, first)
        header = max(above, key=self._header_rank)
        has_units = header + 1 < first and self._is_units(self.rows[header + 1])
        return header, header + 1 + has_units

    def _header_rank(self, index: int) -> tuple[bool, int, int]:
        """Rows of group names and of units repeat or leave out cells. Titles are set off by an empty row."""
        row = self.rows[index]
        cells = self._value_cells(row)
        mostly_names = 2 * sum(cells) <= len(cells) and not self._has_usual_levels(row)
        return mostly_names, len(set(row) - {""}), sum(not any(above) for above in self.rows[:index])

    def _value_cells(self, row: Row) -> list[bool]:
        cells = (row[index] for index in self.value_columns if index < len(row))
        return [_is_value(cell) for cell in cells if cell.lower() not in MISSING_NUMBERS]

    def _new_levels(self, row: Row) -> list[bool]:
        columns = (index for index in self.level_columns if index < len(row) and row[index])
        return [self.level_columns[index][row[index].casefold()] <= 1 for index in columns]

    def _has_usual_levels(self, row: Row) -> bool:
        new = self._new_levels(row)
        return 2 * sum(new) < len(new)

    def _is_wide(self, row: Row) -> bool:
        return 2 * sum(map(bool, row)) > self.used

    def _is_data(self, row: Row) -> bool:
        cells = self._value_cells(row)
        return (
            len(row) == self.width
            and all(cells)
            and (self._has_usual_levels(row) or bool(cells and self._is_wide(row)))
        )

    def _is_units(self, row: Row) -> bool:
        cells = self._value_cells(row)
        return bool(cells) and not any(cells) and not self._has_usual_levels(row)

    def _names_columns(self, row: Row) -> bool:
        """Whether a row of numbers is a header all the same: years, wavelengths, or pandas' 0, 1, 2."""
        numbers = [cell for cell in row if cell]
        if len(numbers) > 2 and numbers == [str(number) for number in range(len(numbers))]:
            return True
        new = self._new_levels(row)
        return bool(new) and all(new) and len(set(row)) == len(row)
