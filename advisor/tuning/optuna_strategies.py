"""The strategies that Optuna, an extra, provides. A study runs in workers, and its storage travels as a pickle."""

import pickle
from collections.abc import Callable
from typing import Any

import numpy as np

from advisor.tuning.objective import BATCH, Objective, Point, while_wanted

STARTUP_TRIALS = 5
POPULATION = 12

MakeSampler = Callable[[Any, int], Any]  # from the module of samplers and a seed


def _ask(study: Any, names: list[str]) -> Point:
    trial = study.ask()
    if hasattr(study.sampler, "get_trial_generation"):
        # Otherwise a trial that was queued joins no generation, and is never a parent.
        study.sampler.get_trial_generation(study, study.get_trials(deepcopy=False)[trial.number])
    return tuple(trial.suggest_float(name, 0, 1) for name in names)


def _step(
    stored: bytes, make_sampler: MakeSampler, seed: int, names: list[str], warm: dict[Point, float], gains: list[float]
) -> tuple[bytes, list[Point]]:
    """Tells the gains of the last batch, or at first those of the warm start, and asks for the next batch."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    storage = pickle.loads(stored) if stored else optuna.storages.InMemoryStorage()
    sampler = make_sampler(optuna.samplers, seed)  # not every sampler can be pickled
    study = optuna.create_study(
        storage=storage, study_name="search", direction="maximize", sampler=sampler, load_if_exists=True
    )
    if not stored:
        gains = list(warm.values())
        for point in warm:
            study.enqueue_trial(dict(zip(names, point, strict=True)))
            _ask(study, names)
    for number, gain in enumerate(gains, start=len(study.get_trials(deepcopy=False)) - len(gains)):
        study.tell(number, gain)
    points = [_ask(study, names) for _ in range(BATCH)]
    return pickle.dumps(storage), points


def _run(objective: Objective, seed: int, make_sampler: MakeSampler) -> None:
    names, stored, gains, rng = list(objective.space), b"", list[float](), np.random.default_rng(seed)
    while objective.wants_more():
        step_seed = int(rng.integers(2**31))
        stored, points = objective.call(_step, stored, make_sampler, step_seed, names, objective.warm_gains, gains)
        gains = while_wanted(objective, points)


def _tpe_sampler(samplers: Any, seed: int) -> Any:
    return samplers.TPESampler(seed=seed, n_startup_trials=STARTUP_TRIALS, constant_liar=True)


def _genetic_sampler(samplers: Any, seed: int) -> Any:
    return samplers.NSGAIISampler(seed=seed, population_size=POPULATION)


def tpe(objective: Objective, seed: int) -> None:
    _run(objective, seed, _tpe_sampler)


def genetic(objective: Objective, seed: int) -> None:
    _run(objective, seed, _genetic_sampler)
