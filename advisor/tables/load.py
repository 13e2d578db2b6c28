"""The one way from a user's table to a Dataset."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from advisor.errors import InputError
from advisor.files.notices import Notice, one_per_code
from advisor.files.numerals import NumberFormat
from advisor.files.options import FileOptions
from advisor.files.sources import read_table
from advisor.files.table import RawTable, TextColumn
from advisor.table_options import TableOptions
from advisor.tables.checks import leak_notices, repeated_rows_notices
from advisor.tables.choices import resolve_options
from advisor.tables.conventions import find_conventions
from advisor.tables.copies import find_copies
from advisor.tables.dataset import Dataset
from advisor.tables.encoder import Encoder
from advisor.tables.encoding import as_numbers
from advisor.tables.entities import Key, find_entity_column
from advisor.tables.given_values import with_given_values
from advisor.tables.identifiers import looks_like_repeated_id
from advisor.tables.roles import Reading, read_columns
from advisor.tables.splitting import group_codes, row_weights, time_values
from advisor.tables.target import read_target
from advisor.text import listed_names, option, quoted


def load_dataset(table: Any, options: TableOptions, labels: Any = None) -> Dataset:
    """Read a path, bytes, a file object, a frame, an array, a sparse matrix or a list of rows.

    `labels` stands in for a target column. Input that can't be used raises InputError.
    """
    if labels is not None:
        if options.target is not None:
            raise InputError("conflicting_options", "Both labels and a target column were given. Give one of them.")
        if np.isscalar(labels):
            raise InputError("bad_labels", "The labels are a single value. Give one label for each row.")
        options = replace(options, target=labels)
    return make_dataset(read_raw(table, options), options)


def read_raw(table: Any, options: TableOptions) -> RawTable:
    return read_table(table, FileOptions(sheet=options.sheet, encoding=options.encoding, decimal_mark=options.decimal))


def make_dataset(raw: RawTable, options: TableOptions) -> Dataset:
    own_names = set(raw.names)
    raw, options = with_given_values(raw, options)
    choices = resolve_options(raw, options)
    conventions = find_conventions(raw, options)
    columns = dict(zip(raw.names, raw.columns, strict=True))
    raw = replace(raw, columns=())  # from here on, each column is freed as soon as it has served
    times, time_notices = None, tuple[Notice, ...]()
    if choices.time is not None:
        times, time_notices = time_values(choices.time, columns[choices.time], conventions)
    target = read_target(
        choices.target,
        columns.pop(choices.target),
        task=options.task,
        stated=choices.stated.get(choices.target),
        dated=None if times is None else ~np.isnan(times),
        conventions=conventions,
    )
    usable = target.usable
    groups = None if choices.group is None else group_codes(choices.group, columns[choices.group][usable])
    weights, weight_notices = None, tuple[Notice, ...]()
    if choices.weight is not None:
        weights, weight_notices = row_weights(choices.weight, columns[choices.weight][usable], conventions)
    columns = {name: column for name, column in columns.items() if name in own_names}
    readings = read_columns(columns, conventions, choices.stated, usable, choices.time)
    dataset = Dataset(
        **_features(readings, len(target.values)),
        labels=target.values,
        class_names=target.class_names,
        class_values=target.class_values,
        target=choices.target,
        task=target.task,
        rows_dropped=len(usable) - len(target.values),
        groups=groups,
        times=None if times is None else times[usable],
        weights=weights,
        source_rows=np.flatnonzero(usable) if raw.source_rows is None else raw.source_rows[usable],
    )
    group_notices: list[Notice] = []
    if groups is None:
        dataset, group_notices = _with_found_group(dataset, readings, {*choices.stated, choices.time})
    dataset = replace(dataset, copies=find_copies(dataset.values))
    notices = [
        *choices.notices,
        *leak_notices(dataset, _feature_sources(readings)),
        *target.notices,
        *group_notices,
        *repeated_rows_notices(dataset),
        *_ignored_notices(readings),
        *time_notices,
        *weight_notices,
        *(notice for name, reading in readings.items() if name != choices.time for notice in reading.notices),
        *raw.notices,
    ]
    assert dataset.encoder is not None
    encoder = replace(dataset.encoder, sheet=options.sheet, file_encoding=options.encoding)
    return replace(dataset, encoder=encoder, notices=one_per_code(notices))


def _features(readings: dict[str, Reading], n_rows: int) -> dict[str, Any]:
    """The fields of a Dataset that follow from how its columns are read."""
    encoder = _encoder(readings)
    used = (reading.column for reading in readings.values() if reading.encoding and reading.column is not None)
    return {
        "values": encoder.encode(used, n_rows),
        "categorical": encoder.categorical,
        "feature_names": encoder.feature_names,
        "roles": {name: reading.role for name, reading in readings.items()},
        "ignored": {name: reading.reason for name, reading in readings.items() if reading.reason},
        "encoder": encoder,
    }


def _feature_sources(readings: dict[str, Reading]) -> list[str]:
    return [name for name, how in readings.items() if how.encoding for _ in how.encoding.feature_names(name)]


def _with_found_group(
    dataset: Dataset, readings: dict[str, Reading], spoken_for: set[str | None]
) -> tuple[Dataset, list[Notice]]:
    """A column that is found to be the group is marked as ignored in `readings`."""
    sources = _feature_sources(readings)
    first_feature = {name: place for place, name in reversed(list(enumerate(sources)))}
    keys = {}
    for name, reading in readings.items():
        if name in spoken_for or reading.column is None or first_feature.keys() == {name}:
            continue
        if name in first_feature:
            keys[name] = Key(dataset.values[:, first_feature[name]], ordered=reading.role != "categorical")
        elif isinstance(reading.column, TextColumn):
            keys[name] = Key(reading.column.spread(np.arange(len(reading.column.texts), dtype=float), np.nan), False)
        else:
            keys[name] = Key(as_numbers(reading.column, NumberFormat()), ordered=True)
    if (entity := find_entity_column(dataset, keys)) is None:
        return dataset, _possible_group_notices(readings)
    groups = group_codes(entity, keys[entity].values)
    readings[entity] = Reading()
    message = (
        f"The label hardly varies among rows with the same {quoted(entity)}, so that column was taken as the group: "
        "it is no feature, and the scores are for values of it that the model has not seen. "
        f"To use it as a feature, give it in {option('categorical')} or {option('numeric')}."
    )
    dataset = replace(dataset, **_features(readings, dataset.n_rows), groups=groups)
    return dataset, [Notice("group_found", message, entity)]


def _encoder(readings: dict[str, Reading]) -> Encoder:
    encodings = {name: reading.encoding for name, reading in readings.items() if reading.encoding}
    if encodings:
        return Encoder(encodings, tuple(readings))
    raise InputError(
        "no_usable_columns",
        f"No column is left to learn from: {_ignored_by_reason(readings) or 'all are ignored'}. "
        f"Add feature columns, or keep one with {option('numeric')} or {option('categorical')}.",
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
    fix = f" To use such a column, give it in {option('numeric')} or {option('categorical')}." if can_be_kept else ""
    column = next(iter(reasons)) if len(reasons) == 1 else None
    return [Notice("ignored_columns", f"Ignored {_ignored_by_reason(readings)}.{fix}", column)]


def _possible_group_notices(readings: dict[str, Reading]) -> list[Notice]:
    advice = f"looks like an id that several rows share. If so, give it in {option('group')}, or scores are too high."
    return [
        Notice("possible_group", f"Column {quoted(name)} {advice}", name)
        for name, reading in readings.items()
        if reading.encoding and reading.column is not None and looks_like_repeated_id(name, reading.column)
    ]
