"""The record of one algorithm measured on one dataset."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

PROTOCOL_VERSION = 1


def _empty() -> np.ndarray:
    return np.empty(0, dtype=np.float32)


@dataclass(frozen=True, kw_only=True, eq=False)
class Measurement:
    """Trial 0 is the default. The arrays are empty unless the status is ok; a failed trial has NaN scores."""

    dataset: str  # content hash
    algorithm: str
    protocol: int = PROTOCOL_VERSION
    repeat: int = 0  # the seed of the folds; other than 0 only to measure the labels' own noise
    status: Literal["ok", "failed", "skipped"]
    cause: str = ""
    folds: int = 0  # outer folds run: the first fits of each trial
    failures: tuple[str, ...] = ()  # a cause for each trial, empty where it ran
    scores: np.ndarray = field(default_factory=_empty)  # trials x blocks x STORED_METRICS; nested blocks last
    fit_seconds: np.ndarray = field(default_factory=_empty)  # trials x fits
    predict_seconds: np.ndarray = field(default_factory=_empty)  # trials x fits
    prepare_seconds: float = 0.0  # to encode one outer fold: paid once here, but in every fit of a user's pipeline
    speed_index: float = 0.0
    versions: dict[str, str] = field(default_factory=dict)

    @property
    def key(self) -> tuple[str, str, int, int]:
        return self.dataset, self.algorithm, self.protocol, self.repeat

    @property
    def gives_labels(self) -> bool:
        return self.status == "ok" and self.repeat == 0

    @property
    def cpu_seconds(self) -> float:
        return float(self.fit_seconds.sum() + self.predict_seconds.sum())
