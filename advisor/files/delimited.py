"""Reads CSV and its kin a block at a time, so that numbers are never all held as text."""

import csv
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from advisor.errors import InputError
from advisor.files.layout import Layout, find_layout, split_lines
from advisor.files.limits import MAX_LINE_BYTES, check_shape
from advisor.files.margins import TOTALS, without_margins
from advisor.files.names import distinct_names
from advisor.files.notices import Notice
from advisor.files.numerals import cast_plain_numbers, decimal_mark_of, marks_thousands
from advisor.files.options import FileOptions
from advisor.files.table import Column, RawTable, TextColumn
from advisor.files.text_files import count_lines, line_number, open_text
from advisor.text import counted, quoted

_CODE = re.compile(r"0\d+|\d{16,}|0[xX].*")  # a float would lose its leading zeros or last digits
MAX_FOOTER_LINES = 20
MAX_CELLS_FOR_DECIMAL_MARK = 2_000


def read_delimited(path: Path, scratch: Path, options: FileOptions) -> RawTable:
    try:
        layout = find_layout(path)
        n_lines, max_rows = count_lines(path)
        check_shape(n_lines - layout.lines_above, len(layout.names))
        body = _Body(_unpadded(path, layout, scratch) if layout.padded else path, layout, options.new_rows)
        decimal_mark = options.decimal_mark or decimal_mark_of(
            islice((cell for row in layout.sample for cell in row), MAX_CELLS_FOR_DECIMAL_MARK)
        )
        # Where commas separate, a bare 1.234 is a fraction, unless a model's own table says otherwise.
        is_plain = layout.separator == "," and not options.new_rows
        columns = _read_columns(body, decimal_mark or ("." if is_plain else None), max_rows)
    except (csv.Error, pa.ArrowInvalid) as error:
        raise InputError(
            "unreadable_file",
            f"The file can't be read as a table ({str(error)[:200]}). "
            "Check it for a quote that is never closed, and save it again as CSV in UTF-8.",
        ) from error
    names, renamed = distinct_names(layout.names)
    table = RawTable(names, columns, decimal_mark, (*layout.notices, *body.notices(), *renamed))
    return table if options.new_rows else without_margins(table)


def _unpadded(path: Path, layout: Layout, scratch: Path) -> Path:
    """Arrow takes a quote after a space for text, so such a file is written again, line for line."""
    tidy = scratch / "unpadded"
    with open_text(path) as text, tidy.open("w", encoding="utf-8", newline="") as out:
        csv.writer(out, delimiter=layout.separator).writerows(split_lines(text, layout.separator))
    return tidy


