"""Tells what kind of table the user gave, by its content, and hands it to the right reader."""

import gzip
import io
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from advisor.errors import InputError
from advisor.files.delimited import read_delimited
from advisor.files.formats import is_arff, read_arff, read_parquet, read_workbook, reading
from advisor.files.frames import read_frame
from advisor.files.limits import check_bytes
from advisor.files.options import FileOptions
from advisor.files.table import RawTable
from advisor.files.text_files import as_utf8
from advisor.text import option

GZIP = b"\x1f\x8b"
PARQUET = b"PAR1\x15"
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
NOT_TABLES = {b"%PDF": "PDF", b"{": "JSON", b"[{": "JSON", b"[\n": "JSON", b"<!": "HTML", b"<ht": "HTML", b"<?": "XML"}


def read_table(source: Any, options: FileOptions) -> RawTable:
    table = _read_source(source, options)
    if options.sheet is not None and table.sheet is None and not options.new_rows:
        raise InputError("unknown_sheet", f"The table is no workbook, so it has no sheets. Drop {option('sheet')}.")
    return table


def _read_source(source: Any, options: FileOptions) -> RawTable:
    if isinstance(source, bytes | bytearray | memoryview):
        source = io.BytesIO(source)
    if not isinstance(source, str | os.PathLike | io.IOBase) and not callable(getattr(source, "read", None)):
        return read_frame(source)
    if isinstance(source, io.TextIOBase):  # its owner has decoded it
        options = replace(options, encoding=None)
    with TemporaryDirectory(prefix="advisor-") as folder:
        scratch = Path(folder)
        return _read_file(_on_disk(source, scratch), scratch, options)


def _on_disk(source: Any, scratch: Path) -> Path:
    if not isinstance(source, str | os.PathLike):
        return _save(source, scratch / "received")
    try:
        path = Path(source).expanduser()
        with path.open("rb") as stream:
            return path if path.is_file() else _save(stream, scratch / "received")  # a pipe can be read only once
    except OSError as error:
        code = "file_not_found" if isinstance(error, FileNotFoundError) else "unreadable_file"
        raise InputError(code, f"Can't open {str(source)[:300]!r}: {error.strerror}. Check the path.") from error


def _read_file(path: Path, scratch: Path, options: FileOptions) -> RawTable:
    check_bytes(path.stat().st_size)
    if _start(path).startswith(GZIP):
        with reading("gzip"), gzip.open(path) as stream:
            for _ in _chunks(stream):  # measured first, so that a refused file never fills the disk
                pass
            stream.seek(0)
            path = _save(stream, scratch / "unpacked")
    start = _start(path)
    if start.startswith(PARQUET):
        return read_parquet(path)
    if start.startswith(WORKBOOKS):
        return read_workbook(path, scratch, options)
    for mark, name in NOT_TABLES.items():
        if start.startswith(mark):
            raise InputError("unsupported_format", f"The file is {name}. Save the table as CSV, Parquet, xlsx or ARFF.")
    path, notices = as_utf8(path, scratch, options)
    table = read_arff(path) if is_arff(path) else read_delimited(path, scratch, options)
    return replace(table, notices=table.notices + notices)


def _start(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(8)


def _chunks(stream: Any) -> Iterator[bytes]:
    size = 0
    while chunk := stream.read(1 << 20):
        size += len(chunk)
        check_bytes(size)
        yield chunk.encode() if isinstance(chunk, str) else chunk


def _save(stream: Any, path: Path) -> Path:
    with path.open("wb") as out:
        out.writelines(_chunks(stream))
    return path
