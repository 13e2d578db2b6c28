"""The figures that advice is judged by, each with a bootstrap interval over families.

A resample is a row of weights: how often each judged row's family was drawn. So all resamples are scored at once.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypedDict

import numpy as np
import pandas as pd

from advisor.metalearning.judging import INTERVALS

RESAMPLES = 400
CALIBRATION_BINS = 10
GAIN_TO_KEEP = 0.96
MIN_DATASETS = 5  # fewer give no ranking figure, and no place in a mean over algorithms

Columns = dict[str, np.ndarray]


class Figure(TypedDict):
    """`low` and `high` bound the 95% interval."""

    value: float
    low: float | None
    high: float | None
    datasets: int


def _mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return (weights * values).sum(axis=1) / weights.sum(axis=1)


def _median(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    order = values.argsort()
    below = weights[:, order].cumsum(axis=1)
    half = below[:, -1:] / 2
    middle = values[order][[(below >= half).argmax(axis=1), (below > half).argmax(axis=1)]].mean(axis=0)
    return np.where(half[:, 0] > 0, middle, np.nan)


def _ranks(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weight below each value, and half of that which ties with it."""
    places = np.unique(values, return_inverse=True)[1]
    order = places.argsort()
    tied = np.add.reduceat(weights[:, order], np.flatnonzero(np.diff(places[order], prepend=-1)), axis=1)
    return (tied.cumsum(axis=1) - tied / 2)[:, places]


