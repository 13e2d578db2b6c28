"""Shows how a table will be read, before the user commits to a target."""

from dataclasses import dataclass, replace
from typing import Any

from advisor.errors import InputError
from advisor.files.notices import Notice, one_per_code
from advisor.files.table import Column, as_text, filled
from advisor.table_options import TableOptions, TaskName
from advisor.tables.choices import resolve_options
from advisor.tables.conventions import find_conventions
from advisor.tables.encoding import Role
from advisor.tables.given_values import with_given_values
from advisor.tables.load import make_dataset, read_raw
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
    task: TaskName | None = None  # None where the target would be refused
    group: str | None = None  # the column that was given or found
    sheet: str | None = None  # the one that was read, of a workbook
    sheets: tuple[str, ...] = ()
    warnings: tuple[Notice, ...] = ()


def preview_table(table: Any, options: TableOptions) -> TablePreview:
    """This also works where load_dataset would refuse the target, since the user may be about to choose another."""
    own = read_raw(table, options)
    raw, named = with_given_values(own, options)
    choices = resolve_options(raw, named)
    try:
        dataset = make_dataset(own, options)
    except InputError:
        dataset = None
    roles, reasons = (dict(dataset.roles), dict(dataset.ignored)) if dataset else ({}, {})
    columns = dict(zip(own.names, own.columns, strict=True))
    unread = {name: column for name, column in columns.items() if name not in roles}
    readings = read_columns(unread, find_conventions(raw, named), choices.stated, time=choices.time)
    roles |= {name: reading.role for name, reading in readings.items()}
    reasons |= {name: reading.reason for name, reading in readings.items()}
    preview = TablePreview(
        rows=raw.n_rows,
        target=choices.target,
        columns=tuple(
            ColumnPreview(name, roles[name], _examples(column), reasons.get(name, ""))
            for name, column in columns.items()
        ),
        group=choices.group,
        sheet=raw.sheet,
        sheets=raw.sheets,
    )
    if dataset is None:
        of_columns = (notice for reading in readings.values() for notice in reading.notices)
        return replace(preview, warnings=one_per_code([*choices.notices, *of_columns, *raw.notices]))
    found = next((notice.column for notice in dataset.notices if notice.code == "group_found"), None)
    return replace(preview, task=dataset.task, group=choices.group or found, warnings=dataset.notices)


def _examples(column: Column) -> tuple[str, ...]:
    cells = as_text(column[filled(column).nonzero()[0][:EXAMPLE_ROWS]])
    first_seen = list(dict.fromkeys(cells.codes[cells.codes >= 0].tolist()))[:N_EXAMPLES]
    return tuple(cells.texts[code].as_py()[:MAX_EXAMPLE_LENGTH] for code in first_seen)
