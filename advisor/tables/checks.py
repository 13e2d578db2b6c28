"""Warnings about a dataset that can be read but whose scores may mislead."""

import numpy as np

from advisor.files.notices import Notice
from advisor.tables.dataset import Dataset
from advisor.text import quoted

LEAK_SAMPLE_ROWS = 1_000
LEAK_COLUMNS_AT_ONCE = 1_000
LEAK_DISORDER = 0.1
MANY_REPEATS = 0.1
RARE_SHARE_OF_EVEN = 0.2  # of the share that a class would have if all were equal: 10% where there are two


def leak_notices(dataset: Dataset, sources: list[str]) -> list[Notice]:
    """Finds features that sort the classes almost perfectly. `sources` names each feature's column."""
    rows = _balanced_sample(dataset)
    labels = dataset.labels[rows]
    changes_by_chance = len(rows) * (1 - np.square(np.bincount(labels) / len(rows)).sum())
    unavoidable = len(dataset.class_names) - 1
    leaks: dict[str, None] = {}
    for start in range(0, len(sources), LEAK_COLUMNS_AT_ONCE):
        order = np.argsort(dataset.values[rows, start : start + LEAK_COLUMNS_AT_ONCE], axis=0, kind="stable")
        changes = np.count_nonzero(np.diff(labels[order], axis=0), axis=0)
        found = np.flatnonzero(changes - unavoidable <= LEAK_DISORDER * (changes_by_chance - unavoidable))
        leaks.update(dict.fromkeys(sources[start + index] for index in found))
    advice = "all but gives the label away. If it is not known at the time of prediction, give it in --ignore."
    return [Notice("possible_leak", f"Column {quoted(name)} {advice}", name) for name in leaks]


def repeated_rows_notices(dataset: Dataset) -> list[Notice]:
    fingerprints = dataset.labels.astype(np.uint64)
    for count, feature in enumerate(dataset.values.T, 1):
        fingerprints ^= (feature + 0.0).view(np.uint64)
        fingerprints ^= fingerprints >> np.uint64(32)
        fingerprints *= np.uint64(0x9E3779B97F4A7C15)
        if count == 4 and _share_repeated(fingerprints) < MANY_REPEATS:  # more columns can only lower it
            return []
    if (share := _share_repeated(fingerprints)) < MANY_REPEATS:
        return []
    message = (
        f"{share:.0%} of the rows repeat an earlier row. Copies on both sides of a split flatter the scores: "
        "remove them, unless they are separate cases that happen to be alike."
    )
    return [Notice("repeated_rows", message)]


def rare_class_notice(dataset: Dataset) -> Notice | None:
    """The warning to add when the metric is accuracy, if a class is rare."""
    shares = dataset.class_counts / dataset.n_rows
    if shares.min() > RARE_SHARE_OF_EVEN / len(shares):
        return None
    message = (
        f"Class {quoted(dataset.class_names[shares.argmin()])} has only {100 * shares.min():.2g}% of the rows, so "
        "accuracy barely notices it. Use --metric balanced_accuracy, average_precision or auc."
    )
    return Notice("rare_class", message, dataset.target)


def _balanced_sample(dataset: Dataset) -> np.ndarray:
    """Shuffled, so that ties in a feature don't inherit the order of a file sorted by class."""
    rng = np.random.default_rng(0)
    per_class = max(LEAK_SAMPLE_ROWS // len(dataset.class_names), 20)
    members = (np.flatnonzero(dataset.labels == code) for code in range(len(dataset.class_names)))
    return rng.permutation(np.concatenate([rng.choice(rows, min(len(rows), per_class), False) for rows in members]))


def _share_repeated(fingerprints: np.ndarray) -> float:
    return np.count_nonzero(np.diff(np.sort(fingerprints)) == 0) / len(fingerprints)
