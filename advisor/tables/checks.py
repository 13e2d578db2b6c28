"""Warnings about a dataset that can be read but whose scores may mislead."""

import numpy as np
import pandas as pd

from advisor.files.notices import Notice
from advisor.tables.dataset import Dataset, TaskName
from advisor.text import option, quoted

LEAK_SAMPLE_ROWS = 1_000
LEAK_COLUMNS_AT_ONCE = 1_000
LEAK_DISORDER = {"classification": 0.1, "regression": 0.005}
MIN_SAME_LEVEL = 0.8
RARE_SHARE_OF_EVEN = 0.2  # of the share that a class would have if all were equal: 10% where there are two


def comparable_labels(labels: np.ndarray, task: TaskName) -> np.ndarray:
    """Class codes, or the ranks of amounts, so that neither their unit nor a few outliers matter."""
    return labels if task == "classification" else pd.Series(labels).rank(pct=True).to_numpy()


def differences(labels: np.ndarray, task: TaskName) -> np.ndarray:
    """How far each of some comparable labels is from the next."""
    steps = np.diff(labels, axis=0)
    return steps != 0 if task == "classification" else np.square(steps)


def mean_difference(labels: np.ndarray, task: TaskName) -> float:
    """The mean of `differences` in a random order."""
    return 1 - np.square(np.bincount(labels) / len(labels)).sum() if task == "classification" else 2 * labels.var()


def leak_notices(dataset: Dataset, sources: list[str]) -> list[Notice]:
    """Finds features that sort the labels almost perfectly. `sources` names each feature's column."""
    rows = _balanced_sample(dataset)
    labels = comparable_labels(dataset.labels[rows], dataset.task)
    by_chance = mean_difference(labels, dataset.task)
    unavoidable = differences(np.sort(labels), dataset.task).sum()
    allowed = LEAK_DISORDER[dataset.task]
    leaks: dict[str, None] = {}
    for start in range(0, len(sources), LEAK_COLUMNS_AT_ONCE):
        block = dataset.values[rows, start : start + LEAK_COLUMNS_AT_ONCE]
        order = np.argsort(block, axis=0, kind="stable")
        changes = differences(labels[order], dataset.task)
        found = changes.sum(axis=0) - unavoidable <= allowed * (len(rows) * by_chance - unavoidable)
        # The order of a category's levels means nothing, so only the changes within a level count.
        for index in np.flatnonzero(dataset.categorical[start : start + LEAK_COLUMNS_AT_ONCE]):
            same_level = np.diff(np.nan_to_num(block[order[:, index], index], nan=-1)) == 0
            if same_level.mean() >= MIN_SAME_LEVEL:
                found[index] |= changes[same_level, index].mean() <= allowed / 2 * by_chance
        leaks.update(dict.fromkeys(sources[start + index] for index in np.flatnonzero(found)))
    advice = (
        f"all but gives the label away. If it is not known at the time of prediction, give it in {option('ignore')}."
    )
    return [Notice("possible_leak", f"Column {quoted(name)} {advice}", name) for name in leaks]


def repeated_rows_notices(dataset: Dataset) -> list[Notice]:
    if dataset.copies is None:
        return []
    share = 1 - (dataset.copies.max() + 1) / dataset.n_rows
    message = f"{share:.0%} of the rows are copies of an earlier row. Copies were kept on one side of every split."
    return [Notice("repeated_rows", message)]


def rare_class_notice(dataset: Dataset) -> Notice | None:
    """The warning to add when the metric is accuracy, if a class is rare."""
    shares = dataset.class_counts / dataset.n_rows
    if dataset.task == "regression" or shares.min() > RARE_SHARE_OF_EVEN / len(shares):
        return None
    message = (
        f"Class {quoted(dataset.class_names[shares.argmin()])} has only {100 * shares.min():.2g}% of the rows, so "
        f"accuracy barely notices it. Give {option('metric')} as balanced_accuracy, average_precision or auc."
    )
    return Notice("rare_class", message, dataset.target)


def _balanced_sample(dataset: Dataset) -> np.ndarray:
    """Shuffled, so that ties in a feature don't inherit the order of a file sorted by class."""
    rng = np.random.default_rng(0)
    strata = dataset.labels
    if dataset.task == "regression":  # one amount, often zero, can fill nearly all rows
        usual = dataset.labels == np.median(dataset.labels)
        strata = usual.astype(int) if 0.5 < usual.mean() < 1 else np.zeros(dataset.n_rows, dtype=int)
    n_strata = len(dataset.class_names) or strata.max() + 1
    size = max(LEAK_SAMPLE_ROWS // n_strata, 20)
    members = (np.flatnonzero(strata == code) for code in range(n_strata))
    return rng.permutation(np.concatenate([rng.choice(rows, min(len(rows), size), False) for rows in members]))
