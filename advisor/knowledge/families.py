"""Puts versions, copies and samples of one dataset in one family, so that evaluation never splits them."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from advisor.algorithms import Shape
from advisor.knowledge.records import DatasetRecord, Provenance
from advisor.tables import Dataset
from advisor.trials.splits import splitting_of

SKETCH_SIZE = 64
SHARED_ROWS = 3  # in two sketches; a tenth of a table's rows shares about six with the whole
TELLING_SIZE = 100  # whole numbers below this are codes or counts, which any table has
MANY_COLUMNS = 12


def row_sketch(dataset: Dataset) -> tuple[int, ...]:
    """The smallest hashes of the rows, whatever their order and labels.

    A row with two telling numbers is known by its numbers in any order; a category's code would change in a sample that
    lacks a level. Other rows recur in unrelated tables, so they count only if long, and then whole and in order.
    """
    unordered, ordered = np.zeros((2, dataset.n_rows), dtype=np.uint64)
    telling = np.zeros(dataset.n_rows, dtype=int)
    for column, is_category in zip(dataset.values.T, dataset.categorical, strict=True):
        cells = pd.util.hash_array(np.nan_to_num(column, nan=np.inf).clip(-1e38, 1e38).astype(np.float32) + 0.0)
        ordered = ordered * np.uint64(1_000_003) + cells
        if not is_category:
            unordered += cells
            telling += (column % 1 > 0) | (abs(column) >= TELLING_SIZE)
    hashes = np.where(telling >= 2, unordered, ordered)[(telling >= 2) | (len(dataset.categorical) >= MANY_COLUMNS)]
    return tuple(np.unique(pd.util.hash_array(hashes) >> np.uint64(16))[:SKETCH_SIZE].tolist())


def dataset_record(dataset: Dataset, provenance: Provenance) -> DatasetRecord:
    return DatasetRecord(
        dataset.content_hash(), provenance, Shape.of(dataset), row_sketch(dataset), splitting_of(dataset)
    )


@cache
def _stem(name: str) -> str:
    """A name without the marks that OpenML's uploaders give to variants: BNG(x), x_v2, x_seed_0_nrows_2000."""
    name = re.sub(r"^bng\(([^,)]+).*", r"\1", name.lower())
    name = re.sub(r"_seed_\d+.*|[ _.-]+(v\d+|version[ _.-]?\d+|copy|reproduced(_\d+)?)$", "", name)
    return re.sub(r"[\W_]+", "-", name).strip("-") or name


def _are_related(one: DatasetRecord, other: DatasetRecord, rows: set[int]) -> bool:
    ours, theirs = one.provenance, other.provenance
    return (
        len(rows.intersection(other.row_sketch)) >= SHARED_ROWS
        or (ours.openml_id is not None and ours.openml_id == theirs.openml_id)
        or _stem(ours.name) in (_stem(theirs.name), theirs.family)
    )


def _related_families(record: DatasetRecord, known: Iterable[DatasetRecord]) -> set[str]:
    rows = set(record.row_sketch)
    return {other.provenance.family for other in known if _are_related(record, other, rows)}


def _in_family(record: DatasetRecord, family: str) -> DatasetRecord:
    return replace(record, provenance=replace(record.provenance, family=family))


def with_family(record: DatasetRecord, known: Iterable[DatasetRecord]) -> DatasetRecord:
    """A family that the source declares stands. Otherwise join a related dataset's, or start one."""
    if record.provenance.family:
        return record
    return _in_family(record, min(_related_families(record, known), default=_stem(record.provenance.name)))


def drawn_in(record: DatasetRecord, known: Collection[DatasetRecord], fixed: set[str]) -> list[DatasetRecord]:
    """The datasets of other families that `record` links to its own, moved there. The `fixed` families stay apart."""
    linked = _related_families(record, known) - fixed - {record.provenance.family}
    return [_in_family(other, record.provenance.family) for other in known if other.provenance.family in linked]
