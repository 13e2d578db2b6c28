"""Learns which settings to probe."""

import numpy as np

from advisor.advice.quantities import scale_gain
from advisor.algorithms import ALGORITHMS
from advisor.features.description import Portfolio
from advisor.knowledge.base import KnowledgeBase
from advisor.metalearning.examples import is_portfolio_family
from advisor.trials.measurement import Measurement
from advisor.trials.metrics import METRICS
from advisor.trials.replay import held_out_and_choosing, trial_seconds

METRIC_WEIGHTS = {metric: 3 if metric == "auc" else 1 for metric in METRICS}  # most users keep the default metric
COST_PENALTY = 0.02  # scaled gain that a setting must add for each doubling of the typical trial's time


def _choose(measurements: list[Measurement], count: int) -> list[int]:
    """Greedily, the settings whose best, the default included, gains the most on average."""
    means = np.array([[held_out_and_choosing(m, metric)[0].mean(axis=1) for metric in METRICS] for m in measurements])
    gains = np.nan_to_num(scale_gain(means - means[:, :, :1]), nan=0)  # datasets x metrics x trials
    seconds = np.array([trial_seconds(measurement) for measurement in measurements])
    dearness = np.log2(np.mean(seconds / np.median(seconds, axis=1, keepdims=True), axis=0)).clip(min=0)
    chosen = [0]
    for _ in range(count):
        best = np.maximum(gains, gains[:, :, chosen].max(axis=2, keepdims=True)).mean(axis=0)
        worth = np.average(best, axis=0, weights=list(METRIC_WEIGHTS.values())) - COST_PENALTY * dearness
        worth[chosen] = -np.inf
        chosen.append(int(worth.argmax()))
    return chosen[1:]


def learn_portfolio(knowledge: KnowledgeBase) -> Portfolio:
    datasets = knowledge.datasets()
    usable = [
        m
        for m in knowledge.measurements()
        if m.gives_labels and is_portfolio_family(datasets[m.dataset].provenance.family)
    ]
    return {
        name: _choose([m for m in usable if m.algorithm == name], algorithm.probe_settings)
        for name, algorithm in ALGORITHMS.items()
    }
