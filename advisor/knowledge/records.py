"""The kinds of record in the knowledge base, and their one Arrow form, which both stores use."""

import json
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from advisor.algorithms import Shape
from advisor.trials.measurement import Measurement
from advisor.trials.metrics import STORED_METRICS

FORMAT_VERSION = 1
TABLE_PART = "table"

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
_TIMES = ("fit_seconds", "predict_seconds")
# The lower bits of these are noise, and would take a third of the space. The five metrics are kept whole.
_SIGNIFICANT_BITS = {"log_loss": 13} | dict.fromkeys(_TIMES, 8)

SCHEMAS: dict[Kind, pa.Schema] = {
    "datasets": pa.schema(
        dict.fromkeys(("content_hash", *_PROVENANCE_TEXTS), _TEXT)
        | dict.fromkeys(("openml_id", "rows", "features", "width"), _WHOLE)
        | dict.fromkeys(("class_counts", "row_sketch"), pa.list_(_WHOLE))
    ),
    "measurements": pa.schema(
        dict.fromkeys(("dataset", "algorithm", "status", "cause", "versions"), _TEXT)
        | dict.fromkeys(("protocol", "repeat", "folds"), _WHOLE)
        | {"prepare_seconds": pa.float64(), "speed_index": pa.float64(), "failures": pa.list_(_TEXT)}
        | dict.fromkeys((*STORED_METRICS, *_TIMES), _FLOATS)  # trial after trial
    ),
    "descriptions": pa.schema({"dataset": _TEXT, "feature_version": _WHOLE, "part": _TEXT, "content": _TEXT}),
    "rejects": pa.schema({"name": _TEXT, "cause": _TEXT}),
}


def is_skip(record: Record) -> bool:
    return isinstance(record, Measurement) and record.status == "skipped"


def _rounded(values: np.ndarray, bits: int) -> np.ndarray:
    fraction, exponent = np.frexp(values)
    return np.ldexp(np.round(fraction * 2**bits), exponent - bits)


def _to_row(record: Record) -> dict[str, Any]:
    if isinstance(record, DatasetRecord):
        identity = {"content_hash": record.content_hash, "row_sketch": record.row_sketch}
        return identity | asdict(record.provenance) | asdict(record.shape)
    row = dict(vars(record))
    if isinstance(record, Measurement):
        row |= zip(STORED_METRICS, row.pop("scores").reshape(-1, len(STORED_METRICS)).T, strict=True)
        row |= {name: _rounded(row[name].ravel(), bits) for name, bits in _SIGNIFICANT_BITS.items()}
        row["versions"] = json.dumps(record.versions)
    return row


def _from_row(kind: Kind, row: dict[str, Any]) -> Record:
    if kind == "datasets":
        shape = Shape(row.pop("rows"), row.pop("features"), row.pop("width"), tuple(row.pop("class_counts")))
        content_hash, sketch = row.pop("content_hash"), tuple(row.pop("row_sketch", ()))
        return DatasetRecord(content_hash, Provenance(**row), shape, sketch)
    if kind == "measurements":
        arrays = {"scores": np.column_stack([row.pop(name) for name in STORED_METRICS])}
        arrays |= {name: row.pop(name) for name in _TIMES}
        row |= {"failures": tuple(row["failures"]), "versions": json.loads(row["versions"])}
        if trials := len(row["failures"]):
            row |= {name: array.reshape(trials, -1, *array.shape[1:]) for name, array in arrays.items()}
        return Measurement(**row)
    return DescriptionRecord(**row) if kind == "descriptions" else Reject(**row)


def to_table(kind: Kind, records: list[Record]) -> pa.Table:
    return pa.Table.from_pylist([_to_row(record) for record in records], schema=SCHEMAS[kind])


def from_table(kind: Kind, table: pa.Table) -> list[Record]:
    columns = {
        name: [cell.values.to_numpy() for cell in column] if column.type == _FLOATS else column.to_pylist()
        for name, column in zip(table.column_names, table.columns, strict=True)
    }
    return [_from_row(kind, dict(zip(columns, cells, strict=True))) for cells in zip(*columns.values(), strict=True)]
