"""Splits of a user's table that honour its groups and its order in time."""

import numpy as np

from advisor.errors import InputError
from advisor.tables import Dataset
from advisor.trials.splits import Split, deal


def _by_time(dataset: Dataset, times: np.ndarray, folds: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Latest first. Cuts fall between distinct times, and the earliest fold still trains on half of the rows."""
    cuts = np.unique(np.nanquantile(times, np.linspace(0.5, 1, folds + 1)[:-1], method="higher"))
    pairs = []
    for start, end in zip(cuts, [*cuts[1:], np.inf], strict=True):
        train, test = times < start, (times >= start) & (times < end)
        if dataset.groups is not None:
            test &= ~np.isin(dataset.groups, dataset.groups[train])
        pairs.append((train, test))
    return pairs[::-1]


def _at_random(dataset: Dataset, folds: int, rng: np.random.RandomState) -> list[tuple[np.ndarray, np.ndarray]]:
    if dataset.groups is None:
        fold = deal(dataset.labels, folds, rng)
    else:
        _, group = np.unique(dataset.groups, return_inverse=True)
        # A group is dealt as its rarest class, which most needs to reach every fold.
        rarity = np.full(group.max() + 1, dataset.n_rows)
        np.minimum.at(rarity, group, np.argsort(np.argsort(dataset.class_counts))[dataset.labels])
        fold = deal(rarity, folds, rng)[group]
    return [(fold != index, fold == index) for index in range(folds)]


def user_splits(dataset: Dataset, folds: int, rng: np.random.RandomState) -> list[Split]:
    """Up to `folds` splits of one block each. Held-out rows of a class that the training rows lack are left out."""
    pairs = _at_random(dataset, folds, rng) if dataset.times is None else _by_time(dataset, dataset.times, folds)
    splits = []
    for train, test in pairs:
        trained_on = np.bincount(dataset.labels[train], minlength=len(dataset.class_names)) > 0
        held_out = np.flatnonzero(test & trained_on[dataset.labels])
        if np.count_nonzero(np.bincount(dataset.labels[held_out])) >= 2:
            splits.append(Split(np.flatnonzero(train), (held_out,)))
    if not splits:
        raise InputError(
            "no_usable_split",
            "No split by the group or time column has two classes on both of its sides. "
            "Check that column, or leave the option out.",
        )
    return splits
