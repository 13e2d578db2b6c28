"""Puts versions, copies and samples of one dataset in one family, so that evaluation never splits them."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from advisor.knowledge.records import DatasetRecord
from advisor.tables import Dataset

SKETCH_SIZE = 64
SHARED_ROWS = 3  # in two sketches; a tenth of a table's rows shares about six with the whole
VARIED_VALUES = 4
MANY_COLUMNS = 16


def row_sketch(dataset: Dataset) -> tuple[int, ...]:
    """The smallest hashes of the rows. Labels and the order of rows and columns play no part.

    Rows of few distinct values recur in unrelated tables, so they count only if long, and then in column order.
    """
    unordered, ordered = np.zeros((2, dataset.n_rows), dtype=np.uint64)
    kinds_seen = np.zeros(dataset.n_rows, dtype=np.uint64)
    for column in dataset.values.T:
        cells = pd.util.hash_array(np.nan_to_num(column, nan=np.inf).clip(-1e38, 1e38).astype(np.float32) + 0.0)
        unordered += cells
        ordered = ordered * np.uint64(1_000_003) + cells
        kinds_seen |= np.uint64(1) << (cells >> np.uint64(58))
    varied = np.bitwise_count(kinds_seen) >= VARIED_VALUES
    hashes = np.where(varied, unordered, ordered)[varied | (dataset.values.shape[1] >= MANY_COLUMNS)]
    return tuple(np.unique(pd.util.hash_array(hashes) >> np.uint64(16))[:SKETCH_SIZE].tolist())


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


def with_family(record: DatasetRecord, known: Iterable[DatasetRecord]) -> DatasetRecord:
    """A family that the source declares stands. Otherwise join a related dataset's, or start one."""
    if record.provenance.family:
        return record
    rows = set(record.row_sketch)
    related = (other.provenance.family for other in known if _are_related(record, other, rows))
    family = min(related, default=_stem(record.provenance.name))
    return replace(record, provenance=replace(record.provenance, family=family))
