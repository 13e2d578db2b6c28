"""Reads from the knowledge base what the warm start needs, and no more."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from advisor.advice.quantities import scale_gain
from advisor.algorithms import Shape
from advisor.collection.families import row_sketch, with_family
from advisor.features.description import FEATURE_VERSION, TableDescription
from advisor.knowledge.base import KnowledgeBase
from advisor.knowledge.records import SCHEMAS, TABLE_PART, DatasetRecord, Kind, Provenance, from_table
from advisor.knowledge.shards import shard_tables
from advisor.tables import Dataset
from advisor.trials.measurement import PROTOCOL_VERSION, Measurement
from advisor.trials.metrics import STORED_METRICS, Metric
from advisor.trials.replay import held_out_and_choosing
from advisor.tuning.rows import Rows

NEIGHBOURS = 150


@dataclass(frozen=True)
class Experience:
    """One algorithm's fixed settings on the most similar datasets. Column 0 is the default."""

    distances: np.ndarray  # one for each dataset
    gains: np.ndarray  # datasets x trials, scaled; a failed trial has its dataset's worst


def _signature(shape: Shape, table: TableDescription | None) -> list[float]:
    """What similar tables have in common. Without a description, the shape alone is compared."""
    sizes = np.log([shape.rows, shape.width, max(shape.class_counts) / min(shape.class_counts)])
    if table is None:
        return [*sizes, *[np.nan] * 4]
    column = STORED_METRICS.index("auc")
    auc = {
        name: sum(block[column] for block in run.scores) / len(run.scores) for name, run in table.landmarkers.items()
    }
    leads = [auc[name] - auc["linear"] for name in ("one_nn", "small_tree")]
    return [*sizes, max(auc.values()), *leads, table.meta_features["categorical_share"]]


def _shipped(knowledge: KnowledgeBase, kind: Kind, where: dict[str, Sequence[str]], metric: Metric) -> list[Any]:
    """Scores take most of the space, so one metric is read, and stands in for the others."""
    unread = [name for name in STORED_METRICS if name != metric and name in SCHEMAS[kind].names]
    columns = [name for name in SCHEMAS[kind].names if name not in unread]
    records = []
    for table in shard_tables(knowledge.shipped, kind, columns) if knowledge.shipped else ():
        for column, wanted in where.items():
            table = table.filter(pc.is_in(table[column], pa.array(wanted, pa.string())))
        for name in unread:
            table = table.append_column(name, table[metric])
        records += from_table(kind, table)
    return records


def _users(knowledge: KnowledgeBase, kind: Kind, key_parts: Iterable[str]) -> list[Any]:
    return (
        [record for part in key_parts for record in knowledge.store.read(kind, f'"{part}"')] if knowledge.home else []
    )


def _unrelated(datasets: dict[str, DatasetRecord], own: Dataset) -> dict[str, DatasetRecord]:
    """Scores that were measured on this very table, or on one that shares its rows, have seen the held-out rows."""
    own_hash = own.content_hash()
    record = datasets.get(own_hash) or with_family(
        DatasetRecord(own_hash, Provenance(name=own_hash), Shape.of(own), row_sketch(own)), datasets.values()
    )
    return {key: other for key, other in datasets.items() if other.provenance.family != record.provenance.family}


def _distances(
    knowledge: KnowledgeBase, metric: Metric, rows: Rows, table: TableDescription | None
) -> dict[str, float]:
    datasets = _unrelated(knowledge.datasets(), rows.dataset)
    if not datasets:
        return {}
    stored = _shipped(knowledge, "descriptions", {"part": [TABLE_PART]}, metric)
    described = {
        record.dataset: TableDescription.model_validate_json(record.content)
        for record in chain(stored, _users(knowledge, "descriptions", [TABLE_PART]))
        if record.feature_version == FEATURE_VERSION
    }
    others = (_signature(record.shape, described.get(key)) for key, record in datasets.items())
    signatures = np.ma.masked_invalid([_signature(rows.shape, table), *others])
    differences = (signatures[1:] - signatures[0]) / (signatures.std(axis=0) + 1e-9)
    return dict(zip(datasets, (differences**2).mean(axis=1).tolist(), strict=True))


def _experience(measurements: Iterable[Measurement], distances: dict[str, float], metric: Metric) -> Experience:
    nearest = sorted(measurements, key=lambda m: (distances[m.dataset], m.dataset))[:NEIGHBOURS]
    scores = np.array([held_out_and_choosing(m, metric)[0].mean(axis=1) for m in nearest])
    gains = scale_gain(scores - scores[:, :1])
    return Experience(
        distances=np.array([distances[measurement.dataset] for measurement in nearest]),
        gains=np.where(np.isnan(gains), np.nan_to_num(gains).min(axis=1, keepdims=True), gains),
    )


def read_experience(
    knowledge: KnowledgeBase, algorithms: Sequence[str], metric: Metric, rows: Rows, table: TableDescription | None
) -> dict[str, Experience]:
    """An algorithm that was never measured has no entry."""
    distances = _distances(knowledge, metric, rows, table)
    stored = _shipped(knowledge, "measurements", {"algorithm": algorithms}, metric)
    usable: dict[str, dict[str, Measurement]] = {}
    for m in chain(stored, _users(knowledge, "measurements", algorithms)):
        if m.gives_labels and m.protocol == PROTOCOL_VERSION and m.dataset in distances:
            usable.setdefault(m.algorithm, {})[m.dataset] = m
    return {name: _experience(by_dataset.values(), distances, metric) for name, by_dataset in usable.items()}
