"""A trial as it runs, fold by fold."""

import time
from dataclasses import dataclass, field

import numpy as np

from advisor.algorithms import Params
from advisor.tuning.result import Origin, TrialStatus

TREE_GROWTH = 1.15  # the final fits have two fifths more rows than those that were stopped, and bear more trees


@dataclass
class Attempt:
    setting: Params  # empty for the baseline
    origin: Origin
    row_share: float = 1.0
    status: TrialStatus = "out_of_time"
    cause: str = ""
    scores: list[float] = field(default_factory=list)  # by fold, in the metric's units
    block_scores: list[float] = field(default_factory=list)
    trees: list[int] = field(default_factory=list)  # by fold, where it stopped early
    fit_seconds: float = 0.0  # of its slowest fold
    started: float = field(default_factory=lambda: time.monotonic())
    ended: float = 0.0
    gain: float = 0.0  # over the baseline, estimated for all folds

    @property
    def score(self) -> float:
        return float(np.mean(self.scores))

    @property
    def final_setting(self) -> Params:
        """With a number of trees in place of early stopping."""
        return self.setting | ({"n_estimators": round(TREE_GROWTH * np.median(self.trees))} if any(self.trees) else {})
