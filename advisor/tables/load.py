"""The one way from a user's table to a Dataset."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from advisor.errors import InputError
from advisor.files.frames import read_labels
from advisor.files.notices import Notice, one_per_code
from advisor.files.sources import read_table
from advisor.files.table import RawTable
from advisor.tables.checks import leak_notices, repeated_rows_notices
from advisor.tables.choices import resolve_options
from advisor.tables.dataset import Dataset, TableOptions
from advisor.tables.encoding import Encoder
from advisor.tables.identifiers import looks_like_repeated_id
from advisor.tables.roles import Reading, read_columns
from advisor.tables.splitting import group_codes, time_values
from advisor.tables.target import find_classes
from advisor.text import listed_names, quoted


def load_dataset(table: Any, options: TableOptions, labels: Any = None) -> Dataset:
    """Read a path, bytes, a file object, a frame, an array, a sparse matrix or a list of rows.

    `labels` stands in for a target column. Input that can't be used raises InputError.
    """
    raw = read_table(table)
    if labels is not None:
        raw, options = _with_labels(raw, options, labels)
    choices = resolve_options(raw, options)
    columns = dict(zip(raw.names, raw.columns, strict=True))
    raw = replace(raw, columns=())  # from here on, each column is freed as soon as it has served
    times, time_notices = None, tuple[Notice, ...]()
    if choices.time is not None:
        times, time_notices = time_values(choices.time, columns[choices.time], raw.decimal_mark)
    dated = None if times is None else ~np.isnan(times)
    classes = find_classes(choices.target, columns.pop(choices.target), dated, choices.target in choices.stated)
    groups = None if choices.group is None else group_codes(choices.group, columns[choices.group][classes.usable])
    readings = read_columns(columns, raw.decimal_mark, choices.stated, classes.usable)
    encoder = _encoder(readings)
    used = (reading.column for reading in readings.values() if reading.column is not None)
    dataset = Dataset(
        values=encoder.encode(used, len(classes.labels)),
        categorical=encoder.categorical,
        labels=classes.labels,
        class_names=classes.names,
        class_values=classes.values,
        feature_names=encoder.feature_names,
        target=choices.target,
        roles={name: reading.role for name, reading in readings.items()},
        ignored={name: reading.reason for name, reading in readings.items() if reading.reason},
        rows_dropped=len(classes.usable) - len(classes.labels),
        groups=groups,
        times=None if times is None else times[classes.usable],
        encoder=encoder,
    )
    sources = [name for name, how in encoder.encodings.items() for _ in how.feature_names(name)]
    notices = [
        *choices.notices,
        *leak_notices(dataset, sources),
        *classes.notices,
        *(_group_notices(readings) if groups is None else ()),
        *repeated_rows_notices(dataset),
        *_ignored_notices(readings),
        *time_notices,
        *(notice for name, reading in readings.items() if name != choices.time for notice in reading.notices),
        *raw.notices,
    ]
    return replace(dataset, notices=one_per_code(notices))


def _with_labels(table: RawTable, options: TableOptions, labels: Any) -> tuple[RawTable, TableOptions]:
    if options.target is not None:
        raise InputError("conflicting_options", "Both labels and a target column were given. Give one of them.")
    name, column = read_labels(labels)
    if len(column) != table.n_rows:
        raise InputError(
            "bad_labels", f"There are {len(column):,} labels for {table.n_rows:,} rows. Give one label for each row."
        )
    name = name or "y"
    while name in table.names:
        name += "_"
    return replace(table, names=[*table.names, name], columns=[*table.columns, column]), replace(options, target=name)


def _encoder(readings: dict[str, Reading]) -> Encoder:
    encodings = {name: reading.encoding for name, reading in readings.items() if reading.encoding}
    if encodings:
        return Encoder(encodings, tuple(readings))
    raise InputError(
        "no_usable_columns",
        f"No column is left to learn from: {_ignored_by_reason(readings) or 'all are ignored'}. "
        "Add feature columns, or keep one with --numeric or --categorical.",
    )


def _ignored_by_reason(readings: dict[str, Reading]) -> str:
    by_reason = defaultdict(list)
    for name, reading in readings.items():
        if reading.reason:
            by_reason[reading.reason].append(name)
    return "; ".join(f"{listed_names(names)} ({reason})" for reason, names in by_reason.items())


def _ignored_notices(readings: dict[str, Reading]) -> list[Notice]:
    reasons = {name: reading.reason for name, reading in readings.items() if reading.reason}
    if not reasons:
        return []
    can_be_kept = set(reasons.values()) - {"constant", "empty"}
    fix = " To use such a column, give it in --numeric or --categorical." if can_be_kept else ""
    column = next(iter(reasons)) if len(reasons) == 1 else None
    return [Notice("ignored_columns", f"Ignored {_ignored_by_reason(readings)}.{fix}", column)]


def _group_notices(readings: dict[str, Reading]) -> list[Notice]:
    advice = "looks like an id that several rows share. If so, give it as --group, or the scores will be too high."
    return [
        Notice("possible_group", f"Column {quoted(name)} {advice}", name)
        for name, reading in readings.items()
        if reading.column is not None and looks_like_repeated_id(name, reading.column)
    ]
