"""Trains and calibrates the metamodels. The same examples give the same model."""

import hashlib
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.linear_model import LogisticRegression

from advisor.advice.forecast import input_matrix, margin_over
from advisor.advice.inputs import CLOCK, PROBE
from advisor.advice.model import AlgorithmCard, Card, Head, Model, Stage
from advisor.advice.quantities import QUANTITIES, SIZE_BANDS, StageName, size_band, unscale_gain
from advisor.advice.trees import Trees
from advisor.features.describe import OnProgress
from advisor.features.description import Portfolio
from advisor.metalearning.boosting import fit_out_of_fold
from advisor.metalearning.examples import Examples, pays
from advisor.metalearning.families import family_folds
from advisor.trials.metrics import METRICS
from advisor.trials.tasks import TASKS

CALIBRATION_FOLDS = 4
CALIBRATED_MIN_GAINS = (0.0, 0.01, 0.025)
COVER = 0.8
MIN_BAND_DATASETS = 15  # a band with fewer takes its interval from the metric's other bands too, or from all
MIN_GAIN_SHARE = 0.02
MAX_RARITY_WEIGHT = 3
MAX_LONG_SEARCH_SLOPE = 0.25

MAIN_TREES = {"rounds": 250, "learning_rate": 0.04, "num_leaves": 16, "min_data_in_leaf": 30}
MINOR_TREES = {"rounds": 90, "learning_rate": 0.08, "num_leaves": 12, "min_data_in_leaf": 40}
# A few measured gains are far off by luck, and a squared loss would chase them.
GAIN_TREES = MAIN_TREES | {"objective": "huber", "alpha": 0.4, "learning_rate": 0.06}
MINOR_GAIN_TREES = GAIN_TREES | {"rounds": 90, "learning_rate": 0.12}
# Errors differ by factors between tables, so these trees add up the logarithm of their size.
SPREAD_TREES = {"objective": "gamma", "rounds": 80, "learning_rate": 0.11, "num_leaves": 8, "min_data_in_leaf": 100}
SMALLEST_ERROR = 0.02  # the gamma loss has no use for a zero
TREES_OF: dict[str, dict[str, Any]] = {
    "gain": GAIN_TREES,
    "try_first_gain": MINOR_GAIN_TREES,
    "default_level": MAIN_TREES,
    "search_seconds": MAIN_TREES,
}


@dataclass(frozen=True)
class _TrainedHead:
    head: Head
    trees: dict[str, Trees]
    held_out_centre: np.ndarray
    held_out_spread: np.ndarray


def _weights(labels: pd.DataFrame) -> np.ndarray:
    """Most users keep the task's default metric, and an algorithm with few measurements must not be drowned."""
    counts = labels["algorithm"].map(labels["algorithm"].value_counts()).to_numpy()
    is_usual = labels["metric"].isin([task.metrics[0].name for task in TASKS.values()]) & ~labels["own_baseline"]
    return np.where(is_usual, 2.0, 1.0) * np.sqrt(counts.max() / counts).clip(max=MAX_RARITY_WEIGHT)


def _input_names(inputs: pd.DataFrame, stage: StageName, sees_clock: bool) -> list[str]:
    return [
        name
        for name in inputs.columns
        if (stage == "standard" or not name.startswith(PROBE))
        and (sees_clock or CLOCK not in name)
        and "guess_" not in name  # it is added to the trees' output instead
    ]


def _interval_in_spreads(errors: np.ndarray, labels: pd.DataFrame, metric: str) -> list[tuple[float, float]]:
    """Conformal: quantiles of the metric's errors on families left out, for each size band."""
    known, bands, intervals = np.isfinite(errors), size_band(labels["rows"].to_numpy()), []
    for band in range(len(SIZE_BANDS)):
        of_metric = known & (labels["metric"] == metric).to_numpy()
        enough = (
            r for r in (of_metric & (bands == band), of_metric) if labels["dataset"][r].nunique() >= MIN_BAND_DATASETS
        )
        rows = next(enough, known)
        low, high = np.quantile(errors[rows] if rows.any() else [-1, 1], [(1 - COVER) / 2, (1 + COVER) / 2])
        intervals.append((min(0.0, round(low, 4)), max(0.0, round(high, 4))))
    return intervals


def _train_head(examples: Examples, folds: np.ndarray, stage: StageName, name: str) -> _TrainedHead:
    quantity, labels = QUANTITIES[name], examples.labels
    column = f"unprobed_{name}" if stage == "quick" and "try_first" in name else name
    names, guess = _input_names(examples.inputs, stage, quantity.sees_clock), quantity.guess(examples.inputs, stage)
    target = quantity.scale(labels[column].to_numpy(), examples.inputs) - guess
    matrix, weights = input_matrix(examples.inputs, names), _weights(labels)
    params = TREES_OF.get(name, MINOR_TREES)
    centre_trees, centre = fit_out_of_fold(matrix, target, weights, folds, params)
    trees, spread, intervals = {f"{stage}.{name}.centre": centre_trees}, np.zeros(len(target)), {}
    if quantity.has_interval:
        errors = target - centre
        sizes = abs(errors) + SMALLEST_ERROR
        trees[f"{stage}.{name}.log_spread"], spread = fit_out_of_fold(matrix, sizes, weights, folds, SPREAD_TREES)
        intervals = {metric: _interval_in_spreads(errors / spread, labels, metric) for metric in METRICS}
    return _TrainedHead(Head(inputs=names, interval_in_spreads=intervals), trees, guess + centre, spread)


