"""The tuner's three decisions, as pure functions: what to try first, what to drop, and when to stop."""

import math
from collections.abc import Sequence

import numpy as np

from advisor.advice.quantities import scale_gain
from advisor.tuning.experience import Experience

TRIALS_TO_TRUST = 4  # from this many on, what was seen on the table counts in full
HOPELESS_ERRORS = 1.5
LEADING_TRIALS = 4


def next_warm_start(experience: Experience, seen_gains: dict[int, float]) -> int:
    """The fixed setting that adds most, on similar datasets, to the settings tried so far.

    `seen_gains` has their gains on this table, by number. Datasets on which they behaved alike count for more.
    Cost plays no part: in replayed searches, a few dear settings beat as many seconds of cheap ones.
    """
    tried = [0, *seen_gains]
    distances = experience.distances
    if seen_gains:
        misfit = (experience.gains[:, tried] - scale_gain(np.array([0, *seen_gains.values()]))).var(axis=1)
        trust = min(1, len(seen_gains) / TRIALS_TO_TRUST)
        distances = distances + trust * np.log(misfit + 0.05 * np.median(misfit) + 1e-9)
    weights = np.exp(distances.min() - distances)
    added = (experience.gains - experience.gains[:, tried].max(axis=1, keepdims=True)).clip(min=0)
    worth = weights @ added
    worth[tried] = -np.inf
    return int(worth.argmax())


def lead_over(scores: Sequence[float], rival: Sequence[float]) -> float:
    """The mean difference on the folds that both have run."""
    return float(np.mean([own - other for own, other in zip(scores, rival, strict=False)]))


def is_hopeless(scores: Sequence[float], best: Sequence[float], variances: Sequence[float]) -> bool:
    """Whether a trial trails the best by more than its remaining folds are likely to make up.

    `variances` say how the differences of earlier trials from the best varied between folds.
    """
    spread = math.sqrt(np.median(variances) if variances else np.var(best, ddof=1))
    return lead_over(scores, best) + HOPELESS_ERRORS * spread * math.sqrt(1 / len(scores) - 1 / len(best)) < 0


def gain_left(scores: Sequence[float], standard_trials: int) -> float:
    """What more search might add, from the trials' validation scores in order.

    Doubling a search seldom gains more than its last doubling did, or than the gap between its leading trials.
    """
    best = max(scores)
    if len(scores) < standard_trials:
        return 1 - best
    return min(1 - best, best - min(max(scores[: len(scores) // 2]), sorted(scores)[-LEADING_TRIALS]))
