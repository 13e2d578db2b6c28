"""The figures that advice is judged by, each with a bootstrap interval over families."""

import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from advisor.algorithms import ALGORITHMS
from advisor.metalearning.baselines import median_time_to_beat
from advisor.metalearning.examples import pays

RESAMPLES = 200
CALIBRATION_BINS = 10
GAIN_TO_KEEP = 0.96
COSTLY = ("svm", "mlp", "random_forest", "xgboost", "lightgbm")
INTERVALS = ("gain", "default_score", "search_seconds", "seconds_to_beat_default", "seconds_to_most_gain")

Columns = dict[str, np.ndarray]
Figure = dict[str, float | None]  # value, and the 95% interval's low and high


def _pearson(x: np.ndarray, y: np.ndarray) -> float:
    x, y = x - x.mean(), y - y.mean()
    return x @ y / np.sqrt((x @ x) * (y @ y))


def _auc(outcome: np.ndarray, rank: np.ndarray) -> float:
    positives = outcome.sum()
    return (rankdata(rank)[outcome].sum() - positives * (positives + 1) / 2) / (positives * (~outcome).sum())


def calibration_bins(c: Columns) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Mean predicted chance, observed rate and count of each bin that holds anything."""
    bins = np.minimum(c["probability"] * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    counts = np.bincount(bins)
    used = counts > 0
    predicted, observed = (np.bincount(bins, c[name])[used] / counts[used] for name in ("probability", "pays"))
    return predicted, observed, counts[used]


def _calibration_error(c: Columns) -> float:
    if np.isnan(c["probability"]).any():
        return np.nan
    predicted, observed, counts = calibration_bins(c)
    return np.average(abs(predicted - observed), weights=counts)


def savings_curve(c: Columns) -> tuple[np.ndarray, np.ndarray]:
    """Gain kept and search time saved on the costly algorithms, tuning ever more of them, likeliest to pay first.

    Only gains above zero count, so avoiding a loss doesn't make up for missing a gain.
    """
    order = np.flatnonzero(c["costly"])[np.argsort(-c["rank"][c["costly"]], kind="stable")]
    gains, seconds = c["true_gain"][order].clip(min=0), c["true_seconds"][order]
    return gains.cumsum() / gains.sum(), 1 - (seconds.cumsum() + c["own_seconds"][order].sum()) / seconds.sum()


def _time_saved(c: Columns) -> float:
    kept, saved = savings_curve(c)
    return saved[np.argmax(kept >= GAIN_TO_KEEP)] if len(kept) else np.nan


def _as_advised(c: Columns) -> tuple[float, float]:
    gains, seconds = c["true_gain"].clip(min=0) * c["costly"], c["true_seconds"] * c["costly"]
    return gains @ c["tune"] / gains.sum(), 1 - (seconds @ c["tune"] + c["own_seconds"] @ c["costly"]) / seconds.sum()


def _mean_of(name: str) -> Callable[[Columns], float]:
    return lambda c: float(np.nanmean(c[name]))


BY_ALGORITHM: dict[str, Callable[[Columns], float]] = {
    "datasets": lambda c: len(c["pays"]),
    "pay_rate": _mean_of("pays"),
    "verdict_auc": lambda c: _auc(c["pays"], c["rank"]),
    "verdict_accuracy": lambda c: (c["tune"] == c["pays"]).mean(),
    "gain_pearson": lambda c: _pearson(c["gain"], c["true_gain"]),
    "gain_spearman": lambda c: _pearson(rankdata(c["gain"]), rankdata(c["true_gain"])),
    "gain_mae": lambda c: abs(c["gain"] - c["true_gain"]).mean(),
    "search_within_2x": _mean_of("within_2x"),
    "beats_in_time_accuracy": _mean_of("in_time_is_right"),
}
POOLED: dict[str, Callable[[Columns], float]] = {
    "calibration_error": _calibration_error,
    "time_saved": _time_saved,
    "gain_kept_as_advised": lambda c: _as_advised(c)[0],
    "time_saved_as_advised": lambda c: _as_advised(c)[1],
    "score_lost": _mean_of("score_lost"),
    "recommendations": lambda c: np.isfinite(c["score_lost"]).sum(),
    **{f"cover_{name}": _mean_of(f"cover_{name}") for name in INTERVALS},
}


def _score_lost(labels: pd.DataFrame, advice: pd.DataFrame) -> pd.Series:
    """On the recommended row of each dataset that has all algorithms measured: how far it ends behind the best."""
    if advice["score_if_followed"].isna().all():
        return advice["score_if_followed"]
    by_dataset, gain = labels["dataset"], labels["gain"]
    gains = np.select(
        [advice["action"] == "tune", advice["action"] == "use_try_first"], [gain, labels["try_first_gain"]]
    )
    best = (labels["default_score"] + gain.clip(lower=0)).groupby(by_dataset).transform("max")
    recommended = labels.index.isin(advice["score_if_followed"].groupby(by_dataset).idxmax())
    complete = gain.groupby(by_dataset).transform("size") == len(ALGORITHMS)
    return (best - labels["default_score"] - gains).where(recommended & complete)


def judged_columns(labels: pd.DataFrame, advice: pd.DataFrame, min_gain: float, own_seconds: pd.Series) -> Columns:
    """What the figures need of each row, for one method's advice on one metric. What it doesn't offer is NaN."""
    bounds = [f"{name}_{end}" for name in INTERVALS for end in ("low", "high")]
    optional = {"probability", "score_if_followed", "probability_to_beat_default", *INTERVALS, *bounds}
    advice = advice.reindex(index=labels.index, columns=sorted(optional | set(advice.columns)))
    limit = labels["algorithm"].map({name: median_time_to_beat(own) for name, own in labels.groupby("algorithm")})
    says_in_time = (advice["probability_to_beat_default"] >= 0.5) & (advice["seconds_to_beat_default"] <= limit)
    columns = {
        "family": pd.factorize(labels["family"])[0],
        "algorithm": labels["algorithm"].map(list(ALGORITHMS).index),
        "costly": labels["algorithm"].isin(COSTLY),
        "pays": pays(labels, min_gain),
        "true_gain": labels["gain"],
        "true_seconds": labels["search_seconds"],
        "own_seconds": own_seconds,
        "tune": advice["tune"].astype(bool),
        "probability": advice["probability"],
        "rank": advice.get("rank", advice["probability"]),
        "gain": advice["gain"],
        "within_2x": abs(np.log2(advice["search_seconds"] / labels["search_seconds"])) <= 1,
        "in_time_is_right": advice.get("beats_in_time", says_in_time) == (labels["seconds_to_beat_default"] <= limit),
        "score_lost": _score_lost(labels, advice),
    }
    for name in INTERVALS:
        truth, low, high = labels[name], advice[f"{name}_low"], advice[f"{name}_high"]
        columns[f"cover_{name}"] = (
            truth.round(4).between(low, high).astype(float).where(np.isfinite(truth) & low.notna())
        )
    return {name: np.asarray(column) for name, column in columns.items()}


def select(columns: Columns, rows: np.ndarray) -> Columns:
    return {name: column[rows] for name, column in columns.items()}


def _values(columns: Columns) -> dict[tuple[str, str], float]:
    values = {("all", name): figure(columns) for name, figure in POOLED.items()}
    for index, algorithm in enumerate(ALGORITHMS):
        own = select(columns, columns["algorithm"] == index)
        values |= {(algorithm, name): figure(own) for name, figure in BY_ALGORITHM.items()}
    return values | {("all", name): float(np.nanmean([values[a, name] for a in ALGORITHMS])) for name in BY_ALGORITHM}


def resampled_values(columns: Columns) -> pd.DataFrame:
    """Row 0 is the data as it is. Columns are (algorithm or "all", figure); "all" averages the algorithms' figures.

    The same rows give the same resamples, so two methods' frames can be compared row by row.
    """
    rng, families = np.random.default_rng(0), np.unique(columns["family"], return_inverse=True)[1]
    count = families.max() + 1
    draws = [np.ones(count, dtype=int), *rng.multinomial(count, np.full(count, 1 / count), RESAMPLES)]
    # A figure that the data can't support, such as an AUC with one outcome, is NaN.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        rows = [_values(select(columns, np.repeat(np.arange(len(families)), draw[families]))) for draw in draws]
    return pd.DataFrame(list(map(dict.values, rows)), columns=pd.MultiIndex.from_tuples(rows[0]))


def as_figure(values: pd.Series) -> Figure:
    numbers = values.iloc[0], *values.iloc[1:].quantile([0.025, 0.975])
    rounded = (round(float(number), 4) if np.isfinite([number, numbers[0]]).all() else None for number in numbers)
    return dict(zip(("value", "low", "high"), rounded, strict=True))
