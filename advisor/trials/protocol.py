"""The measuring protocol's splits, and what they cost."""

import math
from itertools import combinations

import numpy as np

from advisor.algorithms import Algorithm, Shape
from advisor.tables import Dataset
from advisor.trials.splits import FOLDS, Split, into_blocks, make_splits, scorable

MIN_BLOCKS = 5
# Below either line, choosing on the other folds "gains" 0.005 and more on shuffled labels.
NESTING_ROWS = 3000
NESTING_RAREST = 100
HELD_OUT_ROWS = 2700  # "about 3,000": a tenth less is not worth another fold
HELD_OUT_RAREST = 200
TIME_FOLDS = 2  # so the latest one is a quarter of the rows
CHEAP_SECONDS = 12  # a booster's measurement that costs less gets a second batch of settings


def folds_to_run(shape: Shape) -> int:
    share = max(HELD_OUT_ROWS / shape.rows, HELD_OUT_RAREST / shape.rarest)
    return min(FOLDS, math.ceil(share * FOLDS))


def is_nested(shape: Shape) -> bool:
    return shape.rows < NESTING_ROWS or shape.rarest < NESTING_RAREST


def fold_pairs(folds: int) -> list[tuple[int, int]]:
    return list(combinations(range(folds), 2))


def trial_cost(algorithm: Algorithm, shape: Shape) -> float:
    """Rough CPU seconds of one setting on all the splits."""
    return (folds_to_run(shape) + is_nested(shape) * len(fold_pairs(FOLDS))) * algorithm.cost.fit_seconds(shape)


def protocol_settings(algorithm: Algorithm, shape: Shape) -> list[dict]:
    settings = algorithm.settings(shape)
    is_cheap = algorithm.boosting and len(settings) * trial_cost(algorithm, shape) < CHEAP_SECONDS
    return algorithm.settings(shape, batches=2) if is_cheap else settings


def protocol_splits(dataset: Dataset, shape: Shape, repeat: int = 0) -> tuple[list[Split], list[Split]]:
    """The outer folds and, where nested, a split for each pair of them that leaves both out.

    By time there is one fold, since the rows that an earlier one is scored on would train a later one.
    """
    rng = np.random.RandomState(repeat)
    if dataset.times is None:
        folds = make_splits(dataset, FOLDS, rng)[: folds_to_run(shape)]
    else:
        folds = make_splits(dataset, TIME_FOLDS, rng)[:1]
    if is_nested(shape) and len(folds) >= 3:
        inner = [(np.intersect1d(folds[a].train, folds[b].train), a, b) for a, b in fold_pairs(len(folds))]
        return folds, [
            Split(train, tuple(scorable(dataset, train, folds[f].held_out) for f in pair)) for train, *pair in inner
        ]
    blocks = math.ceil(MIN_BLOCKS / len(folds))
    return [Split(fold.train, into_blocks(dataset, fold.held_out, blocks, rng)) for fold in folds], []


def unscored_folds(dataset: Dataset, shape: Shape) -> list[Split]:
    """The folds of a large table whose rows no measurement is scored on."""
    if dataset.times is not None:
        return []
    return make_splits(dataset, FOLDS, np.random.RandomState(0))[folds_to_run(shape) :]
