"""Shows how a table will be read, before the user commits to a target."""

from dataclasses import dataclass
from typing import Any

from advisor.files.sources import read_table
from advisor.files.table import Column, as_text, filled
from advisor.tables.choices import resolve_options
from advisor.tables.dataset import TableOptions
from advisor.tables.encoding import Role
from advisor.tables.given_values import with_given_values
from advisor.tables.roles import read_columns

N_EXAMPLES = 3
EXAMPLE_ROWS = 50
MAX_EXAMPLE_LENGTH = 40


@dataclass(frozen=True)
class ColumnPreview:
    name: str
    role: Role  # for the target, the role it would have as a feature
    examples: tuple[str, ...]
    reason: str  # why it is ignored, unless the user said so


@dataclass(frozen=True)
class TablePreview:
    rows: int
    target: str
    columns: tuple[ColumnPreview, ...]


def preview_table(table: Any, options: TableOptions) -> TablePreview:
    """The target is not checked and no row is dropped, so this works where load_dataset would refuse the target."""
    raw, options = with_given_values(read_table(table), options)
    choices = resolve_options(raw, options)
    columns = dict(zip(raw.names, raw.columns, strict=True))
    examples = {name: _examples(column) for name, column in columns.items()}
    readings = read_columns(columns, raw.decimal_mark, choices.stated, time=choices.time)
    previews = (ColumnPreview(name, how.role, examples[name], how.reason) for name, how in readings.items())
    return TablePreview(raw.n_rows, choices.target, tuple(previews))


def _examples(column: Column) -> tuple[str, ...]:
    cells = as_text(column[filled(column).nonzero()[0][:EXAMPLE_ROWS]])
    first_seen = list(dict.fromkeys(cells.codes[cells.codes >= 0].tolist()))[:N_EXAMPLES]
    return tuple(cells.texts[code].as_py()[:MAX_EXAMPLE_LENGTH] for code in first_seen)
