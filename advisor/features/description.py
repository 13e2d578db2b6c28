"""What describing a table yields. Raw scores are kept, so that metamodels can derive new features from them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict

from advisor.algorithms import Shape
from advisor.trials.fitting import Fit

# A change to the samples, meta-features, landmarkers, probes or portfolio needs a new version.
FEATURE_VERSION = 3

Effort = Literal["quick", "standard"]
Portfolio = dict[str, list[int]]  # for each algorithm, the numbers of the protocol's trials to probe


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_inf_nan="constants")


class Run(_Stored):
    """One setting fitted on each fold of a sample."""

    scores: list[list[float]]  # blocks x STORED_METRICS
    seconds: float  # to fit and predict, mean over the folds

    @classmethod
    def of(cls, fits: list[Fit]) -> "Run":
        return cls(
            scores=np.vstack([fit.scores for fit in fits]).round(4).tolist(),
            seconds=round(float(np.mean([fit.fit_seconds + fit.predict_seconds for fit in fits])), 6),
        )


class TableDescription(_Stored):
    shape: Shape
    meta_features: dict[str, float]
    landmarkers: dict[str, Run]
    speed_index: float
    total_seconds: float


class Probe(_Stored):
    """An algorithm's default, then its portfolio, on a sample. The runs are empty unless the status is ok."""

    status: Literal["ok", "failed", "too_slow"]
    cause: str = ""
    trials: list[int] = []
    runs: list[Run] = []
    default_train_scores: list[float] = []
    shape: Shape | None = None
    rows_probed: int = 0
    speed_index: float = 0.0
    total_seconds: float = 0.0


@dataclass(frozen=True)
class Description:
    table: TableDescription
    probes: dict[str, Probe]
