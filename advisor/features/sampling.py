"""The samples that landmarkers and probes run on. They follow from the table alone, never from a clock."""

import math
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from advisor.algorithms import Shape
from advisor.tables import Dataset
from advisor.trials.fitting import PreparedSplit, prepare_split
from advisor.trials.splits import FOLDS, Split, deal
from advisor.trials.user_splits import user_splits

SEED = 1001  # not a seed of the measuring protocol, whose folds probes must not share
PROBE_FOLDS = 3
MAX_ROUNDS = 5
HELD_OUT_ROWS = 2400
HELD_OUT_RAREST = 100
MAX_HELD_OUT_ROWS = 3000
MAX_FEATURES = 1000
MAX_CELLS = 4_000_000
CLASS_FLOOR_TRAIN = 40
CLASS_FLOOR_TEST = 150


@dataclass(frozen=True)
class Sample:
    split: PreparedSplit
    shape: Shape  # of a table whose five-fold fits would train on as many rows


def sample_keeping_rare_classes(rows: np.ndarray, labels: np.ndarray, size: int, floor: int) -> np.ndarray:
    """About `size` of the shuffled `rows`, in the table's class proportions but with `floor` of each class."""
    if len(rows) <= size:
        return rows
    own_labels = labels[rows]
    counts = np.bincount(own_labels)
    floor = max(3, min(floor, size // len(counts)))
    wanted = np.maximum(floor, np.round(counts * size / len(rows))).astype(int)
    kept = np.concatenate([np.flatnonzero(own_labels == label)[:count] for label, count in enumerate(wanted)])
    return rows[np.sort(kept)]


class Sampler:
    """Hands out the same held-out rows with training samples of any size, each encoded once."""

    def __init__(self, dataset: Dataset, shape: Shape) -> None:
        rng = np.random.RandomState(SEED)
        self._dataset = dataset
        self._columns = np.sort(rng.permutation(shape.features)[:MAX_FEATURES])
        share = max(HELD_OUT_ROWS / shape.rows, HELD_OUT_RAREST / min(shape.class_counts))
        splits = user_splits(dataset, PROBE_FOLDS, rng)[: math.ceil(share * PROBE_FOLDS)]
        self.folds = len(splits)
        if share > 1 and dataset.times is None:  # too few rows to hold out, so deal them again
            splits += [split for _ in range(MAX_ROUNDS - 1) for split in user_splits(dataset, PROBE_FOLDS, rng)]
        self._splits = [(rng.permutation(split.train), rng.permutation(split.blocks[0])) for split in splits]
        self.max_folds = len(splits)
        width = max(1, round(shape.width * len(self._columns) / shape.features))
        self.shape = replace(shape, features=len(self._columns), width=width)
        self.max_train_rows = min(max(len(split.train) for split in splits), MAX_CELLS // width)
        self.sample = cache(self._sample)

    def _sample(self, fold: int, train_rows: int) -> Sample:
        labels, (all_train, all_test) = self._dataset.labels, self._splits[fold]
        train = sample_keeping_rare_classes(all_train, labels, train_rows, CLASS_FLOOR_TRAIN)
        test = sample_keeping_rare_classes(all_test, labels, MAX_HELD_OUT_ROWS // self.folds, CLASS_FLOOR_TEST)
        rows = np.concatenate([train, test])
        classes, codes = np.unique(labels[rows], return_inverse=True)
        sampled = replace(
            self._dataset,
            values=self._dataset.values[np.ix_(rows, self._columns)],
            categorical=self._dataset.categorical[self._columns],
            labels=codes,
            class_names=tuple(self._dataset.class_names[index] for index in classes),
        )
        n_blocks = min(math.ceil(PROBE_FOLDS / self.folds), int(np.unique(labels[test], return_counts=True)[1].min()))
        block = deal(labels[test], n_blocks, np.random.RandomState(SEED))
        blocks = tuple(len(train) + np.flatnonzero(block == index) for index in range(n_blocks))
        split = prepare_split(sampled, Split(np.arange(len(train)), blocks))
        stands_for = np.bincount(labels[all_test]) / np.maximum(1, np.bincount(labels[test]))
        shape = Shape(
            rows=len(train) * FOLDS // (FOLDS - 1),
            features=len(self._columns),
            width=split.train_values.shape[1],
            class_counts=tuple(np.bincount(split.train_labels).tolist()),
        )
        return Sample(replace(split, test_weights=stands_for[classes[split.test_labels]]), shape)
