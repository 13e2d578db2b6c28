"""Which rows each fit of the measuring protocol trains on and is scored on."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np

FOLDS = 5
MIN_BLOCKS = 5
# Below either line, choosing on the other folds "gains" 0.005 and more on shuffled labels.
NESTING_ROWS = 3000
NESTING_RAREST = 100
HELD_OUT_ROWS = 2700  # "about 3,000": a tenth less is not worth another fold
HELD_OUT_RAREST = 200
FOLD_PAIRS = tuple(combinations(range(FOLDS), 2))


@dataclass(frozen=True)
class Split:
    """One fit: its training rows, and the blocks of other rows that it is scored on, one by one."""

    train: np.ndarray
    blocks: tuple[np.ndarray, ...]


def deal(labels: np.ndarray, parts: int, rng: np.random.RandomState) -> np.ndarray:
    """A part for each row, stratified: every class is shuffled and dealt out like cards."""
    shuffled = rng.permutation(len(labels))
    part = np.empty(len(labels), dtype=int)
    part[shuffled[np.argsort(labels[shuffled], kind="stable")]] = np.arange(len(labels)) % parts
    return part


def folds_to_run(rows: int, rarest: int) -> int:
    share = max(HELD_OUT_ROWS / rows, HELD_OUT_RAREST / rarest)
    return min(FOLDS, math.ceil(share * FOLDS))


def is_nested(rows: int, rarest: int) -> bool:
    return rows < NESTING_ROWS or rarest < NESTING_RAREST


def count_fits(rows: int, rarest: int) -> int:
    return folds_to_run(rows, rarest) + is_nested(rows, rarest) * len(FOLD_PAIRS)


def protocol_splits(labels: np.ndarray, repeat: int = 0) -> list[Split]:
    """The outer folds, then where nested one split for each of FOLD_PAIRS that leaves both folds out."""
    rng = np.random.RandomState(repeat)
    fold = deal(labels, FOLDS, rng)
    rarest = int(np.bincount(labels).min())
    n_folds = folds_to_run(len(labels), rarest)
    blocks_per_fold = math.ceil(MIN_BLOCKS / n_folds)
    splits = []
    for index in range(n_folds):
        held_out = np.flatnonzero(fold == index)
        block = deal(labels[held_out], blocks_per_fold, rng)
        splits.append(Split(np.flatnonzero(fold != index), tuple(held_out[block == b] for b in range(blocks_per_fold))))
    if is_nested(len(labels), rarest):
        for pair in FOLD_PAIRS:
            splits.append(Split(np.flatnonzero(~np.isin(fold, pair)), tuple(np.flatnonzero(fold == f) for f in pair)))
    return splits