def _pearson(x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    x, y = (own - _mean(own, weights)[:, None] for own in (x, y))
    spread = np.sqrt(_mean(x * x, weights) * _mean(y * y, weights))
    return np.where(spread > 1e-12, _mean(x * y, weights) / spread, np.nan)


def _spearman(c: Columns, weights: np.ndarray) -> np.ndarray:
    return _pearson(_ranks(c["ordered_gain"], weights), _ranks(c["true_gain"], weights), weights)


def _auc(c: Columns, weights: np.ndarray) -> np.ndarray:
    paying = weights * c["pays"]
    positives, negatives = paying.sum(axis=1), (weights - paying).sum(axis=1)
    return ((paying * _ranks(c["rank"], weights)).sum(axis=1) - positives**2 / 2) / (positives * negatives)


def _error_share(c: Columns, weights: np.ndarray) -> np.ndarray:
    """Against the best constant for these very rows, their median."""
    constant_errors = abs(c["true_gain"] - _median(c["true_gain"], weights)[:, None])
    return _mean(c["gain_error"], weights) / _mean(constant_errors, weights)


def _try_first_share(c: Columns, weights: np.ndarray) -> np.ndarray:
    searched = weights @ c["true_gain"]
    return np.where(searched > 0, weights @ c["try_first_gain"] / searched, np.nan)


def _bins(probability: np.ndarray) -> np.ndarray:
    return np.minimum(probability * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)


def calibration_bins(judged: pd.DataFrame) -> pd.DataFrame:
    """Mean predicted chance, observed rate and count of each bin that holds anything."""
    bins = judged.groupby(_bins(judged["probability"].to_numpy()))
    return bins.agg(predicted=("probability", "mean"), observed=("pays", "mean"), count=("pays", "size"))


def _calibration_error(c: Columns, weights: np.ndarray) -> np.ndarray:
    in_bin = _bins(c["probability"])[:, None] == np.arange(CALIBRATION_BINS)
    return abs((weights * (c["probability"] - c["pays"])) @ in_bin).sum(axis=1) / weights.sum(axis=1)


def savings_curves(c: Columns, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Gain kept and search time saved, tuning on ever more of the rows, likeliest to pay first.

    Only gains above zero count, so avoiding a loss doesn't make up for missing a gain.
    """
    order = np.argsort(-c["rank"], kind="stable")
    gains, seconds = ((weights * c[name])[:, order].cumsum(axis=1) for name in ("costly_gain", "true_seconds"))
    return gains / gains[:, -1:], 1 - (seconds + (weights @ c["advice_seconds"])[:, None]) / seconds[:, -1:]


def _time_saved(c: Columns, weights: np.ndarray) -> np.ndarray:
    kept, saved = savings_curves(c, weights)
    return np.where(kept >= GAIN_TO_KEEP, saved, -np.inf).max(axis=1)


def _gain_kept_as_advised(c: Columns, weights: np.ndarray) -> np.ndarray:
    return _mean(c["tune"], weights * c["costly_gain"])


def _time_saved_as_advised(c: Columns, weights: np.ndarray) -> np.ndarray:
    return 1 - weights @ (c["true_seconds"] * c["tune"] + c["advice_seconds"]) / (weights @ c["true_seconds"])


@dataclass(frozen=True)
class Definition:
    needs: str  # the figure is about the rows where this column is known
    of: Callable[[Columns, np.ndarray], np.ndarray]
    by_algorithm: bool = False  # since knowing the algorithm alone predicts a lot
    min_datasets: int = 1


def _mean_of(column: str, *, by_algorithm: bool = False) -> Definition:
    return Definition(column, lambda c, weights: _mean(c[column], weights), by_algorithm)


FIGURES = {
    "pay_rate": _mean_of("pays", by_algorithm=True),
    "verdict_auc": Definition("rank", _auc, True, MIN_DATASETS),
    "verdict_accuracy": _mean_of("is_right", by_algorithm=True),
    "gain_pearson": Definition(
        "ordered_gain", lambda c, weights: _pearson(c["ordered_gain"], c["true_gain"], weights), True, MIN_DATASETS
    ),
    "gain_spearman": Definition("ordered_gain", _spearman, True, MIN_DATASETS),
    "gain_mae": _mean_of("gain_error", by_algorithm=True),
    "gain_error_share": Definition("gain_error", _error_share, True, MIN_DATASETS),
    "search_within_2x": _mean_of("within_2x", by_algorithm=True),
    "beats_in_time_accuracy": _mean_of("in_time_is_right", by_algorithm=True),
    **{f"cover_{name}": _mean_of(f"cover_{name}") for name in INTERVALS},
    "gain_width": Definition("gain_width", lambda c, weights: _median(c["gain_width"], weights)),
    "try_first_share": Definition("try_first_gain", _try_first_share),
    "try_first_worse": _mean_of("try_first_is_worse"),
    "default_score_error": _mean_of("default_error"),
    "same_as_study": _mean_of("same_as_study"),
    "calibration_error": Definition("probability", _calibration_error),
    "time_saved": Definition("costly_gain", _time_saved, min_datasets=MIN_DATASETS),
    "gain_kept_as_advised": Definition("costly_gain", _gain_kept_as_advised),
    "time_saved_as_advised": Definition("costly_gain", _time_saved_as_advised),
    "score_lost": _mean_of("score_lost"),
}


def as_columns(judged: pd.DataFrame) -> Columns:
    """Numbers alone: names become codes."""
    return {
        name: pd.factorize(column)[0] if name in ("family", "dataset", "algorithm") else column.to_numpy(dtype=float)
        for name, column in judged.items()
    }


def _resamples(families: np.ndarray) -> np.ndarray:
    """The first is the data as it is."""
    count = families.max() + 1
    draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    return np.vstack([np.ones(count), draws])[:, families]


def _figure(definition: Definition, columns: Columns, weights: np.ndarray, pooled: bool) -> Figure | None:
    known, algorithms = np.isfinite(columns[definition.needs]), columns["algorithm"]
    groups, fewest = [known], definition.min_datasets
    if definition.by_algorithm and not pooled:
        groups, fewest = [known & (algorithms == code) for code in np.unique(algorithms)], MIN_DATASETS
    values, used = [], np.zeros_like(known)
    for rows in groups:
        if len(set(columns["dataset"][rows])) >= fewest:
            own = definition.of({name: column[rows] for name, column in columns.items()}, weights[:, rows])
            if np.isfinite(own[0]):
                values.append(np.where(np.isfinite(own), own, np.nan))
                used |= rows
    if not values:
        return None
    mean = np.nanmean(values, axis=0)
    low, high = np.nanquantile(mean[1:], [0.025, 0.975]).round(4).tolist()
    has_interval = len(set(columns["family"][used])) >= MIN_DATASETS
    return Figure(
        value=round(float(mean[0]), 4),
        low=low if has_interval else None,
        high=high if has_interval else None,
        datasets=len(set(columns["dataset"][used])),
    )


def figures_of(judged: pd.DataFrame, *, pooled: bool = False) -> dict[str, Figure]:
    """Those that the rows can support: there is no AUC of one outcome. `pooled` treats all algorithms as one."""
    if judged.empty:
        return {}
    columns = as_columns(judged)
    weights = _resamples(columns["family"])
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        found = {name: _figure(definition, columns, weights, pooled) for name, definition in FIGURES.items()}
    return {name: figure for name, figure in found.items() if figure}
