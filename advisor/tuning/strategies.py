"""The search strategies by name. Each proposes points of the unit cube."""

from importlib.util import find_spec

import numpy as np

from advisor.advice.options import require_one_of
from advisor.advice.quantities import scale_gain
from advisor.algorithms.space import Space, params_at
from advisor.errors import InputError
from advisor.tuning.grids import grid_points
from advisor.tuning.halving import halving_grid, halving_random
from advisor.tuning.objective import BATCH, Objective, Point, Strategy, while_wanted
from advisor.tuning.optuna_strategies import genetic, tpe

GRID_POINTS = 256
MIN_POINTS_TO_MODEL = 5
MAX_POINTS_MODELLED = 80  # a Gaussian process slows with the cube of its points
CANDIDATES_A_STEP = 1000
PARENT_ODDS = np.array([4, 2, 1])  # of the best points, to be the start of a step
STEP_SIZES = (0.1, 0.35)  # in the unit cube
STEPPED_SHARE = 0.6  # of the parameters


def _as_points(rows: np.ndarray) -> list[Point]:
    return [tuple(row) for row in rows.tolist()]


def random(objective: Objective, seed: int) -> None:
    rng = np.random.default_rng(seed)
    while objective.wants_more():
        while_wanted(objective, _as_points(rng.random((GRID_POINTS, len(objective.space)))))


def grid(objective: Objective, seed: int) -> None:
    points = grid_points(objective.space, objective.trials_left or GRID_POINTS)
    # Shuffled, so that a search that is cut short has not spent its time in one corner.
    while_wanted(objective, _as_points(np.random.default_rng(seed).permutation(np.array(points))))


def _step_from(parents: list[Point], rng: np.random.Generator) -> np.ndarray:
    odds = PARENT_ODDS[: len(parents)]
    start = np.array(parents[rng.choice(len(parents), p=odds / odds.sum())])
    moves = rng.random(len(start)) < STEPPED_SHARE
    moves[rng.integers(len(start))] = True
    return (start + moves * rng.normal(0, rng.uniform(*STEP_SIZES), len(start))).clip(0, 1)


def local(objective: Objective, seed: int) -> None:
    """Random steps from the best points so far. It fits no model, which would take longer than a short trial."""
    gains, rng = dict(objective.warm_gains), np.random.default_rng(seed)
    while objective.wants_more():
        parents = sorted(gains, key=gains.__getitem__, reverse=True)[: len(PARENT_ODDS)]
        drawn = rng.random((BATCH, len(objective.space)))  # the last stays as it is, to find other hills
        for place in range(BATCH - 1 if parents else 0):
            drawn[place] = _step_from(parents, rng)
        points = _as_points(drawn)
        gains |= zip(points, while_wanted(objective, points), strict=False)


def _propose(space: Space, gains: dict[Point, float], count: int, seed: int) -> list[Point]:
    from skopt import Optimizer
    from skopt.utils import cook_estimator

    cube, rng = [(0.0, 1.0)] * len(space), np.random.RandomState(seed)
    optimiser = Optimizer(
        cube,
        cook_estimator("GP", space=cube, random_state=seed, noise="gaussian", n_restarts_optimizer=0),
        n_initial_points=MIN_POINTS_TO_MODEL,
        acq_func="EI",
        acq_optimizer="sampling",
        acq_optimizer_kwargs={"n_points": CANDIDATES_A_STEP},
        random_state=rng,
    )
    if best := sorted(gains, key=gains.__getitem__, reverse=True)[:MAX_POINTS_MODELLED]:
        # Rescaled around the best: on their own scale, a few terrible settings would hide how the good ones differ.
        losses = scale_gain(np.array([gains[best[0]] - gains[point] for point in best]))
        optimiser.tell([list(point) for point in best], losses.tolist())
    settings, points = [params_at(space, point) for point in gains], []
    for proposed in optimiser.ask(count, strategy="cl_mean"):
        # Near points round to one setting, which the model can't know.
        points.append(rng.uniform(size=len(cube)) if params_at(space, proposed) in settings else proposed)
        settings.append(params_at(space, points[-1]))
    return _as_points(np.array(points))


def bayes(objective: Objective, seed: int) -> None:
    gains, rng = dict(objective.warm_gains), np.random.default_rng(seed)
    while objective.wants_more():
        count = min(BATCH, objective.trials_left or BATCH)
        points = objective.call(_propose, objective.space, gains, count, int(rng.integers(2**31)))
        gains |= zip(points, while_wanted(objective, points), strict=False)


STRATEGIES: dict[str, Strategy] = {
    "local": local,
    "bayes": bayes,
    "random": random,
    "grid": grid,
    "halving-random": halving_random,
    "halving-grid": halving_grid,
    "tpe": tpe,
    "genetic": genetic,
}


def require_optuna(purpose: str) -> None:
    if find_spec("optuna") is None:
        raise InputError("missing_extra", f"{purpose} needs Optuna. Install it with `pip install optuna`.")


def find_strategy(name: str) -> Strategy:
    require_one_of("search", name, tuple(STRATEGIES))
    if STRATEGIES[name] in (tpe, genetic):
        require_optuna(f"The search {name!r}")
    return STRATEGIES[name]
