"""Tells identifiers and free text from features."""

import re

import numpy as np
import pyarrow.compute as pc

from advisor.files.names import NAMELESS, name_words
from advisor.files.table import Column, TextColumn

NEARLY_ALL = 0.9
MIN_DISTINCT = 20
FREE_TEXT_SPACES = 3
_ID_WORDS = {"id", "uuid", "guid", "key", "index", "idx", "no", "nr", "number", "ref", "code", "row", "rownames"}
_ENTITIES = "customer|cust|client|patient|subject|user|person|participant|account|member|household|employee|student"
_ENTITY_NAME = re.compile(rf"id|(.* )?({_ENTITIES}|device|session|speaker) ?(id|no|nr|number|key|code|ref|name)?")
_JOINED_ID = re.compile(rf"({_ENTITIES}|row|record|order|case|sample|passenger|[pus])id")
_CODE = r"^[A-Za-z]{1,6}[-_ ]?\d{3,}$|^[0-9a-fA-F-]{16,}$"


def runs_one_way(numbers: np.ndarray) -> bool:
    return bool((numbers[1:] >= numbers[:-1]).all() or (numbers[1:] <= numbers[:-1]).all())


def numbers_identify_rows(name: str, numbers: np.ndarray) -> bool:
    """Being unique is not enough, as prices and incomes often are: it takes a telling name or a serial order."""
    is_saved_index = name == f"{NAMELESS}0"
    has_id_name = is_saved_index or _has_id_name(name)
    start = numbers[:MIN_DISTINCT]
    if not (has_id_name or runs_one_way(start[~np.isnan(start)])):
        return False
    known = numbers[~np.isnan(numbers)]
    if not (known == np.floor(known)).all():
        return False
    nearly_all = max(NEARLY_ALL * len(known), MIN_DISTINCT)
    if not has_id_name:
        return runs_one_way(known) and int(np.count_nonzero(np.diff(known))) + 1 >= max(nearly_all, len(numbers) / 2)
    too_long_to_count = known.min() > 2**53  # as floats, neighbouring ids are equal
    return is_saved_index or too_long_to_count or len(np.unique(known)) >= nearly_all


def reason_against_text(words: TextColumn) -> str:
    n_distinct, n_filled = len(words.texts), np.count_nonzero(words.codes >= 0)
    if n_distinct <= MIN_DISTINCT or 2 * n_distinct <= n_filled:
        return ""
    if pc.mean(pc.count_substring(words.texts[:1000], " ")).as_py() >= FREE_TEXT_SPACES:
        return "free text"
    return "identifier" if n_distinct >= NEARLY_ALL * n_filled else ""


def looks_like_repeated_id(name: str, column: Column) -> bool:
    """Whether a column in use seems to name the customer or patient that several rows belong to."""
    if isinstance(column, TextColumn):
        n_distinct = len(column.texts)
        is_coded = n_distinct > 2 * MIN_DISTINCT and pc.all(pc.match_substring_regex(column.texts, _CODE)).as_py()
        if not (is_coded or _has_entity_name(name)):
            return False
    else:
        if column.dtype.kind == "M" or not _has_entity_name(name):
            return False
        distinct = np.unique(column[np.isfinite(column)])
        n_distinct = len(distinct) if (distinct == np.floor(distinct)).all() else 0
    return MIN_DISTINCT // 2 <= n_distinct < len(column)


def names_an_id(name: str) -> bool:
    """Stricter than the test for a row's identifier, since a repeated "code" or "index" is often a feature."""
    words = name_words(name)
    return _has_entity_name(name) or (_has_id_name(name) and words[-1].endswith("id"))


def _has_id_name(name: str) -> bool:
    words = name_words(name)
    return bool(words) and (words[0] == "id" or words[-1] in _ID_WORDS or bool(_JOINED_ID.fullmatch(words[-1])))


def _has_entity_name(name: str) -> bool:
    return _ENTITY_NAME.fullmatch(" ".join(name_words(name))) is not None
