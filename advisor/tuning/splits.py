"""Which rows are held out, and how the rest are split for validation."""

from dataclasses import dataclass, replace

import numpy as np

from advisor.algorithms import Shape
from advisor.errors import InputError
from advisor.tables import Dataset
from advisor.trials.protocol import MIN_BLOCKS, folds_to_run
from advisor.trials.splits import FOLDS, Split, into_blocks, make_splits, sample_rows
from advisor.trials.tasks import task_of

SEED = 2002  # neither the protocol's nor the probes'
TIME_FOLDS = 3  # the latest of them is the last sixth of the rows
BLOCK_RAREST = 40  # a fold is scored in blocks, which show its noise, where each gets so many rows of the rarest class
MIN_SAMPLE_ROWS = 60
MIN_SAMPLE_CLASS_ROWS = 5


@dataclass(frozen=True, eq=False)
class TuningSplits:
    """Every split counts rows of `dataset`."""

    dataset: Dataset
    final: Split  # trains on the searched rows, and scores on the held-out rows
    folds: tuple[Split, ...]  # within the searched rows
    shape: Shape  # scales the spaces; it has all the classes, so that a setting also suits the whole table
    seed: int

    @classmethod
    def of(cls, dataset: Dataset, seed: int = 0) -> TuningSplits:
        if len(dataset.cv) == 1:
            raise InputError("bad_option", "Tuning needs a cv of two splits or more: one is held out from the search.")
        seed = (SEED + seed) % 2**32
        rng, whole = np.random.RandomState(seed), Shape.of(dataset)
        final = make_splits(dataset, FOLDS if dataset.times is None else TIME_FOLDS, rng)[0]
        shape, folds = whole.with_rows(len(final.train)), []
        for fold in make_splits(dataset, FOLDS, rng, rows=final.train)[: folds_to_run(shape)]:
            blocks = np.clip(len(fold.held_out) * whole.rarest // whole.rows // BLOCK_RAREST, 1, MIN_BLOCKS)
            folds.append(Split(fold.train, into_blocks(dataset, fold.held_out, int(blocks), rng)))
        return cls(dataset, final, tuple(folds), shape, seed)

    @property
    def held_out(self) -> np.ndarray:
        return self.final.held_out

    def searched(self) -> Dataset:
        """The searched rows as a table of their own, without the classes that they lack."""
        taken = self.dataset.take(self.final.train)
        if taken.class_counts.all():
            return taken
        classes, labels = np.unique(taken.labels, return_inverse=True)
        return replace(taken, labels=labels, class_names=tuple(taken.class_names[c] for c in classes), class_values=())

    def sampled(self, fold: int, row_share: float) -> Split:
        """A fold that trains on a share of its rows."""
        split = self.folds[fold]
        if row_share == 1:
            return split
        size = max(MIN_SAMPLE_ROWS, round(row_share * len(split.train)))
        shuffled = np.random.RandomState(self.seed).permutation(split.train)
        strata = task_of(self.dataset).strata(self.dataset.labels)
        return Split(sample_rows(shuffled, strata, size, MIN_SAMPLE_CLASS_ROWS), split.blocks)
