"""The formats other than delimited text. Each imports its library only when it is met."""

import csv
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from advisor.errors import InputError
from advisor.files.delimited import read_delimited
from advisor.files.frames import from_arrow, read_frame, typed_table
from advisor.files.limits import MAX_SLOW_FORMAT_BYTES, MAX_SLOW_FORMAT_CELLS, MIN_ROWS, check_bytes, check_shape
from advisor.files.names import NameFinder
from advisor.files.notices import Notice
from advisor.files.options import FileOptions
from advisor.files.table import RawTable
from advisor.files.text_files import count_lines, open_text
from advisor.text import listed_names, option, quoted


@contextmanager
def reading(format_name: str) -> Iterator[None]:
    """Parsers raise all kinds of errors on a damaged file."""
    try:
        yield
    except InputError, MemoryError:
        raise
    except Exception as error:
        raise InputError(
            "unreadable_file",
            f"The file starts like {format_name} but can't be read ({str(error)[:200]}). "
            "Export the table again, or save it as CSV.",
        ) from error


def read_parquet(path: Path) -> RawTable:
    import pyarrow.parquet

    with reading("Parquet"), pyarrow.parquet.ParquetFile(path) as file:
        metadata, schema = file.metadata, file.schema_arrow
        check_shape(metadata.num_rows, metadata.num_columns)
        check_bytes(sum(metadata.row_group(index).total_byte_size for index in range(metadata.num_row_groups)))
        saved_index = (schema.pandas_metadata or {}).get("index_columns", [])
        names = {index: name for index, name in enumerate(schema.names) if name not in saved_index}
        table = typed_table(names.values(), [from_arrow(file.reader.read_column(index)) for index in names])
        levels = [level for saved in saved_index if (level := _named_level(file, saved)) is not None]
        return replace(table, index=pd.MultiIndex.from_arrays(levels) if levels else None)


def _named_level(file: Any, saved: str | dict[str, Any]) -> pd.Index | None:
    """pandas saves a level of its index as a column or, if it is a range, as the range's bounds."""
    if isinstance(saved, dict):
        level = pd.RangeIndex(saved["start"], saved["stop"], saved["step"], name=saved["name"])
        return level if level.name is not None and len(level) == file.metadata.num_rows else None
    if saved.startswith("__index_level_") or saved not in file.schema_arrow.names:
        return None
    return pd.Index(file.reader.read_column(file.schema_arrow.names.index(saved)).to_pandas(), name=saved)


def read_workbook(path: Path, scratch: Path, options: FileOptions) -> RawTable:
    """The sheet goes through CSV, since sheets have the same titles and totals."""
    from python_calamine import CalamineWorkbook

    check_bytes(path.stat().st_size, MAX_SLOW_FORMAT_BYTES)
    with reading("a workbook or zip archive"), path.open("rb") as stream:
        if zipfile.is_zipfile(path):
            _check_unpacked_size(path)
        workbook = CalamineWorkbook.from_filelike(stream)
        sheet = _choose_sheet(workbook, options)
        mark = options.decimal_mark or "."
        check_shape(sheet.height, sheet.width, MAX_SLOW_FORMAT_CELLS)
        with (scratch / "sheet").open("w", encoding="utf-8", newline="") as out:
            csv.writer(out, quoting=csv.QUOTE_ALL).writerows(
                [str(cell).removesuffix(".0").replace(".", mark) if isinstance(cell, float) else cell for cell in row]
                for row in sheet.to_python()
            )
    names = tuple(workbook.sheet_names)
    table = replace(read_delimited(scratch / "sheet", scratch, options), sheet=sheet.name, sheets=names)
    if len(names) == 1 or options.sheet is not None:
        return table
    message = f"Read only the sheet {quoted(sheet.name)}, of {listed_names(names)}. Give {option('sheet')} for another."
    return replace(table, notices=(*table.notices, Notice("sheet_chosen", message)))


def _choose_sheet(workbook: Any, options: FileOptions) -> Any:
    """The one asked for, by name or by its number from 1, or else the first that is long enough for a table."""
    names = workbook.sheet_names
    if options.sheet is not None:
        numbered = {str(number): name for number, name in enumerate(names, 1)}
        if wanted := next(iter(NameFinder(names).matches(options.sheet)), numbered.get(options.sheet)):
            names = [wanted]
        elif not options.new_rows:
            raise InputError(
                "unknown_sheet",
                f"There is no sheet {quoted(options.sheet)} ({option('sheet')}). Sheets: {listed_names(names)}.",
            )
    sheets = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names)
    first = next(sheets)
    return next((sheet for sheet in chain([first], sheets) if sheet.height >= MIN_ROWS), first)


def _check_unpacked_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        if not {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
            raise InputError("unsupported_format", "The file is a zip archive. Unzip it and give the table inside.")
        check_bytes(sum(member.file_size for member in archive.infolist()), MAX_SLOW_FORMAT_BYTES)
        for name in archive.namelist():
            # One stray cell far from the table makes the parser allocate everything between.
            with archive.open(name) as member:
                extent = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', member.read(4096))
            if extent:
                width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(extent[1])))
                check_shape(int(extent[2]), width, MAX_SLOW_FORMAT_CELLS)


def is_arff(path: Path) -> bool:
    with open_text(path) as text:
        lines = (line.strip().lower() for line in text.read(200_000).splitlines())
        return next((line for line in lines if line and not line.startswith("%")), "").startswith("@relation")


def read_arff(path: Path) -> RawTable:
    import arff

    check_bytes(path.stat().st_size, MAX_SLOW_FORMAT_BYTES)
    # The library knows no date type; as text, dates are recognised later.
    text = re.sub(
        r"""(?im)^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)date\b.*$""",
        r"\1string",
        path.read_text("utf-8-sig", "replace"),
    )
    with reading("ARFF"):
        content = arff.loads(text, return_type=arff.DENSE_GEN)
        attributes = content["attributes"]
        check_shape(count_lines(path)[0] - len(attributes), len(attributes), MAX_SLOW_FORMAT_CELLS)
        frame = pd.DataFrame(list(content["data"]), columns=[name for name, _ in attributes])
    return read_frame(frame.astype({name: "category" for name, kind in attributes if isinstance(kind, list)}))
