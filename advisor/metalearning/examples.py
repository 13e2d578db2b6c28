"""The meta-dataset: a row for each dataset, algorithm and metric, with its inputs and its replayed labels."""

import hashlib
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from advisor.advice.inputs import derive_inputs
from advisor.algorithms import ALGORITHMS
from advisor.errors import StoreError
from advisor.features.description import FEATURE_VERSION, Probe, TableDescription
from advisor.knowledge.base import KnowledgeBase
from advisor.knowledge.records import TABLE_PART
from advisor.metalearning.pace import Pace
from advisor.trials.measurement import Measurement
from advisor.trials.metrics import METRICS, Metric
from advisor.trials.replay import held_out_and_choosing, replay, tuning_pays


@dataclass(frozen=True)
class Examples:
    """Two frames with the same rows."""

    labels: pd.DataFrame
    inputs: pd.DataFrame
    pace: Pace

    def where(self, mask: np.ndarray | pd.Series) -> "Examples":
        return Examples(self.labels[mask], self.inputs[mask], self.pace)

    def of(self, metric: str, algorithm: str) -> "Examples":
        return self.where((self.labels["metric"] == metric) & (self.labels["algorithm"] == algorithm))


def family_number(family: str, salt: str) -> int:
    """A fixed random number for a family, so that it keeps its side of a split as the base grows."""
    return int.from_bytes(hashlib.sha256(f"{salt}:{family}".encode()).digest()[:4])


def is_portfolio_family(family: str) -> bool:
    """The quarter of the families that the probes' settings are learned on, and that no reported figure includes."""
    return family_number(family, "portfolio") % 4 == 0


def pays(labels: pd.DataFrame, min_gain: float) -> np.ndarray:
    return tuning_pays(labels["gain"].to_numpy(), labels["gain_to_separate"].to_numpy(), min_gain)


def _labels(
    measurement: Measurement, metric: Metric, table: TableDescription, probe: Probe, pace: Pace
) -> dict[str, Any]:
    replayed = replay(measurement, metric)
    slowdown = pace.slowdown(measurement.algorithm, measurement.speed_index, probe.speed_index)
    # The probes saw every block's rows, so their own pick can't be scored. Each block gets the pick made without it.
    held_out, choosing = (scores[probe.trials[1:]] for scores in held_out_and_choosing(measurement, metric))
    picked = held_out[np.nan_to_num(choosing, nan=-1).argmax(axis=0), np.arange(held_out.shape[1])]
    return {
        "default_score": replayed.default_score,
        "gain": replayed.gain[-1],
        "gain_to_separate": replayed.gain_to_separate[-1],
        "try_first_gain": picked.mean() - replayed.default_score,
        "unprobed_try_first_gain": held_out[0].mean() - replayed.default_score,
        "search_seconds": replayed.search_seconds[-1] * slowdown,
        "seconds_to_beat_default": replayed.seconds_to_beat_default * slowdown,
        "seconds_to_most_gain": replayed.seconds_to_most_gain * slowdown,
        "beats_default": float(np.isfinite(replayed.seconds_to_beat_default)),
        "speed_index": probe.speed_index,  # of the machine whose clock all these seconds are on
        "probe_seconds": probe.total_seconds,
        "table_seconds": table.total_seconds * pace.slowdown(TABLE_PART, table.speed_index, probe.speed_index),
        "search_seconds_curve": replayed.search_seconds * slowdown,
        "gain_curve": replayed.gain,
        "gain_to_separate_curve": replayed.gain_to_separate,
    }


def build_examples(knowledge: KnowledgeBase) -> Examples:
    datasets = knowledge.datasets()
    parts = {(d.dataset, d.part): d.content for d in knowledge.descriptions() if d.feature_version == FEATURE_VERSION}
    probed = [
        (measurement, probe, datasets[measurement.dataset].shape)
        for measurement in knowledge.measurements()
        if measurement.gives_labels and (content := parts.get((measurement.dataset, measurement.algorithm)))
        if (probe := Probe.model_validate_json(content)).status == "ok"
    ]
    pace, labels, inputs = Pace(probed), [], []
    for measurement, probe, _ in probed:
        record = datasets[measurement.dataset]
        table = TableDescription.model_validate_json(parts[measurement.dataset, TABLE_PART])
        identity = {"dataset": record.content_hash, **asdict(record.provenance), "algorithm": measurement.algorithm}
        size = {"rows": record.shape.rows, "features": record.shape.features, "width": record.shape.width}
        for metric in METRICS:
            labels.append(identity | size | {"metric": metric} | _labels(measurement, metric, table, probe, pace))
            inputs.append(derive_inputs(ALGORITHMS[measurement.algorithm], metric, table, probe))
    if not labels:
        raise StoreError("nothing_to_learn", "The knowledge base has no described dataset. Run `advisor collect`.")
    return Examples(pd.DataFrame(labels), pd.DataFrame(inputs, dtype=float).sort_index(axis=1), pace)
