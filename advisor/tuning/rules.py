"""The tuner's decisions, as pure functions: what to try first, what to drop, when to stop, and what to hand back."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from advisor.advice.quantities import scale_gain
from advisor.tuning.neighbours import Neighbours

TRIALS_TO_TRUST = 4  # from this many on, what was seen on the table counts in full
HOPELESS_ERRORS = 1.5
LEADING_TRIALS = 4
CONFIDENCE_TO_REPLACE = 0.95


def next_warm_start(neighbours: Neighbours, seen_gains: dict[int, float], coming: Sequence[int] = ()) -> int:
    """The fixed setting that adds most, on similar datasets, to the settings tried so far and those `coming`.

    `seen_gains` has the gains on this table, by number. Datasets on which they were alike count for more.
    Cost plays no part: in replayed searches, a few dear settings beat as many seconds of cheap ones.
    """
    tried = [0, *seen_gains]
    distances = neighbours.distances
    if seen_gains:
        misfit = (neighbours.gains[:, tried] - scale_gain(np.array([0, *seen_gains.values()]))).var(axis=1)
        trust = min(1, len(seen_gains) / TRIALS_TO_TRUST)
        distances = distances + trust * np.log(misfit + 0.05 * np.median(misfit) + 1e-9)
    weights, tried = np.exp(distances.min() - distances), [*tried, *coming]
    added = (neighbours.gains - neighbours.gains[:, tried].max(axis=1, keepdims=True)).clip(min=0)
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


def gain_left(gains: Sequence[float], standard_trials: int, perfect: float) -> float:
    """What more search might add, from the trials' gains in order and the gain of a `perfect` score.

    Doubling a search seldom gains more than its last doubling did, or than the gap between its leading trials.
    """
    best = max(gains)
    if len(gains) < standard_trials:
        return perfect - best
    return min(perfect - best, best - min(max(gains[: len(gains) // 2]), sorted(gains)[-LEADING_TRIALS]))


def is_beyond_noise(leads: np.ndarray, *, on_many_rows: bool = False) -> bool:
    """Whether a setting's leads over the baseline, one for each block of rows, pass a one-sided paired t-test.

    On many rows the best trial owes little to luck, and a lead of one standard error is enough.
    """
    leads = leads[np.isfinite(leads)]
    if len(leads) < 2:
        return False
    error = leads.std(ddof=1) / math.sqrt(len(leads))
    return bool(leads.mean() > error * (1 if on_many_rows else stdtrit(len(leads) - 1, CONFIDENCE_TO_REPLACE)))
