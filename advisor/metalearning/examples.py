"""The meta-dataset: a row for each dataset, algorithm, metric and baseline, with its inputs and its replayed labels."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from advisor.advice.inputs import Inputs, Leads, as_level, derive_inputs, table_inputs
from advisor.algorithms import ALGORITHMS, Shape
from advisor.errors import StoreError
from advisor.features.description import FEATURE_VERSION, Probe, TableDescription
from advisor.knowledge.base import KnowledgeBase
from advisor.knowledge.records import OWN_BASELINE, TABLE_PART
from advisor.metalearning.families import family_number
from advisor.metalearning.importance import importances, parameter_terms
from advisor.metalearning.pace import Pace
from advisor.metalearning.studies import study_gains
from advisor.trials.measurement import Measurement
from advisor.trials.metrics import Metric
from advisor.trials.replay import (
    TIE,
    BlockScores,
    Replay,
    block_scores,
    drawn_trials,
    replay,
    stand_in_baseline,
    stopped_trees,
    stored_settings,
    tuning_pays,
)
from advisor.trials.tasks import TASKS

STUDY_LABELS = ("study_gain", "study_standard_gain", "study_doublings")


@dataclass(frozen=True)
class Examples:
    """Two frames with the same rows."""

    labels: pd.DataFrame
    inputs: pd.DataFrame
    pace: Pace

    def where(self, mask: np.ndarray | pd.Series) -> Examples:
        return Examples(self.labels[mask], self.inputs[mask], self.pace)

    def of(self, metric: str, algorithm: str) -> Examples:
        """From the library's default."""
        labels = self.labels
        return self.where((labels["metric"] == metric) & (labels["algorithm"] == algorithm) & ~labels["own_baseline"])


def pays(labels: pd.DataFrame, min_gain: float) -> np.ndarray:
    return tuning_pays(labels["gain"].to_numpy(), labels["gain_to_separate"].to_numpy(), min_gain)


def _try_first_labels(measurement: Measurement, probe: Probe, leads: Leads, scores: BlockScores, baseline: int) -> dict:
    gains = np.nan_to_num(scores.held_out - scores.held_out[baseline], nan=-1)
    if probe.scored_apart:
        gain = gains[leads.winner].mean() if leads.winner else np.nan
    else:
        # The probes saw every block's rows, so their own pick can't be scored. A block gets the pick made without it.
        choosing = np.nan_to_num(scores.choosing[leads.trials[1:]], nan=-np.inf)
        picked = np.array(leads.trials[1:])[choosing.argmax(axis=0)]
        wins = choosing.max(axis=0) > scores.choosing[baseline] + TIE
        gain = (gains[picked, np.arange(len(picked))] * wins).mean() if leads.winner else np.nan
    trees = [
        stopped_trees(measurement, leads.trials[place]) or np.nan for place in (leads.best, 1) if measurement.trees.size
    ]
    return {
        "has_try_first": leads.winner is not None,
        "try_first_gain": gain,
        "unprobed_try_first_gain": gains[leads.trials[1]].mean(),
        "try_first_trees": trees[0] if trees else np.nan,
        "unprobed_try_first_trees": trees[1] if trees else np.nan,
    }


def _search_labels(replayed: Replay, slowdown: float) -> dict[str, Any]:
    return {
        "default_score": replayed.baseline_score,
        "gain": replayed.gain[-1],
        "gain_to_separate": replayed.gain_to_separate[-1],
        "search_seconds": replayed.search_seconds[-1] * slowdown,
        "seconds_to_beat_default": replayed.seconds_to_beat_default * slowdown,
        "seconds_to_most_gain": replayed.seconds_to_most_gain * slowdown,
        "beats_default": float(np.isfinite(replayed.seconds_to_beat_default)),
        "search_seconds_curve": replayed.search_seconds * slowdown,
        "gain_curve": replayed.gain,
        "gain_to_separate_curve": replayed.gain_to_separate,
    }