class _Body:
    """The rows of data. A row of another width is refused unless it is blank or a note below the table."""

    def __init__(self, path: Path, layout: Layout, new_rows: bool) -> None:
        self.keeps_empty_lines = new_rows and len(layout.names) == 1  # there, an empty line is an empty cell
        self.path = path
        self.layout = layout
        self._skipped = 0
        self._odd_rows: list[tuple[int, pyarrow.csv.InvalidRow]] = []  # each with the count of good rows above it

    def blocks(self, wanted: Sequence[int]) -> Iterator[list[pa.Array]]:
        self._skipped, self._odd_rows = 0, []
        names = [str(index) for index in range(len(self.layout.names))]
        n_rows = 0
        with pa.OSFile(str(self.path)) as stream:
            stream.seek(self._offset())
            if stream.tell() == stream.size():
                return
            try:
                for block in self._open(stream, names, [names[index] for index in wanted]):
                    n_rows += block.num_rows
                    yield block.columns
            except pa.ArrowInvalid:
                if not self._odd_rows:
                    raise
                raise self._ragged() from None
        if self._odd_rows and self._odd_rows[0][0] < n_rows:
            raise self._ragged()

    def notices(self) -> list[Notice]:
        if not self._odd_rows:
            return []
        lines, first = counted(len(self._odd_rows), "line"), quoted(self._odd_rows[0][1].text)
        return [Notice("footer_skipped", f"Skipped {lines} below the table, from {first}.")]

    def check_quotes(self, text_column: TextColumn) -> None:
        """A stray quote swallows the rows below it into one cell, without changing any row's width."""
        for text in text_column.texts.filter(pc.match_substring(text_column.texts, "\n")).to_pylist():
            first, *swallowed = text.splitlines()
            widths = {line.count(self.layout.separator) + 1 for line in swallowed[:-1] if line}
            if widths == {len(self.layout.names)} and len(swallowed) > 2:
                with open_text(self.path) as lines:
                    number = next((number for number, line in enumerate(lines, 1) if f'"{first}' in line), 0)
                raise InputError(
                    "unclosed_quote", f"A quote on line {number} is not closed, and takes in the rows below. Remove it."
                )

    def _open(self, stream: pa.NativeFile, names: list[str], wanted: list[str]) -> pyarrow.csv.CSVStreamingReader:
        block_size = max(MAX_LINE_BYTES, min(2_000 * len(names), 32_000_000))  # each column of a block has a cost
        return pyarrow.csv.open_csv(
            stream,
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=block_size),
            pyarrow.csv.ParseOptions(
                delimiter=self.layout.separator,
                newlines_in_values=True,
                ignore_empty_lines=not self.keeps_empty_lines,
                invalid_row_handler=self._judge,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(wanted, pa.string()),
                include_columns=wanted,
                null_values=[""],
                strings_can_be_null=True,
            ),
        )

    def _offset(self) -> int:
        with self.path.open(encoding="utf-8", errors="surrogateescape", newline="") as text:
            return sum(len(line.encode(errors="surrogateescape")) for line in islice(text, self.layout.lines_above))

    def _judge(self, row: pyarrow.csv.InvalidRow) -> str:
        self._skipped += 1
        if not row.text.strip(f' \t`"\x1a{self.layout.separator}'):
            return "skip"
        self._odd_rows.append((row.number - self._skipped, row))
        is_note = row.actual_columns == 1 and "\n" not in row.text and any(map(str.isalpha, row.text))
        is_footer = is_note or TOTALS.fullmatch(row.text.split(self.layout.separator)[0].strip('" '))
        return "skip" if is_footer and len(self._odd_rows) <= MAX_FOOTER_LINES else "error"

    def _ragged(self) -> InputError:
        row = self._odd_rows[0][1]
        number = line_number(self.path, re.split(r"[\r\n]", row.text)[0])
        fix = (
            "Put quotes around a value that holds the separator."
            if row.actual_columns > row.expected_columns
            else "Complete or remove the line, and check it for a quote that is never closed."
        )
        fields = counted(row.actual_columns, "field")
        return InputError("ragged_row", f"Line {number} has {fields} but the table has {row.expected_columns}. {fix}")


def _read_ahead(blocks: Iterator[list[pa.Array]]) -> Iterator[list[pa.Array]]:
    """Splits the next block on another thread, which takes as long as turning this one into numbers."""
    with ThreadPoolExecutor(1) as pool:
        upcoming = pool.submit(next, blocks, None)
        while (block := upcoming.result()) is not None:
            upcoming = pool.submit(next, blocks, None)
            yield block


def _with_thousands_points(sample: list[list[str]]) -> set[int]:
    """The columns in which 1.200 may be a whole number, which the fast way would take for 1.2."""
    columns = enumerate(zip(*sample, strict=True))
    mixed = ((index, cells) for index, cells in columns if any(len(cell) == 3 and cell.isdigit() for cell in cells))
    return {index for index, cells in mixed if "." in "".join(cells) and marks_thousands(pa.array(cells))}


def _read_columns(body: _Body, decimal_mark: str | None, max_rows: int) -> list[Column]:
    everything = range(len(body.layout.names))
    codes = {index for row in body.layout.sample for index, cell in enumerate(row) if _CODE.fullmatch(cell)}
    codes |= _with_thousands_points(body.layout.sample)
    numbers = {index: np.empty(max_rows) for index in everything if index not in codes}
    texts: dict[int, list[pa.Array]] = {index: [] for index in codes}
    late_texts = []
    n_rows = 0
    for block in _read_ahead(body.blocks(everything)):
        for index, cells in enumerate(block):
            if index in numbers:
                if (cast := cast_plain_numbers(cells, decimal_mark)) is not None:
                    numbers[index][n_rows : n_rows + len(cast)] = cast
                    continue
                del numbers[index]
                if n_rows:
                    late_texts.append(index)
                else:
                    texts[index] = []
            if index in texts:
                texts[index].append(cells)
        n_rows += len(block[0])
    if late_texts:  # their earlier cells are needed as they were written
        for block in body.blocks(late_texts):
            for index, cells in zip(late_texts, block, strict=True):
                texts.setdefault(index, []).append(cells)
    text_columns = {
        index: TextColumn.from_cells(pa.chunked_array(texts.pop(index), pa.string())) for index in list(texts)
    }
    for column in text_columns.values():
        body.check_quotes(column)
    return [text_columns[index] if index in text_columns else numbers[index][:n_rows] for index in everything]
