"""Successive halving: many settings on few rows, then the best third on three times as many."""

import math

import numpy as np

from advisor.tuning.grids import grid_points
from advisor.tuning.objective import Objective, Point

FACTOR = 3
MAX_ROUNDS = 3  # on a ninth of the rows, a third, and all
RANDOM_CANDIDATES = 27
GRID_CANDIDATES = 81


def _halve(objective: Objective, points: list[Point]) -> None:
    for rounds_left in reversed(range(MAX_ROUNDS)):
        if len(points) >= FACTOR**rounds_left:
            gains = dict(zip(points, objective.evaluate(points, 1 / FACTOR**rounds_left), strict=True))
            points = sorted(gains, key=gains.__getitem__, reverse=True)[: math.ceil(len(points) / FACTOR)]


def halving_random(objective: Objective, seed: int) -> None:
    rng = np.random.default_rng(seed)
    while objective.wants_more():
        count = min(RANDOM_CANDIDATES, objective.trials_left or RANDOM_CANDIDATES)
        _halve(objective, [tuple(point) for point in rng.random((count, len(objective.space))).tolist()])


def halving_grid(objective: Objective, seed: int) -> None:
    if objective.wants_more():
        _halve(objective, grid_points(objective.space, objective.trials_left or GRID_CANDIDATES))
