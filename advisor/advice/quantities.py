"""The quantities that the metamodels predict, each on the scale where its errors are even.

Trees predict the correction to a first guess. Unlike trees, the guess keeps growing beyond the tables learned from.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from advisor.advice.inputs import PROBE
from advisor.features.description import Effort

GAIN_UNIT = 0.015  # errors in a gain are about even below this, and proportional above
SIZE_BANDS = {"under 500": 0, "500-1,999": 500, "2,000-9,999": 2_000, "10,000+": 10_000}
TYPICAL_TREES = 150

StageName = Literal["quick", "standard"]
Scale = Callable[[np.ndarray, pd.DataFrame], np.ndarray]  # of some values, and the inputs of their rows


def stage_of(effort: Effort) -> StageName:
    """Thorough probes are like standard ones, with less noise."""
    return "quick" if effort == "quick" else "standard"


def size_band(rows: np.ndarray) -> np.ndarray:
    return np.searchsorted(list(SIZE_BANDS.values()), rows, side="right") - 1


def scale_gain(gain: np.ndarray) -> np.ndarray:
    return np.arcsinh(np.clip(gain, -1, 1) / GAIN_UNIT)


def unscale_gain(scaled: np.ndarray) -> np.ndarray:
    return (GAIN_UNIT * np.sinh(scaled)).clip(-1, 1)


def _shortfall_floor(inputs: pd.DataFrame) -> np.ndarray:
    """Differences in a score near 1 hardly matter. Those in an error near 0 do."""
    return np.where(inputs["is_error"] == 1, 0.001, 0.03)


def _scale_level(level: np.ndarray, inputs: pd.DataFrame) -> np.ndarray:
    return -np.log(1 + _shortfall_floor(inputs) - level)


def _unscale_level(scaled: np.ndarray, inputs: pd.DataFrame) -> np.ndarray:
    return (1 + _shortfall_floor(inputs) - np.exp(-scaled)).clip(max=1)


@dataclass(frozen=True)
class Quantity:
    scale: Scale
    unscale: Scale
    guess: Callable[[pd.DataFrame, StageName], np.ndarray]  # on the scale
    sees_clock: bool = False
    has_interval: bool = True


def _guess_gain(inputs: pd.DataFrame, stage: StageName) -> np.ndarray:
    if stage == "quick":
        return np.zeros(len(inputs))
    lead = inputs[f"{PROBE}lead"].fillna(0).to_numpy()
    return scale_gain(np.maximum(lead, 0))  # a search can always keep the baseline


def _guess_level(inputs: pd.DataFrame, stage: StageName) -> np.ndarray:
    return _scale_level(
        inputs["landmark_best" if stage == "quick" else f"{PROBE}default"].fillna(0.5).to_numpy(), inputs
    )


def _guess_seconds(inputs: pd.DataFrame, stage: StageName) -> np.ndarray:
    return inputs[("" if stage == "quick" else PROBE) + "guess_log_seconds"].to_numpy()


def _guess_trees(inputs: pd.DataFrame, stage: StageName) -> np.ndarray:
    typical = np.full(len(inputs), np.log(TYPICAL_TREES))
    if stage == "quick":
        return typical
    return np.nan_to_num(
        (inputs[f"{PROBE}log_trees"] + 0.4 * inputs[f"{PROBE}log_rows_unseen"]).to_numpy(), nan=typical
    )


def _no_guess(inputs: pd.DataFrame, _: StageName) -> np.ndarray:
    return np.zeros(len(inputs))


_GAIN: tuple[Scale, Scale] = (lambda gain, _: scale_gain(gain), lambda scaled, _: unscale_gain(scaled))
_LOG: tuple[Scale, Scale] = (lambda values, _: np.log(np.maximum(values, 1e-6)), lambda scaled, _: np.exp(scaled))
_CHANCE: tuple[Scale, Scale] = (lambda values, _: values, lambda values, _: values.clip(0, 1))

QUANTITIES = {
    "gain": Quantity(*_GAIN, _guess_gain),
    "try_first_gain": Quantity(*_GAIN, _guess_gain),
    "gain_after_try_first": Quantity(*_GAIN, _no_guess),
    "default_level": Quantity(_scale_level, _unscale_level, _guess_level),
    "search_seconds": Quantity(*_LOG, _guess_seconds, sees_clock=True),
    # These two are learned from the datasets where the search gets there.
    "seconds_to_beat_default": Quantity(*_LOG, _guess_seconds, sees_clock=True),
    "seconds_to_most_gain": Quantity(*_LOG, _guess_seconds, sees_clock=True),
    "beats_default": Quantity(*_CHANCE, _no_guess, has_interval=False),
    "gain_to_separate": Quantity(*_GAIN, _no_guess, has_interval=False),
    "try_first_trees": Quantity(*_LOG, _guess_trees, has_interval=False),
}
