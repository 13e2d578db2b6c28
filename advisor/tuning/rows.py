"""Which rows are held out, and how the rest are split for validation."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from advisor.algorithms import Shape
from advisor.tables import Dataset
from advisor.trials.fitting import PreparedSplit, prepare_split
from advisor.trials.metrics import rarer_class
from advisor.trials.splits import FOLDS, Split, folds_to_run
from advisor.trials.user_splits import user_splits

SEED = 2002  # neither the protocol's nor the probes'
TIME_FOLDS = 3  # the latest of them is the last sixth of the rows


@dataclass(frozen=True, eq=False)
class Rows:
    """Every split counts rows of `dataset`."""

    dataset: Dataset
    final: Split  # trains on the searched rows, and scores on the held-out rows
    folds: tuple[Split, ...]  # within the searched rows

    @classmethod
    def of(cls, dataset: Dataset) -> "Rows":
        rng = np.random.RandomState(SEED)
        final = user_splits(dataset, FOLDS if dataset.times is None else TIME_FOLDS, rng)[0]
        searched = keep_rows(dataset, final.train)
        folds = user_splits(searched, FOLDS, rng)[: folds_to_run(searched.n_rows, int(searched.class_counts.min()))]
        return cls(dataset, final, tuple(Split(final.train[f.train], (final.train[f.blocks[0]],)) for f in folds))

    @property
    def held_out(self) -> np.ndarray:
        return self.final.blocks[0]

    @cached_property
    def shape(self) -> Shape:
        """What scales the search spaces. It has all the classes, so that a setting also suits the whole table."""
        return Shape.of(self.dataset).with_rows(len(self.final.train))


def keep_rows(dataset: Dataset, rows: np.ndarray) -> Dataset:
    """The rows as a table of their own, without the classes that they lack."""
    classes, labels = np.unique(dataset.labels[rows], return_inverse=True)
    return replace(dataset.take(rows), labels=labels, class_names=tuple(dataset.class_names[c] for c in classes))


def prepare(dataset: Dataset, split: Split) -> PreparedSplit:
    """Classes are renumbered, since training rows that are split by group or time may lack some."""
    prepared = prepare_split(dataset, split)
    classes, labels = np.unique(prepared.train_labels, return_inverse=True)
    return replace(
        prepared,
        train_labels=labels,
        test_labels=np.searchsorted(classes, prepared.test_labels),
        n_classes=len(classes),
        rarer=rarer_class(dataset.class_counts[classes]),
    )
