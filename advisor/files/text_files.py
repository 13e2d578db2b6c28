"""Turns a file's bytes into UTF-8 text on disk, a block at a time."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

import charset_normalizer
import numpy as np

from advisor.errors import InputError

ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # in order of preference
BLOCK_BYTES = 1 << 18
MAX_CONTROL_SHARE = 0.03


def open_text(path: Path, encoding: str = "utf-8-sig") -> TextIO:
    return path.open(encoding=encoding, errors="replace", newline="")


def as_utf8(path: Path, scratch: Path) -> Path:
    # ASCII says nothing about the encoding, and the first accent may come late.
    sample = next((block for block in _blocks(path) if not block.isascii()), b"")
    # A table is not prose, so the library's judgement of how messy the text looks is set aside.
    matches = charset_normalizer.from_bytes(sample, cp_isolation=ENCODINGS, threshold=100)
    match = min(matches, key=lambda match: ENCODINGS.index(match.encoding), default=None)
    if match is None:
        raise _not_a_table()
    if match.encoding != "utf_8":
        with open_text(path, match.encoding) as text:
            path = scratch / "decoded"
            with path.open("w", encoding="utf-8", newline="") as decoded:
                shutil.copyfileobj(text, decoded)
    start = np.frombuffer(next(_blocks(path), b""), np.uint8)
    if np.count_nonzero((start < 9) | ((start > 13) & (start < 27))) > MAX_CONTROL_SHARE * len(start):
        raise _not_a_table()
    return path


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
        "The file is binary, or text in an encoding that can't be read. "
        "Save the table as CSV in UTF-8, or as Parquet, xlsx or ARFF.",
    )
