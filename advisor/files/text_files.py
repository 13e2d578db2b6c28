"""Turns a file's bytes into UTF-8 text on disk, a block at a time."""

import codecs
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

import charset_normalizer
import numpy as np

from advisor.errors import InputError
from advisor.files.notices import Notice
from advisor.files.options import FileOptions
from advisor.text import option, quoted

UNICODE = ["utf_8", "utf_16"]  # in order of preference, and before any code page
USUAL_CODE_PAGE = "cp1252"
_NOT_FOR_FILES = {"idna", "punycode", "unicode-escape", "raw-unicode-escape"}
BLOCK_BYTES = 1 << 18
MAX_CONTROL_SHARE = 0.03


def open_text(path: Path) -> TextIO:
    return path.open(encoding="utf-8-sig", errors="replace", newline="")


def as_utf8(path: Path, scratch: Path, options: FileOptions) -> tuple[Path, tuple[Notice, ...]]:
    stated = None if options.new_rows else options.encoding
    encoding = stated or _encoding_of(path, options.encoding or USUAL_CODE_PAGE)
    if stated or encoding != "utf_8":
        path = _decoded(path, scratch / "decoded", encoding)
    start = np.frombuffer(next(_blocks(path), b""), np.uint8)
    if np.count_nonzero((start < 9) | ((start > 13) & (start < 27))) > MAX_CONTROL_SHARE * len(start):
        raise _not_a_table()
    if options.encoding or encoding in UNICODE:
        return path, ()
    message = (
        f"The file is not Unicode, so it was read as {encoding} (Western European). If its letters look wrong, "
        f"give {option('encoding')}, such as cp1250, cp1251, cp932 or gbk."
    )
    return path, (Notice("encoding_guessed", message),)


def _encoding_of(path: Path, code_page: str) -> str:
    # ASCII says nothing about the encoding, and the first accent may come late.
    sample = next((block for block in _blocks(path) if not block.isascii()), b"")
    # A table is not prose, so the library's judgement of how messy the text looks is set aside.
    matches = charset_normalizer.from_bytes(sample, cp_isolation=[*UNICODE, code_page], threshold=100)
    if not matches:
        raise _not_a_table()
    return next((encoding for encoding in UNICODE for match in matches if match.encoding == encoding), code_page)


def _decoded(path: Path, out: Path, encoding: str) -> Path:
    try:
        if codecs.lookup(encoding).name in _NOT_FOR_FILES:
            raise LookupError(encoding)
        with path.open(encoding=encoding, newline="") as text, out.open("w", encoding="utf-8", newline="") as decoded:
            shutil.copyfileobj(text, decoded)
    except (LookupError, ValueError) as error:
        cause = "The file is not in the encoding" if isinstance(error, UnicodeError) else "There is no encoding"
        raise InputError(
            "bad_encoding",
            f"{cause} {quoted(encoding)}. Give the file's own in {option('encoding')}, such as utf-8 or cp1251.",
        ) from error
    return out


def count_lines(path: Path) -> tuple[int, int]:
    """The number of lines if they all end alike, and the most there can be if they don't."""
    feeds = returns = 0
    for block in _blocks(path):
        feeds += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
        returns += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\r")))
    return max(feeds, returns), feeds + returns + 1


def line_number(path: Path, line_start: str) -> int:
    with open_text(path) as text:
        return next((number for number, line in enumerate(text, 1) if line.rstrip("\r\n") == line_start), 0)


def _blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as stream:
        while block := stream.read(BLOCK_BYTES):
            for _ in range(BLOCK_BYTES // 256):  # so that a block ends between characters
                if block[-1] < 0x80 or not (more := stream.read(2)):
                    break
                block += more
            yield block


def _not_a_table() -> InputError:
    return InputError(
        "binary_file",
        f"The file is binary, or text in an encoding that has to be given in {option('encoding')}, such as cp932. "
        "If need be, save the table as CSV in UTF-8, or as Parquet, xlsx or ARFF.",
    )
