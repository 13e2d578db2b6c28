"""The kinds of record in the knowledge base, and their one Arrow form, which both stores use."""

import json
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from advisor.algorithms import Shape
from advisor.table_options import TaskName
from advisor.trials.measurement import Measurement
from advisor.trials.metrics import METRICS

FORMAT_VERSION = 2
TABLE_PART = "table"
OWN_BASELINE = " from a stored trial"  # after an algorithm's key, it names the probe of another baseline

Kind = Literal["datasets", "measurements", "descriptions", "rejects"]


@dataclass(frozen=True, kw_only=True)
class Provenance:
    """What a source says about a dataset."""

    name: str
    family: str = ""  # datasets that share rows or a collection; evaluation never splits one
    source: str = ""
    licence: str = ""
    kind: str = ""
    target_chosen_by: str = ""
    openml_id: int | None = None


@dataclass(frozen=True)
class DatasetRecord:
    content_hash: str
    provenance: Provenance
    shape: Shape
    row_sketch: tuple[int, ...] = ()  # hashes of a few rows, to tell tables that share rows
    splitting: str = ""  # what keeps its rows together; empty until a table from format 1 has been read again

    @property
    def task(self) -> TaskName:
        return "classification" if self.shape.classes else "regression"

    @property
    def key(self) -> tuple[str]:
        return (self.content_hash,)


@dataclass(frozen=True)
class DescriptionRecord:
    dataset: str
    feature_version: int
    part: str  # TABLE_PART, or the algorithm that was probed
    content: str  # JSON, in the form of its feature version

    @property
    def key(self) -> tuple[str, int, str]:
        return self.dataset, self.feature_version, self.part


@dataclass(frozen=True)
class Reject:
    """A dataset that could not be fetched or read. It is tried again on the next run."""

    name: str
    cause: str

    @property
    def key(self) -> tuple[str]:
        return (self.name,)


Record = DatasetRecord | Measurement | DescriptionRecord | Reject

KINDS: dict[type, Kind] = {
    DatasetRecord: "datasets",
    Measurement: "measurements",
    DescriptionRecord: "descriptions",
    Reject: "rejects",
}

_TEXT, _WHOLE, _FLOATS = pa.string(), pa.int64(), pa.list_(pa.float32())
_PROVENANCE_TEXTS = ("name", "family", "source", "licence", "kind", "target_chosen_by")
_PER_FIT = ("fit_seconds", "predict_seconds", "trees")
# The lower bits of these are noise, and would take a third of the space. The other metrics are kept whole.
_SIGNIFICANT_BITS = {"log_loss": 13, "rmse": 15, "mae": 15, "r2": 15, "fit_seconds": 8, "predict_seconds": 8}

SCHEMAS: dict[Kind, pa.Schema] = {
    "datasets": pa.schema(
        dict.fromkeys(("content_hash", *_PROVENANCE_TEXTS, "splitting"), _TEXT)
        | dict.fromkeys(("openml_id", "rows", "features", "width", "many_levelled"), _WHOLE)
        | dict.fromkeys(("class_counts", "row_sketch"), pa.list_(_WHOLE))
    ),
    "measurements": pa.schema(
        dict.fromkeys(
            ("dataset", "algorithm", "status", "cause", "versions", "fingerprint", "sampler", "settings"), _TEXT
        )
        | dict.fromkeys(("protocol", "repeat", "folds"), _WHOLE)
        | {"prepare_seconds": pa.float64(), "speed_index": pa.float64(), "failures": pa.list_(_TEXT)}
        | dict.fromkeys((*METRICS, *_PER_FIT), _FLOATS)  # trial after trial
    ),
    "descriptions": pa.schema({"dataset": _TEXT, "feature_version": _WHOLE, "part": _TEXT, "content": _TEXT}),
    "rejects": pa.schema({"name": _TEXT, "cause": _TEXT}),
}


def completeness(record: Record) -> int:
    """Of two records with one key, the more complete counts. A skip only says that nothing was measured."""
    if isinstance(record, Measurement):
        return -1 if record.status == "skipped" else record.n_trials
    return bool(record.splitting) if isinstance(record, DatasetRecord) else 0


def _rounded(values: np.ndarray, bits: int) -> np.ndarray:
    fraction, exponent = np.frexp(values)
    return np.ldexp(np.round(fraction * 2**bits), exponent - bits)


def _to_row(record: Record) -> dict[str, Any]:
    row = dict(vars(record))
    if isinstance(record, DatasetRecord):
        return row | asdict(record.provenance) | asdict(record.shape)
    if isinstance(record, Measurement):
        row |= {name: record.scores.get(name, np.empty(0, dtype=np.float32)) for name in METRICS}
        row |= {name: row[name].ravel() for name in (*METRICS, *_PER_FIT)}
        row |= {name: _rounded(row[name], bits) for name, bits in _SIGNIFICANT_BITS.items()}
        row |= {name: json.dumps(row[name]) for name in ("versions", "settings")}
    return row


def _from_row(kind: Kind, row: dict[str, Any]) -> Record:
    """A column that a later format added is absent from earlier records, and the field's default stands for it."""
    if kind == "datasets":
        sizes = {name: row.pop(name) for name in ("rows", "features", "width", "many_levelled") if name in row}
        shape = Shape(**sizes, class_counts=tuple(row.pop("class_counts")))
        identity = row.pop("content_hash"), tuple(row.pop("row_sketch", ())), row.pop("splitting", "")
        return DatasetRecord(identity[0], Provenance(**row), shape, *identity[1:])
    if kind == "measurements":
        flat = {name: row.pop(name) for name in (*METRICS, *_PER_FIT) if name in row}
        arrays = {name: array.reshape(len(row["failures"]), -1) for name, array in flat.items() if array.size}
        row |= {name: arrays.pop(name) for name in _PER_FIT if name in arrays}
        row |= {"failures": tuple(row["failures"]), "versions": json.loads(row["versions"])}
        row["settings"] = tuple(json.loads(row.get("settings", "[]")))
        return Measurement(**row, scores=arrays)
    return DescriptionRecord(**row) if kind == "descriptions" else Reject(**row)


def to_table(kind: Kind, records: list[Record]) -> pa.Table:
    return pa.Table.from_pylist([_to_row(record) for record in records], schema=SCHEMAS[kind])


def from_table(kind: Kind, table: pa.Table) -> list[Record]:
    columns = {
        name: [cell.values.to_numpy() for cell in column] if column.type == _FLOATS else column.to_pylist()
        for name, column in zip(table.column_names, table.columns, strict=True)
    }
    return [_from_row(kind, dict(zip(columns, cells, strict=True))) for cells in zip(*columns.values(), strict=True)]
