"""Sets one method's advice beside what was measured, row by row."""

import sys

import numpy as np
import pandas as pd

from advisor.advice.forecast import MIN_BAR
from advisor.metalearning.examples import pays
from advisor.trials.metrics import METRICS

COSTLY = ("svm", "mlp", "random_forest", "xgboost", "lightgbm")
INTERVALS = ("gain", "default_score", "search_seconds", "seconds_to_beat_default", "seconds_to_most_gain")
CLEARLY_WORSE = MIN_BAR
USUAL_CHOICE = "lightgbm"  # what people tune without advice
MIN_CHOICES = 3


def median_time_to_beat(seconds: pd.Series) -> float:
    """A search that never gets there counts as the slowest. If most never do, the question is whether one ever does."""
    return min(seconds.median(), sys.float_info.max)


def _where_known(flags: pd.Series, *sources: pd.Series) -> pd.Series:
    return flags.astype(float).where(np.all([source.notna() for source in sources], axis=0))


def _score_lost(labels: pd.DataFrame, advice: pd.DataFrame, is_error: pd.Series) -> pd.Series:
    """On the recommended row of each table that offers a choice: the gain left between it and the best algorithm."""
    sign, start = np.where(is_error, -1, 1), labels["default_score"]
    preference = advice["preference"].fillna(sign * advice["score_if_followed"]).dropna()
    table = labels.groupby(["dataset", "metric", "own_baseline"]).ngroup()
    unit = start.where(is_error, 1)
    gains = np.select(
        [advice["action"] == "tune", advice["action"] == "use_try_first"],
        [labels["gain"], labels["try_first_gain"].fillna(0)],
    )
    reached = sign * start + unit * gains
    possible = (sign * start + unit * labels["gain"].clip(lower=0)).clip(lower=reached)
    lost = (possible.groupby(table).transform("max") - reached) / (-reached).where(is_error, 1)
    offers_choice = table.map(table.value_counts()).ge(MIN_CHOICES) & table.isin(
        table[labels["algorithm_name"] == USUAL_CHOICE]
    )
    return lost.where(offers_choice & labels.index.isin(preference.groupby(table).idxmax()))


def judge(labels: pd.DataFrame, advice: pd.DataFrame, min_gain: float) -> pd.DataFrame:
    """What the figures need of each row. What the method doesn't offer is NaN.

    `labels` also name each row's `algorithm_name`, and `advice` has the `advice_seconds` that it cost.
    """
    bounds = [f"{name}_{end}" for name in INTERVALS for end in ("low", "high")]
    optional = {"probability", "score_if_followed", "preference", "action", "probability_to_beat_default"}
    optional |= {"try_first_gain", "tune_as_studied", *INTERVALS, *bounds}
    advice = advice.reindex(index=labels.index, columns=sorted(optional | set(advice.columns)))
    is_error, tune = labels["metric"].map(lambda name: METRICS[name].is_error), advice["tune"].astype(bool)
    to_beat = labels["seconds_to_beat_default"]
    limit = to_beat.groupby([labels[name] for name in ("algorithm", "metric", "own_baseline")]).transform(
        median_time_to_beat
    )
    says_in_time = (advice["probability_to_beat_default"] >= 0.5) & (advice["seconds_to_beat_default"] <= limit)
    try_first = labels["try_first_gain"].fillna(0).where(advice["try_first_gain"].notna())  # no suggestion, no gain
    as_studied, truth = advice["tune_as_studied"].fillna(tune.astype(float)).astype(bool), labels["default_score"]
    judged = {
        "family": labels["family"],
        "dataset": labels["dataset"],
        "algorithm": labels["algorithm_name"],
        "pays": pays(labels, min_gain),
        "true_gain": labels["gain"],
        "costly_gain": labels["gain"].clip(lower=0).where(labels["algorithm_name"].isin(COSTLY)),
        "true_seconds": labels["search_seconds"],
        "advice_seconds": advice["advice_seconds"],
        "tune": tune,
        "is_right": tune == pays(labels, min_gain),
        "probability": advice["probability"],
        "rank": advice.get("rank", advice["probability"]),
        "gain": advice["gain"],
        "ordered_gain": advice.get("ordered_gain", advice["gain"]),
        "gain_error": abs(advice["gain"] - labels["gain"]),
        "gain_width": advice["gain_high"] - advice["gain_low"],
        "try_first_gain": try_first,
        "try_first_is_worse": _where_known(try_first < -CLEARLY_WORSE, try_first),
        "default_error": abs(advice["default_score"] - truth) / truth.where(is_error, 1),
        "same_as_study": _where_known(as_studied == (labels["study_gain"] >= min_gain), labels["study_gain"]),
        "within_2x": abs(np.log2(advice["search_seconds"] / labels["search_seconds"])) <= 1,
        "in_time_is_right": advice.get("beats_in_time", says_in_time) == (to_beat <= limit),
        "score_lost": _score_lost(labels, advice, is_error),
    }
    for name in INTERVALS:
        truth, low, high = labels[name].replace(np.inf, np.nan), advice[f"{name}_low"], advice[f"{name}_high"]
        is_rounded = name == "gain" or (name == "default_score" and ~is_error)  # as the bounds are
        truth = truth.mask(pd.Series(is_rounded, truth.index), truth.round(4))
        judged[f"cover_{name}"] = _where_known(truth.between(low, high), truth, low)
    return pd.DataFrame(judged)
