"""Reads from the knowledge base what the warm start needs, and no more: how settings did on similar datasets."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from advisor.advice.quantities import scale_gain
from advisor.algorithms import Algorithm, Params, Shape
from advisor.algorithms.record import NEUTRAL_WEIGHTS
from advisor.algorithms.space import fixed_points, params_at
from advisor.features.description import FEATURE_VERSION, TableDescription
from advisor.knowledge.base import KnowledgeBase, is_current
from advisor.knowledge.families import dataset_record, with_family
from advisor.knowledge.records import SCHEMAS, TABLE_PART, DatasetRecord, Kind, Provenance, completeness, from_table
from advisor.knowledge.shards import shard_tables
from advisor.tables import Dataset
from advisor.trials.measurement import Measurement
from advisor.trials.metrics import METRICS, Metric
from advisor.trials.replay import block_scores
from advisor.tuning.splits import TuningSplits

NEIGHBOURS = 150


@dataclass(frozen=True)
class Neighbours:
    """One algorithm's fixed points on the most similar datasets. Column 0 is the default."""

    distances: np.ndarray  # one for each dataset
    gains: np.ndarray  # datasets x trials, scaled; a failed trial has its dataset's worst


def measured_points(algorithm: Algorithm, shape: Shape) -> list[dict[str, float]]:
    """The protocol's points, by parameter. Boosters are measured at all of them only without class weights."""
    names = list(algorithm.space(shape))
    unweighted = dict.fromkeys(NEUTRAL_WEIGHTS if algorithm.boosting else (), 0.0)
    return [dict(zip(names, point, strict=False)) | unweighted for point in fixed_points(algorithm.n_settings).tolist()]


def _signature(shape: Shape, table: TableDescription | None) -> list[float]:
    """What similar tables have in common. Without a description, the shape alone is compared."""
    sizes = np.log([shape.rows, shape.width, shape.imbalance])
    if table is None:
        return [*sizes, *[np.nan] * 4]
    metric = "auc" if shape.classes else "r2"
    score = {name: float(np.mean(run.scores[metric]).clip(min=-1)) for name, run in table.landmarkers.items()}
    leads = [score[name] - score["linear"] for name in ("one_nn", "small_tree")]
    return [*sizes, max(score.values()), *leads, table.meta_features["categorical_share"]]


def _read(knowledge: KnowledgeBase, kind: Kind, column: str, wanted: Sequence[str], metric: Metric) -> Iterable[Any]:
    """The records with a `wanted` value in `column`. Scores take most of the space, so one metric is read."""
    columns = [name for name in SCHEMAS[kind].names if name == metric.name or name not in METRICS]
    tables = shard_tables(knowledge.shipped, kind, columns) if knowledge.shipped else ()
    shipped = (from_table(kind, t.filter(pc.is_in(t[column], pa.array(wanted, pa.string())))) for t in tables)
    own = (knowledge.store.read(kind, f'"{value}"') for value in wanted if knowledge.home)
    return chain.from_iterable(chain(shipped, own))


def _unrelated(datasets: dict[str, DatasetRecord], own: Dataset) -> dict[str, DatasetRecord]:
    """Scores that were measured on this very table, or on one that shares its rows, have seen the held-out rows."""
    record = dataset_record(own, Provenance(name=own.content_hash()))
    family = (datasets.get(record.content_hash) or with_family(record, datasets.values())).provenance.family
    return {
        key: other for key, other in datasets.items() if other.task == own.task and other.provenance.family != family
    }


def _distances(own: list[float], datasets: dict[str, DatasetRecord], stored: Iterable[Any]) -> dict[str, float]:
    described = {
        record.dataset: TableDescription.model_validate_json(record.content)
        for record in stored
        if record.feature_version == FEATURE_VERSION and record.dataset in datasets
    }
    others = (_signature(record.shape, described.get(key)) for key, record in datasets.items())
    signatures = np.ma.masked_invalid([own, *others])
    differences = (signatures[1:] - signatures[0]) / (signatures.std(axis=0) + 1e-9)
    return dict(zip(datasets, (differences**2).mean(axis=1).tolist(), strict=True))


def _twin_numbers(algorithm: Algorithm, shape: Shape, metric: Metric) -> np.ndarray:
    """The stored trial of each point, with class weights only where the metric allows them. Not for boosters."""
    space, settings = algorithm.search_space(shape, class_weights=metric.class_weights), algorithm.settings(shape)
    wanted: list[Params] = [params_at(space, point) for point in fixed_points(algorithm.n_settings)]
    return np.array([n if settings[n] == params else settings.index(params) for n, params in enumerate(wanted, 1)])


def _gains(m: Measurement, algorithm: Algorithm, shape: Shape, twins: np.ndarray | None, metric: Metric) -> Any:
    numbers = 1 + len(algorithm.anchors(shape)) + np.arange(algorithm.n_settings)
    if twins is not None and twins.max() < m.n_trials:
        numbers = twins
    if metric.name not in m.scores or not (scores := block_scores(m, metric)):
        return None
    means = scores.held_out[[0, *numbers]].mean(axis=1)
    gains = scale_gain(means - means[0])
    return np.where(np.isnan(gains), np.nan_to_num(gains).min(), gains)


def read_neighbours(
    knowledge: KnowledgeBase,
    algorithms: Sequence[Algorithm],
    metric: Metric,
    splits: TuningSplits,
    table: TableDescription | None,
) -> dict[str, Neighbours]:
    """By the algorithm's name. One that has no current measurement has no entry."""
    if not (datasets := _unrelated(knowledge.datasets(), splits.dataset)):
        return {}
    descriptions = _read(knowledge, "descriptions", "part", [TABLE_PART], metric)
    distances = _distances(_signature(splits.shape, table), datasets, descriptions)
    stored = _read(knowledge, "measurements", "algorithm", [algorithm.key for algorithm in algorithms], metric)
    current = sorted((m for m in stored if m.gives_labels and is_current(m, datasets.get(m.dataset))), key=completeness)
    found = {}
    for algorithm in algorithms:
        twins = None if algorithm.boosting else _twin_numbers(algorithm, splits.shape, metric)
        own = {m.dataset: m for m in current if m.algorithm == algorithm.key}
        nearest = sorted(own, key=lambda key: (distances[key], key))[:NEIGHBOURS]
        gains = {key: _gains(own[key], algorithm, datasets[key].shape, twins, metric) for key in nearest}
        if scored := [key for key in nearest if gains[key] is not None]:
            found[algorithm.name] = Neighbours(*(np.array([of[key] for key in scored]) for of in (distances, gains)))
    return found
