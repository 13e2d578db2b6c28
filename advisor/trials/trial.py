"""What the evaluator is asked, and what it answers."""

from dataclasses import dataclass, field

import numpy as np

from advisor.algorithms import Params
from advisor.tables import Dataset
from advisor.trials.candidate import Candidate
from advisor.trials.metrics import Predictions
from advisor.trials.splits import Split


@dataclass(frozen=True)
class FitOptions:
    keep_predictions: bool = False
    score_training: bool = False


@dataclass(frozen=True, eq=False)
class Request:
    candidate: Candidate
    setting: Params  # empty for the baseline
    split: Split
    options: FitOptions = FitOptions()

    @property
    def key(self) -> tuple[object, ...]:
        candidate = self.candidate
        fit = repr(candidate.params(self.setting)), candidate.stops_early(self.setting) and candidate.max_trees
        return candidate.key, *fit, self.split.key, self.options


@dataclass(frozen=True)
class SplitRows:
    """A split as it travels to a worker: the training rows, then block after block."""

    rows: Dataset
    sizes: list[int]
    score_weights: np.ndarray
    rarer: int


@dataclass(frozen=True, eq=False, kw_only=True)
class Trial:
    """One setting on one split. Seconds are CPU time. A failed trial has a cause, and no scores."""

    failure: str = ""
    scores: dict[str, np.ndarray] = field(default_factory=dict)  # by metric, a score for each block
    training_scores: dict[str, float] = field(default_factory=dict)
    predictions: Predictions | None = None  # of the blocks, end to end
    trees: int = 0  # found by early stopping
    fit_seconds: float = 0.0
    predict_seconds: float = 0.0
    prepare_seconds: float = 0.0  # paid once for all the trials on a split

    @property
    def seconds(self) -> float:
        return self.fit_seconds + self.predict_seconds


def describe_failure(error: BaseException) -> str:
    return "out of memory" if isinstance(error, MemoryError) else f"{type(error).__name__}: {error}"[:200]
