"""The ways people and programs spell a missing value."""

import pyarrow as pa
import pyarrow.compute as pc

from advisor.files.table import TextColumn, as_numpy

SPREADSHEET_ERRORS = {"#n/a", "#na", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#nv"}
MISSING_LABELS = frozenset({"", "?", "n/a", "n.a.", "nan", "nat", "null", "(null)", "<na>", "\\n"} | SPREADSHEET_ERRORS)
MISSING_LEVELS = MISSING_LABELS | {"na", "."}
# Among words, each of these can be a real level. Among numbers or dates it can't.
MISSING_NUMBERS = (
    MISSING_LEVELS
    | {"none", "nil", "missing", "unknown", "undefined", "n.d.", "-", "--", "---", "..", "\u2013", "\u2014"}
    | {sign + infinity for sign in ("", "+", "-") for infinity in ("inf", "infinity", "\u221e")}
)

_VALUE_SETS = {
    spellings: pa.array(sorted(spellings)) for spellings in (MISSING_LABELS, MISSING_LEVELS, MISSING_NUMBERS)
}


def is_missing(stripped: pa.Array, spellings: frozenset[str]) -> pa.Array:
    return pc.is_in(pc.ascii_lower(stripped), _VALUE_SETS[spellings])


def without_missing(cells: TextColumn, spellings: frozenset[str]) -> TextColumn:
    return cells.without(as_numpy(is_missing(cells.texts, spellings)))
