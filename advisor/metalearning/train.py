"""Trains and calibrates the metamodels. The same examples give the same model."""

import hashlib
from dataclasses import dataclass
from typing import get_args

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.linear_model import LogisticRegression

from advisor.advice.forecast import input_matrix, margin_over
from advisor.advice.inputs import CLOCK, PROBE
from advisor.advice.model import Card, Experience, Head, Model, Stage
from advisor.advice.quantities import QUANTITIES, SIZE_BANDS, size_band
from advisor.advice.trees import Trees
from advisor.features.describe import OnProgress
from advisor.features.description import Effort, Portfolio
from advisor.metalearning.boosting import fit_out_of_fold
from advisor.metalearning.examples import Examples, family_number, pays
from advisor.trials.metrics import METRICS, Metric

CALIBRATION_FOLDS = 4
CALIBRATED_MIN_GAINS = (0.0, 0.01, 0.025)
COVER = 0.8
MIN_BAND_DATASETS = 15  # a band with fewer takes its interval from all bands and metrics
MIN_GAIN_SHARE = 0.02

MAIN_TREES = {"rounds": 250, "learning_rate": 0.04, "num_leaves": 16, "min_data_in_leaf": 30}
MINOR_TREES = {"rounds": 90, "learning_rate": 0.08, "num_leaves": 12, "min_data_in_leaf": 40}
# Errors differ by factors between tables, so these trees add up the logarithm of their size.
SPREAD_TREES = {"objective": "gamma", "rounds": 80, "learning_rate": 0.11, "num_leaves": 8, "min_data_in_leaf": 100}
SMALLEST_ERROR = 0.02  # the gamma loss has no use for a zero
MAIN_QUANTITIES = ("gain", "default_score", "search_seconds")


@dataclass(frozen=True)
class _TrainedHead:
    head: Head
    trees: dict[str, Trees]
    held_out_centre: np.ndarray
    held_out_spread: np.ndarray


def family_folds(families: pd.Series, count: int, salt: str) -> np.ndarray:
    order = sorted(set(families), key=lambda family: family_number(family, salt))
    return families.map({family: position % count for position, family in enumerate(order)}).to_numpy()


def _input_names(inputs: pd.DataFrame, effort: Effort, sees_clock: bool) -> list[str]:
    return [
        name
        for name in inputs.columns
        if (effort == "standard" or not name.startswith(PROBE))
        and (sees_clock or CLOCK not in name)
        and "guess_" not in name  # it is added to the trees' output instead
    ]


def _interval_in_spreads(errors: np.ndarray, labels: pd.DataFrame, metric: Metric) -> list[tuple[float, float]]:
    """Conformal: quantiles of the metric's errors on families left out, for each size band."""
    known, bands, intervals = np.isfinite(errors), size_band(labels["rows"].to_numpy()), []
    for band in range(len(SIZE_BANDS)):
        rows = known & (bands == band) & (labels["metric"] == metric).to_numpy()
        rows = rows if labels["dataset"][rows].nunique() >= MIN_BAND_DATASETS else known
        low, high = np.quantile(errors[rows], [(1 - COVER) / 2, (1 + COVER) / 2])
        intervals.append((min(0.0, round(low, 4)), max(0.0, round(high, 4))))
    return intervals


def _train_head(examples: Examples, effort: Effort, name: str, folds: np.ndarray) -> _TrainedHead:
    quantity, labels = QUANTITIES[name], examples.labels
    column = "unprobed_try_first_gain" if (name, effort) == ("try_first_gain", "quick") else name
    names, guess = _input_names(examples.inputs, effort, quantity.sees_clock), quantity.guess(examples.inputs, effort)
    matrix, target = input_matrix(examples.inputs, names), quantity.scale(labels[column].to_numpy()) - guess
    weights = np.where(labels["metric"] == "auc", 2.0, 1.0)

    params = MAIN_TREES if name in MAIN_QUANTITIES else MINOR_TREES
    centre_trees, centre = fit_out_of_fold(matrix, target, weights, folds, params)
    trees, spread, intervals = {f"{effort}.{name}.centre": centre_trees}, np.zeros(len(target)), {}
    if quantity.has_interval:
        errors = target - centre
        sizes = abs(errors) + SMALLEST_ERROR
        trees[f"{effort}.{name}.log_spread"], spread = fit_out_of_fold(matrix, sizes, weights, folds, SPREAD_TREES)
        intervals = {metric: _interval_in_spreads(errors / spread, labels, metric) for metric in METRICS}
    return _TrainedHead(Head(inputs=names, interval_in_spreads=intervals), trees, guess + centre, spread)


def _calibrate(heads: dict[str, _TrainedHead], labels: pd.DataFrame) -> Stage:
    gain, separates = heads["gain"], QUANTITIES["gain_to_separate"].unscale(heads["gain_to_separate"].held_out_centre)
    margins = [
        margin_over(np.maximum(bar, separates), gain.held_out_centre, gain.held_out_spread)
        for bar in CALIBRATED_MIN_GAINS
    ]
    outcomes = [pays(labels, bar) for bar in CALIBRATED_MIN_GAINS]
    weights = np.tile(np.where(labels["metric"] == "auc", 3.0, 1.0), len(margins))
    fitted = LogisticRegression().fit(np.concatenate(margins)[:, None], np.concatenate(outcomes), weights)
    return Stage(
        heads={name: trained.head for name, trained in heads.items()},
        pay_slope=max(0.0, round(fitted.coef_[0, 0], 4)),
        pay_intercept=round(fitted.intercept_[0], 4),
    )


def _experience(examples: Examples) -> Experience:
    labels = examples.labels
    curves = np.vstack(labels["gain_curve"].tolist())
    total = curves[pays(labels, 0)].sum(axis=0)
    shares = total / total[-1] if total[-1] > 0 else np.ones(len(total))
    return Experience(
        datasets=labels["dataset"].nunique(),
        min_rows=labels["rows"].min(),
        max_rows=labels["rows"].max(),
        max_width=labels["width"].max(),
        max_classes=int(examples.inputs["classes"].max()),
        gain_shares=np.maximum.accumulate(shares).clip(MIN_GAIN_SHARE, 1).round(4).tolist(),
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
    efforts: tuple[Effort, ...] = get_args(Effort),
    threads: int = 1,
    on_progress: OnProgress = lambda *_: None,
) -> Model:
    labels = examples.labels
    folds = family_folds(labels["family"], CALIBRATION_FOLDS, "calibration")
    wanted = [(effort, name) for effort in efforts for name in QUANTITIES]
    fitting = Parallel(threads, backend="threading", return_as="generator")
    heads: dict[Effort, dict[str, _TrainedHead]] = {effort: {} for effort in efforts}
    for done, trained in enumerate(fitting(delayed(_train_head)(examples, *which, folds) for which in wanted)):
        effort, name = wanted[done]
        heads[effort][name] = trained
        on_progress("Training", done + 1, len(wanted))

    trees = {key: part for own in heads.values() for trained in own.values() for key, part in trained.trees.items()}
    card = Card(
        version="",
        datasets=labels["dataset"].nunique(),
        portfolio=portfolio,
        experience={a: _experience(examples.where(labels["algorithm"] == a)) for a in sorted(set(labels["algorithm"]))},
        stages={effort: _calibrate(own, labels) for effort, own in heads.items()},
    )
    return Model(card.model_copy(update={"version": _version(card, trees)}), trees)
