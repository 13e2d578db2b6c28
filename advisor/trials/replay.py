"""Replays searches from a measurement's stored trials, and derives the labels from them."""

import zlib
from dataclasses import dataclass
from functools import cache

import numpy as np

from advisor.algorithms import ALGORITHMS, Params, Shape
from advisor.algorithms.record import weighs_classes
from advisor.trials.measurement import Measurement
from advisor.trials.metrics import Metric
from advisor.trials.protocol import fold_pairs
from advisor.trials.splits import FOLDS

STARTS = 30
T_95 = 2.045  # Student's t, two-sided, 29 degrees of freedom
TIE = 1e-6  # stored scores are float32, so closer means than this are equal
MOST_OF_THE_GAIN = 0.9


def tuning_pays(gain: np.ndarray, gain_to_separate: np.ndarray, min_gain: float) -> np.ndarray:
    return (gain > gain_to_separate) & (gain >= min_gain)


@dataclass(frozen=True)
class Replay:
    """Arrays have an entry for each search length: index k - 1 is the search stopped after k trials."""

    baseline_score: float
    gain: np.ndarray
    gain_to_separate: np.ndarray  # with more gain than this, the tuned score's 95% interval is above the baseline's
    search_seconds: np.ndarray
    seconds_to_beat_default: float  # infinite where at least half of the starts never get there
    seconds_to_most_gain: float  # infinite where there is no gain, too

    def pays(self, min_gain: float, trials: int | None = None) -> bool:
        index = -1 if trials is None else trials - 1
        return bool(tuning_pays(self.gain[index], self.gain_to_separate[index], min_gain))


@cache
def _orders(n_settings: int, n_trials: int) -> np.ndarray:
    """Starts x trials. Where fewer settings are measured than a search tries, it goes round them again."""
    rng = np.random.RandomState(1)
    return np.array([np.resize(rng.permutation(n_settings), n_trials) for _ in range(STARTS)])


@cache
def _resamples(n_blocks: int) -> np.ndarray:
    """Starts x blocks: each block's weight in that start's bootstrap resample."""
    draws = np.random.RandomState(2).randint(n_blocks, size=(STARTS, n_blocks))
    return (draws[:, :, None] == np.arange(n_blocks)).mean(axis=1)


def stored_settings(measurement: Measurement, shape: Shape) -> list[Params]:
    algorithm = ALGORITHMS[measurement.algorithm]
    return list(measurement.settings) or algorithm.settings(shape, batches=2)[: measurement.n_trials]


def drawn_trials(measurement: Measurement, settings: list[Params], shape: Shape, metric: Metric) -> np.ndarray:
    """The numbers of the stored trials that a random search for this metric could draw."""
    first = 1 + len(ALGORITHMS[measurement.algorithm].anchors(shape))
    return np.array([n for n in range(first, len(settings)) if metric.class_weights or not weighs_classes(settings[n])])


def stand_in_baseline(measurement: Measurement, shape: Shape) -> tuple[int, Params]:
    """A stored trial to stand for a user's own settings: its number, and its arguments. No score has a say in it."""
    algorithm, settings = ALGORITHMS[measurement.algorithm], stored_settings(measurement, shape)
    first = 1 + len(algorithm.anchors(shape))
    numbers = [n for n in range(first, first + algorithm.n_settings) if not weighs_classes(settings[n])]
    number = numbers[zlib.crc32(f"{measurement.dataset} {algorithm.key}".encode()) % len(numbers)]
    trees = {"n_estimators": max(1, stopped_trees(measurement, number))} if algorithm.boosting else {}
    return number, settings[number] | trees


def stopped_trees(measurement: Measurement, number: int) -> int:
    return round(float(np.median(measurement.trees[number, : measurement.folds])))


@dataclass(frozen=True)
class BlockScores:
    """Two trials x blocks arrays, where higher is better and differences are gains over the baseline."""

    held_out: np.ndarray
    choosing: np.ndarray  # the score that chooses a setting for that block, which never saw the block
    baseline_score: float  # in the metric's own units


def block_scores(measurement: Measurement, metric: Metric, baseline: int = 0) -> BlockScores | None:
    """A block that the metric can't score, such as one of a single class, is left out. None if too few are left."""
    scores, folds = measurement.scores[metric.name].astype(float), measurement.folds
    scorable = np.isfinite(scores[baseline])
    if measurement.fit_seconds.shape[1] == folds:
        n_outer, chooses = len(scorable), ~np.eye(len(scorable), dtype=bool)
    else:
        # A fit that left out folds a and b chooses for a by its score on b, and the other way round.
        serves = np.array([*[-1] * folds, *(fold for pair in fold_pairs(folds) for fold in reversed(pair))])
        n_outer, chooses = folds, serves[:, None] == np.arange(folds)
    chooses = chooses[scorable]
    outer = np.flatnonzero(scorable[:n_outer] & chooses.any(axis=0))
    if len(outer) < 2:
        return None
    baseline_score = float(scores[baseline, outer].mean())
    merits = metric.merit(scores, baseline_score)
    choosing = merits[:, scorable] @ (chooses[:, outer] / chooses[:, outer].sum(axis=0))
    return BlockScores(merits[:, outer], choosing, baseline_score)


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


def search_curves(scores: BlockScores, orders: np.ndarray, baseline: int = 0) -> np.ndarray:
    """Starts x trials x blocks: the held-out score of the best setting so far. The baseline wins ties."""
    best, tuned = (np.tile(part[baseline], (len(orders), 1)) for part in (scores.choosing, scores.held_out))
    steps = []
    for trials in orders.T:
        better = scores.choosing[trials] > best + TIE  # never true of a failed trial's NaN
        best, tuned = np.where(better, scores.choosing[trials], best), np.where(better, scores.held_out[trials], tuned)
        steps.append(tuned)
    return np.stack(steps, axis=1)


def replay(
    measurement: Measurement, scores: BlockScores, drawn: np.ndarray, baseline: int = 0, trials: int = 0
) -> Replay:
    """Searches among the `drawn` trials, against the `baseline` trial. By default of the standard length."""
    orders = drawn[_orders(len(drawn), trials or ALGORITHMS[measurement.algorithm].search_trials)]
    start, weights = scores.held_out[baseline], _resamples(scores.held_out.shape[1])
    curves = search_curves(scores, orders, baseline)
    gains = (curves - start).mean(axis=2)

    tuned_resampled, start_resampled = np.einsum("stb,sb->st", curves, weights), weights @ start
    margin = T_95 / np.sqrt(STARTS)
    tuned_low = tuned_resampled.mean(axis=0) - margin * tuned_resampled.std(axis=0, ddof=1)
    start_high = start_resampled.mean() + margin * start_resampled.std(ddof=1)

    elapsed = trial_seconds(measurement)[orders].cumsum(axis=1)
    final_gain = gains[:, -1].mean()
    has_most = (gains >= MOST_OF_THE_GAIN * final_gain) & (final_gain > TIE)
    return Replay(
        baseline_score=scores.baseline_score,
        gain=gains.mean(axis=0),
        gain_to_separate=gains.mean(axis=0) - (tuned_low - start_high) + TIE,
        search_seconds=elapsed.mean(axis=0),
        seconds_to_beat_default=_median_time_until(gains > TIE, elapsed),
        seconds_to_most_gain=_median_time_until(has_most, elapsed),
    )


def replay_default(measurement: Measurement, shape: Shape, metric: Metric) -> Replay | None:
    scores, settings = block_scores(measurement, metric), stored_settings(measurement, shape)
    return replay(measurement, scores, drawn_trials(measurement, settings, shape, metric)) if scores else None
