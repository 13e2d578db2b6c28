"""Learns which settings to probe."""

from collections import defaultdict

import numpy as np

from advisor.advice.quantities import scale_gain
from advisor.algorithms import ALGORITHMS, Algorithm, Shape
from advisor.algorithms.record import weighs_classes
from advisor.features.description import Portfolio
from advisor.knowledge.base import KnowledgeBase
from advisor.metalearning.families import is_portfolio_family
from advisor.trials.measurement import Measurement
from advisor.trials.replay import block_scores, trial_seconds
from advisor.trials.tasks import TASKS

MIN_DATASETS = 8
COST_PENALTY = 0.02  # scaled gain that a setting must add for each doubling of the typical trial's time
_IMBALANCED = Shape(1000, 10, 10, (700, 300))  # which trials weigh the classes is the same on every table


def _gains(measurements: list[Measurement], algorithm: Algorithm, *, class_weights: bool | None) -> np.ndarray:
    """Datasets and metrics x the first trials, scaled. The task's default metric counts three times."""
    metrics = TASKS[algorithm.task].metrics
    wanted = [
        m
        for m in (metrics[0], metrics[0], *metrics)
        if algorithm.serves(m.name) and class_weights in (None, m.class_weights)
    ]
    scores = [scores for m in measurements for metric in wanted if (scores := block_scores(m, metric))]
    means = np.array([own.held_out[: algorithm.n_settings + 1].mean(axis=1) for own in scores])
    return np.nan_to_num(scale_gain(means - means[:, :1]), nan=0)


def _choose(measurements: list[Measurement], algorithm: Algorithm) -> list[int]:
    """Greedily, the settings whose best, the default included, gains the most on average.

    None of them weighs the classes. One that does is added, for the metrics that allow it.
    """
    seconds = np.array([trial_seconds(m)[: algorithm.n_settings + 1] for m in measurements])
    dearness = np.log2(np.mean(seconds / np.median(seconds, axis=1, keepdims=True), axis=0)).clip(min=0)
    weighted = np.array([weighs_classes(params) for params in algorithm.settings(_IMBALANCED)[: len(dearness)]])
    chosen = [0]

    def add(gains: np.ndarray, allowed: np.ndarray) -> None:
        best = np.maximum(gains, gains[:, chosen].max(axis=1, keepdims=True)).mean(axis=0)
        worth = np.where(allowed, best - COST_PENALTY * dearness, -np.inf)
        worth[chosen] = -np.inf
        chosen.append(int(worth.argmax()))

    gains = _gains(measurements, algorithm, class_weights=None)
    for _ in range(min(algorithm.probe_settings, int((~weighted).sum()) - 1)):
        add(gains, ~weighted)
    if weighted.any():
        add(_gains(measurements, algorithm, class_weights=True), weighted)
    return chosen[1:]


def learn_portfolio(knowledge: KnowledgeBase) -> Portfolio:
    """For the algorithms that have measurements to learn from. A booster probes its anchors instead."""
    datasets, usable = knowledge.datasets(), defaultdict(list)
    for m in knowledge.measurements(datasets):
        if m.gives_labels and is_portfolio_family(datasets[m.dataset].provenance.family):
            usable[m.algorithm].append(m)
    portfolio: Portfolio = {}
    for key, algorithm in ALGORITHMS.items():
        if len(usable[key]) < MIN_DATASETS and algorithm.name in portfolio:  # its classifier has much the same space
            portfolio[key] = portfolio[algorithm.name][: algorithm.probe_settings]
        elif usable[key] and not algorithm.boosting:
            portfolio[key] = _choose(usable[key], algorithm)
    return portfolio
