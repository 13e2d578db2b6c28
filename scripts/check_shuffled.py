"""The protocol's own test: with shuffled labels, tuning must gain nothing. Nothing is stored.

Usage: python scripts/check_shuffled.py FOLDER
"""

import sys
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

import joblib
import numpy as np

from advisor.algorithms import ALGORITHMS, Shape
from advisor.collection.sources import folder_candidates
from advisor.collection.workers import run_tasks
from advisor.tables import Dataset
from advisor.trials.measure import estimate_seconds, measure
from advisor.trials.replay import replay
from advisor.trials.sandbox import Sandbox
from advisor.trials.splits import is_nested

CHECKED = ("decision_tree", "svm", "lightgbm")
TABLES_A_SIDE = 14
MAX_SECONDS = 80  # by the cost model, for one measurement
TOLERANCE = 0.003


def side_is_nested(dataset: Dataset) -> bool:
    return is_nested(dataset.n_rows, dataset.class_counts.min())


def shuffled_gain(dataset: Dataset, name: str, seed: int, sandbox: Sandbox) -> tuple[tuple[str, bool], float]:
    shuffled = replace(dataset, labels=np.random.default_rng(seed).permutation(dataset.labels))
    measurement, _ = measure(shuffled, ALGORITHMS[name], sandbox)
    return (name, side_is_nested(dataset)), replay(measurement, "auc").gain[-1]


def main(folder: Path) -> None:
    datasets, tasks = [candidate.fetch()[1] for candidate in folder_candidates(folder)], []
    for name in CHECKED:
        costs = [estimate_seconds(ALGORITHMS[name], Shape.of(dataset)) for dataset in datasets]
        affordable = [index for index in np.argsort(costs).tolist() if costs[index] <= MAX_SECONDS]
        for nested in (True, False):
            chosen = [index for index in affordable if side_is_nested(datasets[index]) == nested][:TABLES_A_SIDE]
            tasks += [partial(shuffled_gain, datasets[index], name, index) for index in chosen]
    gains = defaultdict(list)
    with run_tasks(tasks, workers=joblib.cpu_count()) as results:
        for key, gain in results:
            gains[key].append(gain)
    for (name, nested), own in sorted(gains.items()):
        mean, error = np.mean(own), np.std(own, ddof=1) / np.sqrt(len(own))
        verdict = "zero" if abs(mean) <= max(TOLERANCE, error) else "NOT ZERO"
        side = "below" if nested else "above"
        print(f"{name:14} {side} the line: {mean:+.4f}, standard error {error:.4f}, {len(own)} tables: {verdict}")
        print(f"{'':14} {np.sort(own).round(3).tolist()}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
