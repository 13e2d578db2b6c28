"""What describing a table yields. Raw scores are kept, so that metamodels can derive new features from them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict

from advisor.algorithms import Shape
from advisor.trials.trial import Trial

# A change to the samples, meta-features, landmarkers, probes or portfolio needs a new version.
FEATURE_VERSION = 4

Effort = Literal["quick", "standard", "thorough"]
Portfolio = dict[str, list[int]]  # by algorithm's key, the numbers of the protocol's trials to probe


def compact(score: float) -> float:
    return float(f"{score:.5g}")


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_inf_nan="constants")


class Run(_Stored):
    """One setting fitted on each fold of a sample."""

    scores: dict[str, list[float]]  # by metric, a score for each block
    seconds: float  # to fit and predict, mean over the folds
    trees: int = 0  # found by early stopping, median over the folds

    @classmethod
    def of(cls, trials: list[Trial]) -> Run:
        return cls(
            scores={name: [compact(s) for trial in trials for s in trial.scores[name]] for name in trials[0].scores},
            seconds=round(float(np.mean([trial.seconds for trial in trials])), 6),
            trees=round(np.median([trial.trees for trial in trials])),
        )


class TableDescription(_Stored):
    shape: Shape
    meta_features: dict[str, float]
    landmarkers: dict[str, Run]
    naive_errors: dict[str, float]  # of predicting a constant, which frees other errors of the target's unit
    speed_index: float
    total_seconds: float


class Probe(_Stored):
    """An algorithm's baseline, then its portfolio, on a sample. The runs are empty unless the status is ok."""

    status: Literal["ok", "failed", "too_slow"]
    cause: str = ""
    trials: list[int] = []
    own_baseline: bool = False  # the first run is a user's settings, or a stored trial that stands for them
    weighted: list[bool] = []  # whether each of them weighs the classes
    runs: list[Run] = []
    on_fewer_rows: Run | None = None  # the baseline on a quarter of a sample that is not the whole table
    training_scores: dict[str, float] = {}  # of the baseline
    max_trees: int = 0
    shape: Shape | None = None
    rows_probed: int = 0
    scored_apart: bool = False  # on other rows than a measurement of the table is scored on
    speed_index: float = 0.0
    total_seconds: float = 0.0


@dataclass(frozen=True)
class Description:
    table: TableDescription
    probes: dict[str, Probe]  # by algorithm's key
    other_probes: dict[str, Probe]  # from other baselines
