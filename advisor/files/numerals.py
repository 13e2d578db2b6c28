"""Numbers as people write them: decimal commas, thousands marks, currency, percent signs and units."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from advisor.files.missing import MISSING_NUMBERS, is_missing
from advisor.files.table import as_numpy

# These patterns serve both Python's re and Arrow's RE2.
_SIGNS = "R\\$|US\\$|[$€£¥₹₩₽₺₪%]|USD|EUR|GBP|CHF|JPY|INR|CAD|AUD|SEK|NOK|DKK|PLN|kr\\.?|zł"
_PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_EITHER_MARK = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
_UNDER_A_THOUSAND = r"^[-+]?\d{1,3}$"
_WRITTEN_WITH = {
    ".": r"^[-+]?((\d+|[1-9]\d{0,2}([, '\x{2019}]\d{2,3})*[, '\x{2019}]\d{3})(\.\d*)?|\.\d+)([eE][-+]?\d+)?$",
    ",": r"^[-+]?((\d+|[1-9]\d{0,2}([. '\x{2019}]\d{3})+)(,\d+)?|,\d+)([eE][-+]?\d+)?$",
}
_NUMBER_LIKE = re.compile(rf"(?:[-+\u2212(\s]|{_SIGNS})*[.,]?\d[\d.,'\u2019\s]*(?:[eE][-+]?\d+)?(?:[-)\s]|{_SIGNS})*")
_WITH_UNIT = re.compile(r"[-+]?[\d.,]+\s*([^\d\s.,][^\d.,]{0,9})")
MIN_TEXTS_FOR_UNIT = 21  # fewer, like "36 months" and "60 months", do well as a category


@dataclass(frozen=True)
class NumberFormat:
    decimal_mark: str = "."
    unit: str = ""

    def parse(self, texts: pa.Array) -> np.ndarray:
        """One float per text; NaN where it is no number."""
        bare = _undecorated(texts, self.unit)
        bare = pc.if_else(pc.match_substring_regex(bare, _WRITTEN_WITH[self.decimal_mark]), bare, None)
        digits = pc.replace_substring_regex(bare, rf"[^-+\deE{self.decimal_mark}]", "")
        return as_numpy(pc.replace_substring(digits, ",", ".").cast(pa.float64()))

    def adapted_to(self, texts: pa.Array, file_mark: str | None) -> NumberFormat:
        """With the decimal mark that these texts or their file show, if they show one."""
        return replace(self, decimal_mark=_mark_in(_undecorated(texts, self.unit)) or file_mark or self.decimal_mark)


def looks_like_number(text: str) -> bool:
    return _NUMBER_LIKE.fullmatch(text) is not None


def is_plain_number(text: str) -> bool:
    return re.match(_PLAIN, text, re.ASCII) is not None


def guess_number_format(
    texts: pa.Array, file_mark: str | None, mark_stated: bool
) -> tuple[NumberFormat, str | None] | None:
    """The format of a column's numbers, and an example that could be read two ways if nothing settles it."""
    probe = texts[:30].to_pylist()
    units = {match[1] if (match := _WITH_UNIT.fullmatch(text)) else "" for text in probe}
    unit = units.pop() if len(units) == 1 and len(texts) >= MIN_TEXTS_FOR_UNIT else ""
    if not unit and not any(map(looks_like_number, probe)):
        return None
    bare = _undecorated(texts, unit)
    if mark := _mark_in(bare) or (file_mark if mark_stated else None):
        return NumberFormat(mark, unit), None
    doubtful = bare.filter(pc.match_substring_regex(bare, _EITHER_MARK))
    if not len(doubtful):
        return NumberFormat(file_mark or ".", unit), None
    example = doubtful[0].as_py()
    written, other = (".", ",") if "." in example else (",", ".")
    if file_mark == other or (not file_mark and written == "," and any(sign in probe[0] for sign in "$£")):
        return NumberFormat(other, unit), None
    if marks_thousands(bare):
        return NumberFormat(file_mark or other, unit), example
    return NumberFormat(file_mark or ".", unit), None if file_mark else example


def marks_thousands(texts: pa.Array) -> bool:
    """Whether numbers like 1.200 stand among ones like 950. Whatever wrote three decimals would write 950.000."""
    marked, bare = (as_numpy(pc.match_substring_regex(texts, pattern)) for pattern in (_EITHER_MARK, _UNDER_A_THOUSAND))
    if not (marked.any() and bare.any()) or _mark_in(texts):
        return False
    return bool(np.median(np.abs(as_numpy(texts.filter(bare).cast(pa.float64())))) >= 100)


def decimal_mark_of(cells: Iterable[str]) -> str | None:
    return _mark_in(_undecorated(pa.array(cells, pa.string()), ""))


def cast_plain_numbers(cells: pa.Array, decimal_mark: str | None) -> np.ndarray | None:
    """The fast way, for cells that hold only bare numbers and gaps. None if any other is among them."""
    if decimal_mark != "." and pc.any(pc.match_substring(cells, ".")).as_py():
        return None  # the point may mark thousands
    if decimal_mark == ",":
        cells = pc.replace_substring(cells, ",", ".")
    # Arrow is slow to fail on many cells, so a few go first.
    if _cast(cells[:64]) is not None and (numbers := _cast(cells)) is not None:
        return numbers
    stripped = pc.ascii_trim_whitespace(cells)
    cells = pc.if_else(is_missing(stripped, MISSING_NUMBERS), None, stripped)
    return None if _cast(cells[:64]) is None else _cast(cells)


def _cast(cells: pa.Array) -> np.ndarray | None:
    try:
        return as_numpy(cells.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None


def _mark_in(bare: pa.Array) -> str | None:
    point, comma = (np.count_nonzero(as_numpy(pc.match_substring_regex(bare, _WRITTEN_WITH[mark]))) for mark in ".,")
    return None if point == comma else "." if point > comma else ","


def _undecorated(texts: pa.Array, unit: str) -> pa.Array:
    if unit:
        texts = pc.replace_substring(texts, unit, "")
    if not pc.any(pc.match_substring_regex(texts, r"[^-\d.,]|.-")).as_py():
        return texts
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        # Full-width digits and no-break spaces become the plain ones.
        plain = (unicodedata.normalize("NFKC", text).replace("\u2212", "-") for text in texts.to_pylist())
        texts = pa.array(plain, pa.string())
    texts = pc.ascii_trim_whitespace(pc.replace_substring_regex(texts, rf" *({_SIGNS}) *", ""))
    return pc.replace_substring_regex(texts, r"^\((.*)\)$|^(.*\d)-$", r"-\1\2")  # accountants' negatives
