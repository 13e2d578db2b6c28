"""The quantities that the metamodels predict, each on the scale where its errors are even.

Trees predict the correction to a first guess. Unlike trees, the guess keeps growing beyond the tables learned from.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from advisor.advice.inputs import PROBE
from advisor.features.description import Effort

GAIN_UNIT = 0.015  # errors in a gain are about even below this, and proportional above
HEADROOM_FLOOR = 0.03

SIZE_BANDS = {"under 500": 0, "500-1,999": 500, "2,000-9,999": 2_000, "10,000+": 10_000}

Scale = Callable[[np.ndarray], np.ndarray]


def size_band(rows: np.ndarray) -> np.ndarray:
    return np.searchsorted(list(SIZE_BANDS.values()), rows, side="right") - 1


def scale_gain(gain: np.ndarray) -> np.ndarray:
    return np.arcsinh(gain / GAIN_UNIT)


def _unscale_gain(scaled: np.ndarray) -> np.ndarray:
    return (GAIN_UNIT * np.sinh(scaled)).clip(-1, 1)


def _scale_score(score: np.ndarray) -> np.ndarray:
    return -np.log(1 + HEADROOM_FLOOR - score)


def _unscale_score(scaled: np.ndarray) -> np.ndarray:
    return (1 + HEADROOM_FLOOR - np.exp(-scaled)).clip(0, 1)


def _as_chance(values: np.ndarray) -> np.ndarray:
    return values.clip(0, 1)


@dataclass(frozen=True)
class Quantity:
    scale: Scale
    unscale: Scale
    guess: Callable[[pd.DataFrame, Effort], np.ndarray]  # on the scale
    sees_clock: bool = False
    has_interval: bool = True


def _guess_gain(inputs: pd.DataFrame, effort: Effort) -> np.ndarray:
    if effort == "quick":
        return np.zeros(len(inputs))
    lead = inputs[f"{PROBE}lead"].to_numpy()
    return 0.7 * scale_gain(np.maximum(lead, 0))  # a search can always keep the default


def _guess_score(inputs: pd.DataFrame, effort: Effort) -> np.ndarray:
    return _scale_score(inputs["landmark_best" if effort == "quick" else f"{PROBE}default"].to_numpy())


def _guess_seconds(inputs: pd.DataFrame, effort: Effort) -> np.ndarray:
    return inputs[("" if effort == "quick" else PROBE) + "guess_log_seconds"].to_numpy()


def _no_guess(inputs: pd.DataFrame, _: Effort) -> np.ndarray:
    return np.zeros(len(inputs))


QUANTITIES = {
    "gain": Quantity(scale_gain, _unscale_gain, _guess_gain),
    "try_first_gain": Quantity(scale_gain, _unscale_gain, _guess_gain),
    "default_score": Quantity(_scale_score, _unscale_score, _guess_score),
    "search_seconds": Quantity(np.log, np.exp, _guess_seconds, sees_clock=True),
    # These two are learned from the datasets where the search gets there.
    "seconds_to_beat_default": Quantity(np.log, np.exp, _guess_seconds, sees_clock=True),
    "seconds_to_most_gain": Quantity(np.log, np.exp, _guess_seconds, sees_clock=True),
    "beats_default": Quantity(_as_chance, _as_chance, _no_guess, has_interval=False),
    "gain_to_separate": Quantity(scale_gain, _unscale_gain, _no_guess, has_interval=False),
}
