"""Finds the column that names the customer, patient or site to which the label belongs.

A model can learn such a label by heart from some of an entity's rows, and is then scored on the others.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from advisor.tables.checks import comparable_labels, differences, mean_difference
from advisor.tables.dataset import Dataset
from advisor.tables.identifiers import names_an_id, runs_one_way

MIN_ENTITIES = 20
MIN_NAMED_ENTITIES = 10
MIN_UNUSUAL_ENTITIES = 4  # with another label than the commonest
MAX_ENTITY_SHARE = 0.2
MIN_REPEATED_SHARE = 0.5
# How much the label may vary within an entity, as a share of how much it varies between any two rows.
MAX_VARIATION = {"classification": 0.15, "regression": 0.03}
MAX_NAMED_VARIATION = {"classification": 0.3, "regression": 0.1}
MIN_NEIGHBOUR_VARIATION = 0.5  # below this, the label follows the number
COLUMNS_AT_ONCE = 500


@dataclass(frozen=True)
class Key:
    """A column that might name entities."""

    values: np.ndarray  # one number per row; NaN is a gap
    ordered: bool  # numbers or dates, as opposed to the codes of a category


def find_entity_column(dataset: Dataset, keys: Mapping[str, Key]) -> str | None:
    labels = comparable_labels(dataset.labels, dataset.task)
    found = [name for name in _screened(dataset, labels, keys) if _is_entity(name, keys[name], dataset, labels)]
    if not found:
        return None
    # Among copies of rows, every column seems to decide the label.
    originals = ~pd.DataFrame(dataset.values, copy=False).duplicated().to_numpy()
    if not originals.all():
        distinct = {name: Key(keys[name].values[originals], keys[name].ordered) for name in found}
        found = [name for name in found if _is_entity(name, distinct[name], dataset, labels[originals])]
    return max(found, key=lambda name: _likeness_to_id(name, keys[name]), default=None)


def _likeness_to_id(name: str, key: Key) -> tuple[bool, bool, int, bool]:
    """An entity's attributes decide its label as its id does, and should stay features."""
    values = pd.unique(key.values[~np.isnan(key.values)])
    return names_an_id(name), _are_whole(values), len(values), not key.ordered


def _are_whole(values: np.ndarray) -> bool:
    return bool((values == np.floor(values)).all())


def _screened(dataset: Dataset, labels: np.ndarray, keys: Mapping[str, Key]) -> Iterator[str]:
    """A quick look at a sample, large enough to hold some 50 pairs where each entity has only two rows."""
    size = min(len(labels), max(2_000, int(10 * len(labels) ** 0.5)))
    rows = np.random.default_rng(0).choice(len(labels), size, replace=False)
    by_chance = mean_difference(labels, dataset.task)
    names = list(keys)
    for start in range(0, len(names), COLUMNS_AT_ONCE):
        block = np.array([keys[name].values[rows] for name in names[start : start + COLUMNS_AT_ONCE]])
        steps = np.diff(np.sort(block, axis=1), axis=1)
        n_ties, n_values = (steps == 0).sum(axis=1), (steps > 0).sum(axis=1) + 1
        for index in np.flatnonzero((n_ties >= MIN_NAMED_ENTITIES) & (n_values >= MIN_NAMED_ENTITIES)):
            in_order = labels[rows[np.argsort(block[index], kind="stable")]]
            within = differences(in_order, dataset.task)[steps[index] == 0].sum()
            if within <= 0.5 * by_chance * n_ties[index] + 2 * (dataset.task == "classification"):
                yield names[start + index]


def _is_entity(name: str, key: Key, dataset: Dataset, labels: np.ndarray) -> bool:
    known = np.flatnonzero(~np.isnan(key.values))
    values, codes, sizes = np.unique(key.values[known], return_inverse=True, return_counts=True)
    repeated = sizes > 1
    whole = _are_whole(values)
    named = whole and names_an_id(name)
    enough = max(MIN_NAMED_ENTITIES if named else MIN_ENTITIES, 2 * len(dataset.class_names))
    if repeated.sum() < enough or sizes.max() > MAX_ENTITY_SHARE * len(labels):
        return False
    if not whole and 2 * len(values) > len(known):  # a measurement with some ties
        return False
    # Ids that were handed out class by class look like a threshold, but they also follow the order of the file.
    numbered_in_order = dataset.task == "classification" and whole and runs_one_way(key.values[known])
    if sizes[repeated].sum() < MIN_REPEATED_SHARE * len(labels) and not numbered_in_order:
        return False
    # Shuffled, so that neighbouring rows of a file sorted by label don't agree for that reason.
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(repeated[codes]))
    order = shuffled[np.argsort(codes[shuffled], kind="stable")]
    in_order, same_value = labels[known[order]], np.diff(codes[order]) == 0
    changes, by_chance = differences(in_order, dataset.task), mean_difference(in_order, dataset.task)
    if changes[same_value].mean() > (MAX_NAMED_VARIATION if named else MAX_VARIATION)[dataset.task] * by_chance:
        return False
    one_each = in_order[np.append(True, ~same_value)]
    if len(one_each) - np.unique(one_each, return_counts=True)[1].max() < MIN_UNUSUAL_ENTITIES:
        return False
    if named or numbered_in_order or not key.ordered:
        return True
    return bool(changes[~same_value].mean() >= MIN_NEIGHBOUR_VARIATION * mean_difference(one_each, dataset.task))
