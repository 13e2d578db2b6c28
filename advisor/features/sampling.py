"""The samples that landmarkers and probes run on. They follow from the table and the seed, never from a clock."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from advisor.algorithms import Shape
from advisor.tables import Dataset
from advisor.trials.protocol import unscored_folds
from advisor.trials.splits import FOLDS, Split, into_blocks, make_splits, sample_rows
from advisor.trials.tasks import task_of

SEED = 1001  # not a seed of the measuring protocol, whose folds probes must not share
PROBE_FOLDS = 3
MAX_ROUNDS = 5
HELD_OUT_ROWS = 2400
HELD_OUT_RAREST = 100
MIN_SCORED_ROWS = 3000  # where the table has them
MAX_SCORED_ROWS = 50_000
MAX_FEATURES = 1000
CLASS_FLOOR_TRAIN = 40
CLASS_FLOOR_TEST = 150


@dataclass(frozen=True)
class Sample:
    split: Split
    shape: Shape  # of a table whose five-fold fits would train on as many rows


class Sampler:
    """Hands out nested training samples of any size, each with held-out rows.

    Given a search's `folds`, it keeps within them. Its largest samples are then those very folds.
    """

    def __init__(self, dataset: Dataset, shape: Shape, seed: int = 0, folds: Sequence[Split] = ()) -> None:
        rng = np.random.RandomState((SEED + seed) % 2**32)
        columns = np.sort(rng.permutation(shape.features)[:MAX_FEATURES])
        if len(columns) < shape.features:
            dataset = replace(dataset, values=dataset.values[:, columns], categorical=dataset.categorical[columns])
        self.dataset, self.strata = dataset, task_of(dataset).strata(dataset.labels)
        self.shape = replace(
            shape, features=len(columns), width=max(1, round(shape.width * len(columns) / shape.features))
        )

        share = max(HELD_OUT_ROWS / shape.rows, HELD_OUT_RAREST / shape.rarest)
        # A large table has rows enough to be probed on others than it is measured on, which keeps our record honest.
        splits = unscored_folds(dataset, shape) if share <= 2 / FOLDS and not (seed or dataset.cv or folds) else []
        self.is_scored_apart = len(splits) >= share * FOLDS
        if self.is_scored_apart:
            self.folds = math.ceil(share * FOLDS)
        elif folds:
            splits, self.folds = list(folds), min(len(folds), math.ceil(share * FOLDS))
        else:
            splits = make_splits(dataset, PROBE_FOLDS, rng)
            self.folds = min(len(splits), math.ceil(share * (len(splits) if dataset.cv else PROBE_FOLDS)), FOLDS)
        self.is_short_of_rows = share > 1 and dataset.times is None and not (dataset.cv or folds)
        if self.is_short_of_rows:  # so deal them again
            splits += [split for _ in range(MAX_ROUNDS - 1) for split in make_splits(dataset, PROBE_FOLDS, rng)]
        self._splits = [(rng.permutation(split.train), rng.permutation(split.held_out)) for split in splits]
        self.max_folds, self._given = len(splits), folds
        self.max_train_rows = max(len(split.train) for split in splits[: self.folds])
        self.sample = cache(self._sample)

    def _sample(self, fold: int, train_rows: int, scored_like: int | None = None) -> Sample:
        """`scored_like` takes the held-out rows of a sample of another size."""
        if self._given and train_rows >= self.max_train_rows:
            return Sample(self._given[fold], self.shape)
        dataset, strata, (all_train, all_test) = self.dataset, self.strata, self._splits[fold]
        train = sample_rows(all_train, strata, train_rows, CLASS_FLOOR_TRAIN)
        scored = min(MAX_SCORED_ROWS, max(MIN_SCORED_ROWS // self.folds, (scored_like or train_rows) // 4))
        test = sample_rows(all_test, strata, scored, CLASS_FLOOR_TEST)
        n_blocks = 1 if self.folds >= PROBE_FOLDS else math.ceil(4 / self.folds)
        n_blocks = min(n_blocks, int(np.unique(strata[test], return_counts=True)[1].min()))
        blocks = into_blocks(dataset, test, n_blocks, np.random.RandomState(SEED))
        stands_for = np.bincount(strata[all_test]) / np.maximum(1, np.bincount(strata[test]))
        counts = np.bincount(strata[train], minlength=self.shape.classes).clip(min=1)[: self.shape.classes]
        shape = replace(self.shape, rows=len(train) * FOLDS // (FOLDS - 1), class_counts=tuple(counts.tolist()))
        return Sample(Split(train, blocks, stands_for[strata[np.concatenate(blocks)]]), shape)
