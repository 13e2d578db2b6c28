"""The record of one algorithm measured on one dataset."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from advisor.algorithms import Params

PROTOCOL_VERSION = 2
FIRST_PROTOCOL_FINGERPRINT = "r1 plain rows"  # what protocol 1 measured, wherever that is still what would be measured

Sampler = Literal["fixed", "tpe"]


def _empty() -> np.ndarray:
    return np.empty(0, dtype=np.float32)


@dataclass(frozen=True, kw_only=True, eq=False)
class Measurement:
    """Trial 0 is the default. The arrays are empty unless the status is ok; a failed trial has NaN scores."""

    dataset: str  # content hash
    algorithm: str  # its key
    protocol: int = PROTOCOL_VERSION
    fingerprint: str = FIRST_PROTOCOL_FINGERPRINT
    repeat: int = 0  # the seed of the folds; other than 0 only to measure the labels' own noise
    sampler: Sampler = "fixed"
    status: Literal["ok", "failed", "skipped"]
    cause: str = ""
    folds: int = 0  # outer folds run: the first fits of each trial
    settings: tuple[Params, ...] = ()  # of a study; the fixed ones follow from the algorithm and the table's shape
    failures: tuple[str, ...] = ()  # a cause for each trial, empty where it ran
    scores: dict[str, np.ndarray] = field(default_factory=dict)  # by metric, trials x blocks; nested blocks last
    fit_seconds: np.ndarray = field(default_factory=_empty)  # trials x fits
    predict_seconds: np.ndarray = field(default_factory=_empty)  # trials x fits
    trees: np.ndarray = field(default_factory=_empty)  # trials x fits, of a booster
    prepare_seconds: float = 0.0  # to encode one outer fold: paid once here, but in every fit of a user's pipeline
    speed_index: float = 0.0
    versions: dict[str, str] = field(default_factory=dict)

    @property
    def key(self) -> tuple[Any, ...]:
        """A record stays under the key that its protocol gave it, so that it is never overwritten by a later one."""
        first = self.dataset, self.algorithm, self.protocol, self.repeat
        return first if self.protocol == 1 else (*first, self.fingerprint, self.sampler)

    @property
    def n_trials(self) -> int:
        return len(self.failures)

    @property
    def gives_labels(self) -> bool:
        return self.status == "ok" and self.repeat == 0 and self.sampler == "fixed"

    @property
    def cpu_seconds(self) -> float:
        return float(self.fit_seconds.sum() + self.predict_seconds.sum())
