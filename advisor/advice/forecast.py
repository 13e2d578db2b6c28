"""What a trained model predicts for the standard search, before the user's budget and bar are applied."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from advisor.advice.model import AlgorithmCard, Model
from advisor.advice.options import MAX_TRIALS
from advisor.advice.quantities import QUANTITIES, StageName, scale_gain, size_band
from advisor.advice.result import Interval
from advisor.algorithms import Algorithm
from advisor.errors import StoreError
from advisor.features.description import FEATURE_VERSION
from advisor.trials.metrics import Metric

OUTSIDE_WIDENING = 1.5
MIN_BAR = 0.002  # where every score is perfect, nothing separates but nothing is gained either


@dataclass(frozen=True)
class Forecast:
    algorithm: Algorithm
    metric: Metric
    intervals: dict[str, Interval]  # by quantity
    is_measured: bool  # searches of this estimator were scored by this metric
    outside_experience: bool  # of the sizes that they had
    gain_shares: np.ndarray  # of the standard search's gain, after 1 to MAX_TRIALS trials
    importances: dict[str, float]
    scaled_gain: float
    scaled_gain_spread: float
    pay_slope: float
    pay_intercept: float

    def chance_to_pay(self, min_gain: float, gain_share: float = 1.0) -> float:
        """It never rises with `min_gain`, nor falls with the share of the gain that the search has time to find."""
        bar = max(min_gain, self.intervals["gain_to_separate"].expected) / gain_share
        margin = margin_over(bar, self.scaled_gain, self.scaled_gain_spread)
        return float(expit(self.pay_slope * margin + self.pay_intercept))


def margin_over(bar: np.ndarray | float, gain: np.ndarray | float, spread: np.ndarray | float) -> np.ndarray:
    """By how many spreads a scaled gain clears a bar. Far margins are damped, since errors have heavy tails."""
    return np.arcsinh((gain - scale_gain(np.maximum(bar, MIN_BAR))) / spread / 3) * 3


def _is_outside(experience: AlgorithmCard, log_rows: float, log_width: float, classes: float) -> bool:
    return bool(
        not experience.min_rows / 2 <= math.exp(log_rows) <= experience.max_rows * 2
        or math.exp(log_width) > experience.max_width * 2
        or classes > experience.max_classes * 2
    )


def input_matrix(inputs: pd.DataFrame, names: list[str]) -> np.ndarray:
    if missing := sorted(set(names) - set(inputs.columns)):
        raise StoreError("model_mismatch", f"The model needs the input {missing[0]}. Run `advisor train`.")
    return inputs[names].to_numpy(dtype=float)


def _gain_shares(measured: list[float], slope: float) -> np.ndarray:
    doublings = np.log2(np.arange(len(measured) + 1, MAX_TRIALS + 1) / len(measured))
    return np.concatenate([measured, 1 + slope * doublings])


def forecast(
    model: Model, stage_name: StageName, algorithms: list[Algorithm], metrics: list[Metric], inputs: pd.DataFrame
) -> list[Forecast]:
    """One forecast for each row of `inputs`, which was derived for the algorithm and metric at the same position."""
    card = model.card
    if card.feature_version != FEATURE_VERSION:
        message = f"Model {card.version} is for features of version {card.feature_version}. Run `advisor train`."
        raise StoreError("model_mismatch", message)
    stage, cards = card.stages[stage_name], {algorithm.key: card.experience_of(algorithm) for algorithm in algorithms}
    known = {key: own for key, own in cards.items() if own}
    experience = [known[algorithm.key] for algorithm in algorithms]
    sizes = inputs[["log_rows", "log_width", "classes"]].to_numpy()
    outside = np.array([_is_outside(own, *size) for own, size in zip(experience, sizes, strict=True)])
    measured = np.array([a.is_measured and not m.similar_to for a, m in zip(algorithms, metrics, strict=True)])
    bands = size_band(np.exp(sizes[:, 0]).round())
    centres, spreads, bounds = {}, {}, {}
    for name, quantity in QUANTITIES.items():
        head = stage.heads[name]
        matrix = input_matrix(inputs, head.inputs)
        centre = quantity.guess(inputs, stage_name) + model.trees[f"{stage_name}.{name}.centre"].predict(matrix)
        spread, steps = np.zeros(len(inputs)), np.zeros((len(inputs), 2))
        if quantity.has_interval:
            spread = np.exp(model.trees[f"{stage_name}.{name}.log_spread"].predict(matrix))
            spread *= np.where(outside | ~measured, OUTSIDE_WIDENING, 1)
            steps = np.array(
                [head.interval_in_spreads[m.measured_as][band] for m, band in zip(metrics, bands, strict=True)]
            )
        centres[name], spreads[name] = centre, spread
        bounds[name] = quantity.unscale(np.vstack([centre, centre + steps.T * spread]), inputs).T.tolist()
    shares = {key: _gain_shares(own.gain_shares, card.long_search_slope) for key, own in known.items()}
    return [
        Forecast(
            algorithm=algorithm,
            metric=metrics[row],
            intervals={n: Interval(expected=b[row][0], low=b[row][1], high=b[row][2]) for n, b in bounds.items()},
            is_measured=bool(measured[row]),
            outside_experience=bool(measured[row] and outside[row]),
            gain_shares=shares[algorithm.key],
            importances=experience[row].importances[bands[row]],
            scaled_gain=float(centres["gain"][row]),
            scaled_gain_spread=float(spreads["gain"][row]),
            pay_slope=stage.pay_slope,
            pay_intercept=stage.pay_intercept,
        )
        for row, algorithm in enumerate(algorithms)
    ]
