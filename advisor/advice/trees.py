"""A sum of regression trees as plain arrays, so that answering needs numpy alone and nothing is unpickled."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

MISSING = -1e6  # stands for NaN in training and in answering


def without_gaps(inputs: np.ndarray) -> np.ndarray:
    return np.where(np.isfinite(inputs), inputs, MISSING).astype(np.float32)


@dataclass(frozen=True)
class Trees:
    """The nodes of all trees in one list. A leaf is its own child; a row goes left if it is at most the threshold."""

    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    children: np.ndarray  # nodes x (left, right)
    value: np.ndarray

    def _levels(self, inputs: np.ndarray) -> Iterator[np.ndarray]:
        """Rows x trees: where each row stands in each tree, from the roots down to the leaves."""
        inputs, rows = without_gaps(inputs), np.arange(len(inputs))[:, None]
        nodes = np.tile(self.roots, (len(inputs), 1))
        while True:
            yield nodes
            goes_right = inputs[rows, self.feature[nodes]] > self.threshold[nodes]
            below = self.children[nodes, goes_right.view(np.uint8)]
            if np.array_equal(below, nodes):
                return
            nodes = below

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        *_, leaves = self._levels(inputs)
        return self.value[leaves].sum(axis=1, dtype=float)

    def contributions(self, row: np.ndarray) -> np.ndarray:
        """How far the splits on each feature moved this row's prediction."""
        path = np.vstack(list(self._levels(row[None])))
        steps = np.diff(self.value[path], axis=0)
        return np.bincount(self.feature[path[:-1]].ravel(), steps.ravel(), minlength=len(row))
