"""The ways people and programs spell a missing value."""

import pyarrow as pa
import pyarrow.compute as pc

from advisor.tables.table import Words, flags

SPREADSHEET_ERRORS = {"#n/a", "#na", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#nv"}
LABEL_GAPS = frozenset({"", "?", "n/a", "n.a.", "nan", "nat", "null", "(null)", "<na>", "\\n"} | SPREADSHEET_ERRORS)
CATEGORY_GAPS = LABEL_GAPS | {"na", "."}
# Among words, each of these can be a real level. Among numbers or dates it can't.
NUMBER_GAPS = (
    CATEGORY_GAPS
    | {"none", "nil", "missing", "unknown", "undefined", "n.d.", "-", "--", "---", "..", "\u2013", "\u2014"}
    | {sign + infinity for sign in ("", "+", "-") for infinity in ("inf", "infinity", "\u221e")}
)

_VALUE_SETS = {gaps: pa.array(sorted(gaps)) for gaps in (LABEL_GAPS, CATEGORY_GAPS, NUMBER_GAPS)}


def is_gap(stripped: pa.Array, gaps: frozenset[str]) -> pa.Array:
    return pc.is_in(pc.ascii_lower(stripped), _VALUE_SETS[gaps])


def without_gaps(words: Words, gaps: frozenset[str]) -> Words:
    return words.without(flags(is_gap(words.texts, gaps)))