def _labels(
    measurement: Measurement, shape: Shape, table: TableDescription, probes: list[Probe], pace: Pace
) -> Iterator[tuple[Metric, Probe, dict[str, Any]]]:
    """Every metric from the default. From a stored trial, the task's default metric and one other."""
    algorithm, settings = ALGORITHMS[measurement.algorithm], stored_settings(measurement, shape)
    metrics = [metric for metric in TASKS[algorithm.task].metrics if algorithm.serves(metric.name)]
    other = metrics[family_number(measurement.dataset, algorithm.key) % len(metrics)]
    for probe in probes:
        baseline = stand_in_baseline(measurement, shape)[0] if probe.own_baseline else 0
        slowdown = pace.slowdown(algorithm.key, measurement.speed_index, probe.speed_index)
        for metric in dict.fromkeys([metrics[0], other]) if baseline else metrics:
            if (scores := block_scores(measurement, metric, baseline)) is None:
                continue
            drawn = drawn_trials(measurement, settings, shape, metric)
            labels = _search_labels(replay(measurement, scores, drawn[drawn != baseline], baseline), slowdown)
            labels |= _try_first_labels(measurement, probe, Leads.of(probe, metric), scores, baseline)
            means, is_usual = scores.held_out[drawn].mean(axis=1), metric is metrics[0] and not baseline
            labels |= {
                "own_baseline": probe.own_baseline,
                "baseline_rank": (means < scores.held_out[baseline].mean()).mean(),
                "settings_measured": len(drawn),
                "default_level": float(as_level(scores.baseline_score, metric, table)),
                "naive_error": table.naive_errors.get(metric.name, 1.0),
                "gain_after_try_first": labels["gain"] - labels["try_first_gain"],
                "unprobed_gain_after_try_first": labels["gain"] - labels["unprobed_try_first_gain"],
                "importances": importances(parameter_terms([settings[n] for n in drawn]), means) if is_usual else {},
                "speed_index": probe.speed_index,  # of the machine whose clock all these seconds are on
                "probe_seconds": probe.total_seconds,
                "table_seconds": table.total_seconds * pace.slowdown(TABLE_PART, table.speed_index, probe.speed_index),
            }
            yield metric, probe, labels


def build_examples(knowledge: KnowledgeBase) -> Examples:
    datasets = knowledge.datasets()
    measurements = knowledge.measurements(datasets)
    parts = {(d.dataset, d.part): d.content for d in knowledge.descriptions() if d.feature_version == FEATURE_VERSION}
    studies = {
        (m.dataset, m.algorithm): m for m in measurements if m.sampler == "tpe" and m.status == "ok" and not m.repeat
    }

    def probes_of(m: Measurement) -> list[Probe]:
        stored = (parts.get((m.dataset, m.algorithm + suffix)) for suffix in ("", OWN_BASELINE))
        return [probe for content in stored if content and (probe := Probe.model_validate_json(content)).status == "ok"]

    table_of = cache(lambda dataset: TableDescription.model_validate_json(parts[dataset, TABLE_PART]))
    inputs_of = cache(lambda dataset, metric: table_inputs(table_of(dataset), metric))
    probed = [
        (m, probes, datasets[m.dataset].shape) for m in measurements if m.gives_labels and (probes := probes_of(m))
    ]
    pace, labels, inputs = Pace((m, probes[0], shape) for m, probes, shape in probed), [], list[Inputs]()
    for m, probes, shape in probed:
        record, table, study = datasets[m.dataset], table_of(m.dataset), studies.get((m.dataset, m.algorithm))
        identity = {"dataset": m.dataset, **asdict(record.provenance), "task": record.task, "algorithm": m.algorithm}
        size = {"rows": shape.rows, "features": shape.features, "width": shape.width}
        for metric, probe, found in _labels(m, shape, table, probes, pace):
            was_studied = metric is TASKS[record.task].metrics[0] and not probe.own_baseline
            of_study = study_gains(study, m, shape) if study and was_studied else dict.fromkeys(STUDY_LABELS, np.nan)
            labels.append(identity | size | {"metric": metric.name} | found | of_study)
            inputs.append(derive_inputs(ALGORITHMS[m.algorithm], metric, table, probe, inputs_of(m.dataset, metric)))
    if not labels:
        raise StoreError("nothing_to_learn", "The knowledge base has no described dataset. Run `advisor collect`.")
    return Examples(pd.DataFrame(labels), pd.DataFrame(inputs, dtype=float).sort_index(axis=1), pace)
