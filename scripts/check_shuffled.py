"""The protocol's own test: with shuffled labels, tuning must gain nothing. Nothing is stored.

Usage: python scripts/check_shuffled.py FOLDER [--algorithm NAME] [--side above] [--tables 14]
It takes the folder's cheapest tables on each side of the nesting line.
"""

import argparse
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
SIDES = {"below": True, "above": False}
MAX_SECONDS = 80  # by the cost model, for one measurement
TOLERANCE = 0.003


def side_is_nested(dataset: Dataset) -> bool:
    return is_nested(dataset.n_rows, dataset.class_counts.min())


def shuffled_gain(dataset: Dataset, name: str, seed: int, sandbox: Sandbox) -> tuple[tuple[str, bool], float]:
    shuffled = replace(dataset, labels=np.random.default_rng(seed).permutation(dataset.labels))
    measurement, _ = measure(shuffled, ALGORITHMS[name], sandbox)
    return (name, side_is_nested(dataset)), replay(measurement, "auc").gain[-1]


def main(folder: Path, algorithm: str | None, side: str | None, tables: int) -> None:
    datasets, tasks = [candidate.fetch()[1] for candidate in folder_candidates(folder)], []
    for name in [algorithm] if algorithm else CHECKED:
        costs = [estimate_seconds(ALGORITHMS[name], Shape.of(dataset)) for dataset in datasets]
        affordable = [index for index in np.argsort(costs).tolist() if costs[index] <= MAX_SECONDS]
        for nested in [SIDES[side]] if side else SIDES.values():
            chosen = [index for index in affordable if side_is_nested(datasets[index]) == nested][:tables]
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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--algorithm", choices=ALGORITHMS)
    parser.add_argument("--side", choices=SIDES)
    parser.add_argument("--tables", type=int, default=14)
    main(**vars(parser.parse_args()))