def _calibrate(heads: dict[str, _TrainedHead], labels: pd.DataFrame) -> Stage:
    gain, separates = heads["gain"], unscale_gain(heads["gain_to_separate"].held_out_centre)
    margins = [
        margin_over(np.maximum(bar, separates), gain.held_out_centre, gain.held_out_spread)
        for bar in CALIBRATED_MIN_GAINS
    ]
    outcomes = [pays(labels, bar) for bar in CALIBRATED_MIN_GAINS]
    weights = np.tile(_weights(labels), len(margins))
    fitted = LogisticRegression().fit(np.concatenate(margins)[:, None], np.concatenate(outcomes), weights)
    return Stage(
        heads={name: trained.head for name, trained in heads.items()},
        pay_slope=max(0.0, round(fitted.coef_[0, 0], 4)),
        pay_intercept=round(fitted.intercept_[0], 4),
    )


def _importances(labels: pd.DataFrame) -> list[dict[str, float]]:
    """For each size band. Tables count by what there is to gain on them, and those of other bands count less."""
    labels = labels[~labels["own_baseline"] & (labels["metric"] == labels["metric"].iloc[0])]
    shares, bands = pd.DataFrame(labels["importances"].tolist()).fillna(0), size_band(labels["rows"].to_numpy())
    worth = labels["gain"].clip(0.001, 0.05).to_numpy()
    sums = [shares.T @ (worth * 0.2 ** abs(bands - band)) for band in range(len(SIZE_BANDS))]
    return [(own / (own.sum() or 1)).round(3).to_dict() for own in sums]


def _long_search_slope(labels: pd.DataFrame) -> float:
    """From real TPE studies: how much more they gain in all than the standard search does on the same rows."""
    studied = labels.dropna(subset=["study_gain", "study_standard_gain"])
    standard = (studied["study_standard_gain"].clip(lower=0) * studied["study_doublings"]).sum()
    added = (studied["study_gain"] - studied["study_standard_gain"]).sum()
    return round(float(np.clip(added / standard, 0, MAX_LONG_SEARCH_SLOPE)), 4) if standard else 0.0


def _algorithm_card(examples: Examples) -> AlgorithmCard:
    labels = examples.labels
    curves = np.vstack(labels["gain_curve"].tolist())
    total = curves[pays(labels, 0)].sum(axis=0)
    shares = total / total[-1] if total[-1] > 0 else np.ones(len(total))
    return AlgorithmCard(
        datasets=labels["dataset"].nunique(),
        min_rows=labels["rows"].min(),
        max_rows=labels["rows"].max(),
        max_width=labels["width"].max(),
        max_classes=int(examples.inputs["classes"].max()),
        gain_shares=np.maximum.accumulate(shares).clip(MIN_GAIN_SHARE, 1).round(4).tolist(),
        importances=_importances(labels),
    )


def _version(card: Card, trees: dict[str, Trees]) -> str:
    digest = hashlib.sha256(card.model_dump_json().encode())
    for name in sorted(trees):
        digest.update(trees[name].value.tobytes())
    return digest.hexdigest()[:12]


def train(
    examples: Examples,
    portfolio: Portfolio,
    *,
    stages: tuple[StageName, ...] = get_args(StageName),
    quantities: tuple[str, ...] = tuple(QUANTITIES),
    threads: int = 1,
    on_progress: OnProgress = lambda *_: None,
) -> Model:
    labels = examples.labels
    folds = family_folds(labels["family"], CALIBRATION_FOLDS, "calibration")
    # Without probes, nothing is known of a user's own settings.
    rows = {stage: (stage == "standard") | ~labels["own_baseline"].to_numpy() for stage in stages}
    given = {stage: (examples.where(rows[stage]), folds[rows[stage]]) for stage in stages}
    wanted = [(stage, name) for stage in stages for name in quantities]
    fitting = Parallel(threads, backend="threading", return_as="generator")
    heads: dict[StageName, dict[str, _TrainedHead]] = {stage: {} for stage in stages}
    for done, trained in enumerate(fitting(delayed(_train_head)(*given[stage], stage, name) for stage, name in wanted)):
        stage, name = wanted[done]
        heads[stage][name] = trained
        on_progress("Training", done + 1, len(wanted))

    trees = {key: part for own in heads.values() for trained in own.values() for key, part in trained.trees.items()}
    card = Card(
        version="",
        datasets=labels["dataset"].nunique(),
        portfolio=portfolio,
        experience={
            a: _algorithm_card(examples.where(labels["algorithm"] == a)) for a in sorted(set(labels["algorithm"]))
        },
        long_search_slope=_long_search_slope(labels),
        stages={stage: _calibrate(own, labels[rows[stage]]) for stage, own in heads.items()},
    )
    return Model(card.model_copy(update={"version": _version(card, trees)}), trees)
