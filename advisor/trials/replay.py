"""Replays searches from a measurement's stored trials, and derives the labels from them."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from advisor.trials.measurement import Measurement
from advisor.trials.metrics import METRICS, Metric
from advisor.trials.splits import FOLD_PAIRS, FOLDS

STARTS = 30
T_95 = 2.045  # Student's t, two-sided, 29 degrees of freedom
TIE = 1e-6  # stored scores are float32, so closer means than this are equal
MOST_OF_THE_GAIN = 0.9


def tuning_pays(gain: np.ndarray, gain_to_separate: np.ndarray, min_gain: float) -> np.ndarray:
    return (gain > gain_to_separate) & (gain >= min_gain)


@dataclass(frozen=True)
class Replay:
    """Arrays have an entry for each search length: index k - 1 is the search stopped after k trials."""

    default_score: float
    gain: np.ndarray
    gain_to_separate: np.ndarray  # with more gain than this, the tuned score's 95% interval is above the default's
    search_seconds: np.ndarray
    seconds_to_beat_default: float  # infinite where at least half of the starts never get there
    seconds_to_most_gain: float  # infinite where there is no gain, too

    def pays(self, min_gain: float, trials: int | None = None) -> bool:
        index = -1 if trials is None else trials - 1
        return bool(tuning_pays(self.gain[index], self.gain_to_separate[index], min_gain))


@cache
def _orders(n_settings: int) -> np.ndarray:
    """Starts x trials: the settings that each start tries, in order."""
    rng = np.random.RandomState(1)
    return np.array([1 + rng.permutation(n_settings)[: n_settings * 3 // 4] for _ in range(STARTS)])


@cache
def _resamples(n_blocks: int) -> np.ndarray:
    """Starts x blocks: each block's weight in that start's bootstrap resample."""
    draws = np.random.RandomState(2).randint(n_blocks, size=(STARTS, n_blocks))
    return (draws[:, :, None] == np.arange(n_blocks)).mean(axis=1)


def held_out_and_choosing(measurement: Measurement, metric: Metric) -> tuple[np.ndarray, np.ndarray]:
    """Two trials x blocks arrays: the score on each block, and the score that chooses a setting for that block."""
    scores = measurement.scores[:, :, METRICS.index(metric)].astype(float)
    if measurement.fit_seconds.shape[1] == measurement.folds:
        others = [np.delete(scores, block, axis=1).mean(axis=1) for block in range(scores.shape[1])]
        return scores, np.column_stack(others)
    # A fit that left out folds a and b chooses for a by its score on b, and the other way round.
    serves = np.array([fold for pair in FOLD_PAIRS for fold in reversed(pair)])
    inner = [scores[:, FOLDS:][:, serves == fold].mean(axis=1) for fold in range(FOLDS)]
    return scores[:, :FOLDS], np.column_stack(inner)


def trial_seconds(measurement: Measurement) -> np.ndarray:
    """What each trial would cost a user who runs all five folds. A failed trial costs what it spent."""
    spent = (measurement.fit_seconds + measurement.predict_seconds)[:, : measurement.folds].sum(axis=1, dtype=float)
    return np.where(
        [bool(cause) for cause in measurement.failures],
        spent,
        FOLDS * (spent / measurement.folds + measurement.prepare_seconds),
    )


def _median_time_until(reached: np.ndarray, elapsed: np.ndarray) -> float:
    return float(np.median(np.where(reached, elapsed, np.inf).min(axis=1)))


def replay(measurement: Measurement, metric: Metric) -> Replay:
    held_out, choosing = held_out_and_choosing(measurement, metric)
    orders, weights = _orders(len(held_out) - 1), _resamples(held_out.shape[1])

    best, tuned = np.tile(choosing[0], (STARTS, 1)), np.tile(held_out[0], (STARTS, 1))
    steps = []
    for trials in orders.T:
        better = choosing[trials] > best + TIE  # never true of a failed trial's NaN
        best, tuned = np.where(better, choosing[trials], best), np.where(better, held_out[trials], tuned)
        steps.append(tuned)
    curves = np.stack(steps, axis=1)  # starts x trials x blocks

    gains = (curves - held_out[0]).mean(axis=2)
    tuned_resampled, default_resampled = np.einsum("stb,sb->st", curves, weights), weights @ held_out[0]
    margin = T_95 / np.sqrt(STARTS)
    tuned_low = tuned_resampled.mean(axis=0) - margin * tuned_resampled.std(axis=0, ddof=1)
    default_high = default_resampled.mean() + margin * default_resampled.std(ddof=1)

    elapsed = trial_seconds(measurement)[orders].cumsum(axis=1)
    final_gain = gains[:, -1].mean()
    has_most = (gains >= MOST_OF_THE_GAIN * final_gain) & (final_gain > TIE)
    return Replay(
        default_score=float(held_out[0].mean()),
        gain=gains.mean(axis=0),
        gain_to_separate=gains.mean(axis=0) - (tuned_low - default_high) + TIE,
        search_seconds=elapsed.mean(axis=0),
        seconds_to_beat_default=_median_time_until(gains > TIE, elapsed),
        seconds_to_most_gain=_median_time_until(has_most, elapsed),
    )
