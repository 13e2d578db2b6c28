"""The strategies that Optuna, an extra, provides."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from advisor.tuning.objective import Objective

STARTUP_TRIALS = 5
POPULATION = 12


@contextmanager
def _quiet_optuna() -> Iterator[Any]:
    import optuna

    logger = logging.getLogger("optuna")
    callers_level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield optuna
    finally:
        logger.setLevel(callers_level)


def _report(trial: Any, dropped: list[bool], scores: Sequence[float]) -> bool:
    trial.report(sum(scores) / len(scores), step=len(scores))
    dropped.append(trial.should_prune())
    return dropped[-1]


def _run(optuna: Any, objective: Objective, sampler: Any, pruner: Any = None) -> None:
    study = optuna.create_study(direction="maximize", sampler=sampler, pruner=pruner)
    warm = list(objective.warm_points)
    for point in warm:
        study.enqueue_trial(dict(zip(objective.space, point, strict=True)))
    done = 0
    while done < len(warm) or objective.wants_more():
        trial, dropped = study.ask(), list[bool]()
        if done < len(warm) and hasattr(sampler, "get_trial_generation"):
            # Otherwise a trial that was queued joins no generation, and is never a parent.
            sampler.get_trial_generation(study, study.trials[done])
        point = tuple(trial.suggest_float(name, 0, 1) for name in objective.space)
        score = objective.evaluate(point, pruner=partial(_report, trial, dropped) if pruner else None)
        if any(dropped):
            study.tell(trial, state=optuna.trial.TrialState.PRUNED)
        else:
            study.tell(trial, score)
        done += 1


def tpe(objective: Objective, seed: int) -> None:
    with _quiet_optuna() as optuna:
        sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=STARTUP_TRIALS)
        _run(optuna, objective, sampler, optuna.pruners.MedianPruner(n_startup_trials=STARTUP_TRIALS))


def genetic(objective: Objective, seed: int) -> None:
    with _quiet_optuna() as optuna:
        _run(optuna, objective, optuna.samplers.NSGAIISampler(seed=seed, population_size=POPULATION))
