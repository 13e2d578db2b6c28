"""Which rows a fit trains on and is scored on: at random, by group, by time, or by a user's splitter."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from advisor.errors import InputError
from advisor.tables import Dataset
from advisor.trials.tasks import task_of

FOLDS = 5
MIN_KEPT_SHARE = 0.5  # of a stretch of time, once the rows of known groups are left out; with less, it is a panel
PANEL_FOLDS = 3


@dataclass(frozen=True, eq=False)
class Split:
    """One fit: its training rows, and the blocks of other rows that it is scored on, one by one."""

    train: np.ndarray
    blocks: tuple[np.ndarray, ...]
    weights: np.ndarray | None = None  # of the held-out rows, where they are not in the table's class proportions

    @property
    def held_out(self) -> np.ndarray:
        return np.concatenate(self.blocks)

    @cached_property
    def key(self) -> str:
        digest = hashlib.sha1(usedforsecurity=False)
        for rows in (self.train, *self.blocks):
            digest.update(np.ascontiguousarray(rows).data)
            digest.update(b"|")
        return digest.hexdigest()


def splitting_of(dataset: Dataset) -> str:
    """What keeps the rows of a table together."""
    kinds = {"groups": dataset.groups, "time": dataset.times, "copies": dataset.copies}
    return "+".join(kind for kind, values in kinds.items() if values is not None) or "rows"


def _stratified(strata: np.ndarray, parts: int, rng: np.random.RandomState) -> np.ndarray:
    """A part for each row: every stratum is shuffled and dealt out like cards."""
    shuffled = rng.permutation(len(strata))
    part = np.empty(len(strata), dtype=int)
    part[shuffled[np.argsort(strata[shuffled], kind="stable")]] = np.arange(len(strata)) % parts
    return part


def _units(dataset: Dataset) -> np.ndarray | None:
    return dataset.copies if dataset.groups is None else dataset.groups


def _assign_at_random(dataset: Dataset, rows: np.ndarray, parts: int, rng: np.random.RandomState) -> np.ndarray:
    strata, units = task_of(dataset).strata(dataset.labels[rows]), _units(dataset)
    if units is None:
        return _stratified(strata, parts, rng)
    _, unit, sizes = np.unique(units[rows], return_inverse=True, return_counts=True)
    # A group is dealt as its rarest class, which most needs to reach every part, and among groups of like size.
    rarity = np.full(len(sizes), len(rows))
    np.minimum.at(rarity, unit, np.argsort(np.argsort(np.bincount(strata), kind="stable"))[strata])
    return _stratified(rarity * 64 + np.log2(sizes).astype(int), parts, rng)[unit]


def into_blocks(dataset: Dataset, rows: np.ndarray, count: int, rng: np.random.RandomState) -> tuple[np.ndarray, ...]:
    """Parts of some held-out rows that are as independent of each other as folds are."""
    if dataset.times is not None and _units(dataset) is None:
        parts = np.array_split(rows[np.argsort(dataset.times[rows], kind="stable")], count)
    else:
        block = _assign_at_random(dataset, rows, count, rng)
        parts = [rows[block == index] for index in range(count)]
    return tuple(part for part in parts if len(part))


def sample_rows(rows: np.ndarray, strata: np.ndarray, size: int, floor: int) -> np.ndarray:
    """About `size` of the shuffled `rows`, in the strata's proportions but with `floor` of each."""
    if len(rows) <= size:
        return rows
    own = strata[rows]
    counts = np.bincount(own)
    floor = max(3, min(floor, size // len(counts)))
    wanted = np.maximum(floor, np.round(counts * size / len(rows))).astype(int)
    kept = np.concatenate([np.flatnonzero(own == stratum)[:count] for stratum, count in enumerate(wanted)])
    return rows[np.sort(kept)]


def _by_time(
    dataset: Dataset, rows: np.ndarray, folds: int, rng: np.random.RandomState
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Latest first. Cuts fall between distinct times, and the earliest fold still trains on half of the rows."""
    assert dataset.times is not None
    times, units = dataset.times[rows], _units(dataset)
    cuts = np.unique(np.quantile(times, np.linspace(0.5, 1, folds + 1)[:-1], method="higher"))
    for number, (start, end) in enumerate(zip(cuts[::-1], [np.inf, *cuts[:0:-1]], strict=True)):
        train, test = times < start, (times >= start) & (times < end)
        if units is not None:
            is_new = ~np.isin(units[rows], units[rows][train])
            if dataset.groups is not None and is_new[test].mean() < MIN_KEPT_SHARE:
                # The same groups run through every period, so some are left out of training to be scored later.
                is_new |= _assign_at_random(dataset, rows, PANEL_FOLDS, rng) == number % PANEL_FOLDS
            train, test = train & ~is_new, test & is_new
        yield rows[train], rows[test]


def _by_cv(dataset: Dataset, rows: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Most training rows first, and of equals the last: in a series, that is the latest."""
    positions = rows if dataset.source_rows is None else dataset.source_rows[rows]
    pairs = [(rows[np.isin(positions, train)], rows[np.isin(positions, test)]) for train, test in dataset.cv[::-1]]
    return sorted(pairs, key=lambda pair: -len(pair[0]))


def scorable(dataset: Dataset, train: np.ndarray, held_out: np.ndarray) -> np.ndarray:
    """The held-out rows, less those of a class that the training rows lack."""
    return held_out[task_of(dataset).can_score(dataset.labels[train], dataset.labels[held_out])]


def make_splits(
    dataset: Dataset, folds: int, rng: np.random.RandomState, *, rows: np.ndarray | None = None
) -> list[Split]:
    """Up to `folds` splits of one block each, or the user's own, of the whole table or of some of its rows."""
    rows = np.arange(dataset.n_rows) if rows is None else rows
    pairs: Iterable[tuple[np.ndarray, np.ndarray]]
    if dataset.cv:
        pairs = _by_cv(dataset, rows)
    elif dataset.times is not None:
        pairs = _by_time(dataset, rows, folds, rng)
    else:
        fold = _assign_at_random(dataset, rows, folds, rng)
        pairs = ((rows[fold != index], rows[fold == index]) for index in range(folds))
    splits = [Split(train, (scorable(dataset, train, test),)) for train, test in pairs if len(train)]
    if usable := [split for split in splits if len(np.unique(dataset.labels[split.blocks[0]])) >= 2]:
        return usable
    raise InputError(
        "no_usable_split",
        f"No split by {splitting_of(dataset).replace('+', ' and ') if not dataset.cv else 'cv'} has two different "
        "labels on both of its sides, so nothing can be scored. Check the target and the columns that split it.",
    )
