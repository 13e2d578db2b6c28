"""What a trained model predicts for the standard search, before the user's budget and bar are applied."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from advisor.advice.model import Experience, Model
from advisor.advice.quantities import QUANTITIES, scale_gain, size_band
from advisor.advice.result import Interval
from advisor.features.description import Effort
from advisor.trials.metrics import Metric

OUTSIDE_WIDENING = 1.5
MIN_BAR = 0.002  # where every score is perfect, nothing separates but nothing is gained either


@dataclass(frozen=True)
class Forecast:
    algorithm: str
    intervals: dict[str, Interval]  # by quantity
    outside_experience: bool
    gain_shares: list[float]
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


def _is_outside(experience: Experience, log_rows: float, log_width: float, classes: float) -> bool:
    return bool(
        not experience.min_rows / 2 <= math.exp(log_rows) <= experience.max_rows * 2
        or math.exp(log_width) > experience.max_width * 2
        or classes > experience.max_classes * 2
    )


def input_matrix(inputs: pd.DataFrame, names: list[str]) -> np.ndarray:
    return inputs.reindex(columns=names).to_numpy(dtype=float)


def forecast(
    model: Model, effort: Effort, algorithms: list[str], metrics: list[Metric], inputs: pd.DataFrame
) -> list[Forecast]:
    """One forecast for each row of `inputs`, which was derived for the algorithm and metric at the same position."""
    stage, experience = model.card.stages[effort], [model.card.experience[name] for name in algorithms]
    sizes = inputs[["log_rows", "log_width", "classes"]].to_numpy()
    outside = np.array([_is_outside(own, *size) for own, size in zip(experience, sizes, strict=True)])
    bands = size_band(np.exp(sizes[:, 0]).round())

    centres, spreads, bounds = {}, {}, {}
    for name, quantity in QUANTITIES.items():
        head = stage.heads[name]
        matrix = input_matrix(inputs, head.inputs)
        centre = quantity.guess(inputs, effort) + model.trees[f"{effort}.{name}.centre"].predict(matrix)
        spread, steps = np.zeros(len(inputs)), np.zeros((len(inputs), 2))
        if quantity.has_interval:
            spread = np.exp(model.trees[f"{effort}.{name}.log_spread"].predict(matrix))
            spread *= np.where(outside, OUTSIDE_WIDENING, 1)
            steps = np.array([head.interval_in_spreads[own][band] for own, band in zip(metrics, bands, strict=True)])
        centres[name], spreads[name] = centre, spread
        bounds[name] = quantity.unscale(np.column_stack([centre, centre[:, None] + steps * spread[:, None]])).tolist()

    return [
        Forecast(
            algorithm=algorithm,
            intervals={n: Interval(expected=b[row][0], low=b[row][1], high=b[row][2]) for n, b in bounds.items()},
            outside_experience=bool(outside[row]),
            gain_shares=experience[row].gain_shares,
            scaled_gain=float(centres["gain"][row]),
            scaled_gain_spread=float(spreads["gain"][row]),
            pay_slope=stage.pay_slope,
            pay_intercept=stage.pay_intercept,
        )
        for row, algorithm in enumerate(algorithms)
    ]
