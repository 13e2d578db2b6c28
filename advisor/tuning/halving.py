"""scikit-learn's successive halving: many settings on few rows, then the best third on three times as many."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from advisor.tuning.grids import grid_points
from advisor.tuning.objective import Objective, Point

FACTOR = 3
NINTHS = FACTOR**2  # three rounds: a ninth of the rows, a third, and all
RANDOM_CANDIDATES = 27
GRID_CANDIDATES = 81


class _Candidate(BaseEstimator):  # type: ignore[misc]
    """Stands in for an estimator: scikit-learn picks the survivors, and the objective does the fitting."""

    def __init__(self, point: Point = (), ninths: int = NINTHS) -> None:
        self.point = point
        self.ninths = ninths

    def fit(self, *_: Any) -> "_Candidate":
        return self


def _halve(objective: Objective, points: list[Point]) -> None:
    from sklearn.experimental import enable_halving_search_cv  # noqa: F401
    from sklearn.model_selection import HalvingGridSearchCV

    rounds_before_last = sum(len(points) >= size for size in (FACTOR, NINTHS))
    HalvingGridSearchCV(
        _Candidate(),
        {"point": points},
        factor=FACTOR,
        resource="ninths",
        min_resources=NINTHS // FACTOR**rounds_before_last,
        max_resources=NINTHS,
        scoring=lambda candidate, *_: objective.evaluate(candidate.point, row_share=candidate.ninths / NINTHS),
        cv=[([0], [1])],
        refit=False,
        error_score="raise",
        return_train_score=False,
        n_jobs=1,
    ).fit(np.zeros((2, 1)))


def halving_random(objective: Objective, seed: int) -> None:
    rng = np.random.default_rng(seed)
    while objective.wants_more():
        count = min(RANDOM_CANDIDATES, objective.trials_left or RANDOM_CANDIDATES)
        _halve(objective, [tuple(point) for point in rng.random((count, len(objective.space))).tolist()])


def halving_grid(objective: Objective, seed: int) -> None:
    if objective.wants_more():
        _halve(objective, grid_points(objective.space, objective.trials_left or GRID_CANDIDATES))
