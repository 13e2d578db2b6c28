"""A table as it was read, before any column has a role. Every format ends up in this form."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from advisor.files.notices import Notice

Declared = Literal["text", "category"] | None


@dataclass(frozen=True)
class TextColumn:
    """A column of text. Each distinct text is held, and so parsed, once."""

    codes: np.ndarray  # one index into texts per row; -1 is an empty cell
    texts: pa.Array  # stripped, not empty, and each used by some row
    declared: Declared = None  # the type that its source gave it; CSV gives none
    originals: np.ndarray | pa.Array | None = None  # the caller's own object behind each text

    @classmethod
    def from_texts(
        cls, codes: np.ndarray, texts: pa.Array, declared: Declared = None, originals: np.ndarray | None = None
    ) -> TextColumn:
        stripped = pc.utf8_trim(texts, " \t\r\n\0\u00a0\u200b\u202f\u3000\ufeff")
        return cls(codes, stripped, declared, originals).without(as_numpy(pc.equal(pc.binary_length(stripped), 0)))

    @classmethod
    def from_cells(cls, cells: pa.ChunkedArray, declared: Declared = None) -> TextColumn:
        encoded = pc.dictionary_encode(cells).combine_chunks()
        codes = encoded.indices.fill_null(-1).to_numpy()
        return cls.from_texts(codes, encoded.dictionary, declared, encoded.dictionary if declared else None)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: np.ndarray | slice) -> TextColumn:
        taken = replace(self, codes=self.codes[rows])
        return taken.without(taken.counts() == 0)

    def counts(self) -> np.ndarray:
        return np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]

    def spread(self, per_text: np.ndarray, empty: object) -> np.ndarray:
        """One value per row, from one value per text."""
        return np.append(per_text, np.array([empty], dtype=per_text.dtype))[self.codes]

    def without(self, unwanted: np.ndarray) -> TextColumn:
        """The same rows, with the flagged texts turned into empty cells."""
        if not unwanted.any():
            return self
        kept = np.flatnonzero(~unwanted)
        codes = self.spread(np.where(unwanted, -1, np.cumsum(~unwanted) - 1).astype(np.int32), -1)
        originals = None if self.originals is None else self.originals.take(kept)
        return TextColumn(codes, self.texts.take(kept), self.declared, originals)


Column = np.ndarray | TextColumn  # an array holds numbers or datetime64


@dataclass(frozen=True)
class RawTable:
    names: Sequence[str]  # all different
    columns: Sequence[Column]
    decimal_mark: str | None = None  # what the file's unambiguous numbers use, if it has any
    notices: tuple[Notice, ...] = ()
    index: pd.Index | None = None  # a frame's, or the named levels that a Parquet file saved
    sheet: str | None = None  # the one that was read, of a workbook
    sheets: tuple[str, ...] = ()
    source_rows: np.ndarray | None = None  # each row's position in the file, where blank ones were left out

    @property
    def n_rows(self) -> int:
        return len(self.columns[0]) if self.columns else 0


def as_numpy(array: pa.Array) -> np.ndarray:
    return array.to_numpy(zero_copy_only=False)


def filled(column: Column) -> np.ndarray:
    return column.codes >= 0 if isinstance(column, TextColumn) else ~np.isnan(column)


def number_text(number: float) -> str:
    return str(number + 0).removesuffix(".0")  # adding 0 turns -0.0 into 0.0


def as_text(column: Column) -> TextColumn:
    if isinstance(column, TextColumn):
        return column
    present = np.isfinite(column)
    codes = np.full(len(column), -1, dtype=np.int32)
    places, distinct = pd.factorize(column[present].astype(column.dtype.newbyteorder("="), copy=False), sort=True)
    codes[present] = places
    texts = distinct.astype(str).tolist() if column.dtype.kind == "M" else list(map(number_text, distinct.tolist()))
    return TextColumn(codes, pa.array(texts, pa.string()))
