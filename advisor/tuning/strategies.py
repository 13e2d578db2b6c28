"""The search strategies by name. Each drives a library's own search over the unit cube."""

from importlib.util import find_spec

import numpy as np

from advisor.advice.options import require_one_of
from advisor.advice.quantities import scale_gain
from advisor.algorithms.space import params_at
from advisor.errors import InputError
from advisor.tuning.grids import grid_points
from advisor.tuning.halving import halving_grid, halving_random
from advisor.tuning.objective import Objective, Strategy
from advisor.tuning.optuna_strategies import genetic, tpe

GRID_POINTS = 256
MIN_POINTS_TO_MODEL = 5
MAX_POINTS_MODELLED = 80  # a Gaussian process slows with the cube of its points
CANDIDATES_A_STEP = 1000


def random(objective: Objective, seed: int) -> None:
    rng = np.random.default_rng(seed)
    while objective.wants_more():
        objective.evaluate(rng.random(len(objective.space)).tolist())


def grid(objective: Objective, seed: int) -> None:
    points = grid_points(objective.space, objective.trials_left or GRID_POINTS)
    # Shuffled, so that a search that is cut short has not spent its time in one corner.
    for point in np.random.default_rng(seed).permutation(np.array(points)).tolist():
        if not objective.wants_more():
            return
        objective.evaluate(point)


def bayes(objective: Objective, seed: int) -> None:
    from skopt import Optimizer
    from skopt.utils import cook_estimator

    cube, rng = [(0.0, 1.0)] * len(objective.space), np.random.RandomState(seed)
    surrogate = cook_estimator("GP", space=cube, random_state=seed, noise="gaussian", n_restarts_optimizer=0)
    scores = {point: objective.evaluate(point) for point in objective.warm_points}
    while objective.wants_more():
        # A new optimiser for each step, because the losses are rescaled around the best score so far: on their own
        # scale, a few terrible settings would hide the differences between the good ones.
        optimiser = Optimizer(
            cube,
            surrogate,
            n_initial_points=MIN_POINTS_TO_MODEL,
            acq_func="EI",
            acq_optimizer="sampling",
            acq_optimizer_kwargs={"n_points": CANDIDATES_A_STEP},
            random_state=rng,
        )
        if points := sorted(scores, key=scores.__getitem__, reverse=True)[:MAX_POINTS_MODELLED]:
            losses = scale_gain(np.array([scores[points[0]] - scores[point] for point in points]))
            optimiser.tell([list(point) for point in points], losses.tolist())
        point = tuple(map(float, optimiser.ask()))
        # Near points round to one setting, which the model can't know.
        if params_at(objective.space, point) in [params_at(objective.space, tried) for tried in scores]:
            point = tuple(rng.uniform(size=len(cube)).tolist())
        scores[point] = objective.evaluate(point)


STRATEGIES: dict[str, Strategy] = {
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
