"""The result of tuning, the same from Python and --json."""

from functools import cached_property
from typing import Any, Literal

from pydantic import Field, InstanceOf
from sklearn.pipeline import Pipeline

from advisor.advice.result import DatasetSummary, Frozen, Interval
from advisor.algorithms import ALGORITHMS
from advisor.tables import Notice
from advisor.trials.metrics import Metric
from advisor.tuning.pipeline import fit_pipeline
from advisor.tuning.rows import Rows

Origin = Literal["default", "warm_start", "search"]
TrialStatus = Literal["complete", "pruned", "sampled", "failed", "out_of_time"]
Stop = Literal["little_left", "trials", "budget", "exhausted", "behind", "interrupted"]


class Trial(Frozen):
    algorithm: str
    origin: Origin
    status: TrialStatus
    params: dict[str, Any]
    row_share: float = Field(description="Of the training rows. Under 1 only in successive halving.")
    fold_scores: tuple[float, ...]
    score: float | None = Field(description="The validation score. Null unless the trial is complete.")
    seconds: float
    elapsed_seconds: float = Field(description="From the start of the run to the end of the trial.")
    cause: str = ""


class Measured(Frozen):
    """A figure from the held-out rows, and its 95% interval."""

    value: float
    low: float
    high: float


class HeldOut(Frozen):
    default: Measured
    tuned: Measured
    gain: Measured
    predicts_one_class: bool = Field(default=False, description="The chosen setting gave every row the same label.")


class AlgorithmResult(Frozen):
    algorithm: str
    status: Literal["ok", "failed", "too_slow"]
    cause: str = ""
    params: dict[str, Any] = Field(default={}, description="For the estimator. Empty where the default was not beaten.")
    trials: int = Field(default=0, description="Settings tried, the default included.")
    stopped: Stop | None = None
    folds: int = 0
    validation_default: float | None = None
    validation_tuned: float | None = Field(default=None, description="It chose the setting, so it flatters it.")
    held_out: HeldOut | None = Field(default=None, description="On rows that neither the advice nor the search saw.")
    predicted_gain: Interval | None = Field(default=None, description="The advice, with its 80% interval.")


class Tuning(Frozen):
    summary: str
    algorithm: str = Field(description="The winner in validation.")
    params: dict[str, Any]
    metric: Metric
    search: str
    min_gain: float
    budget_seconds: float
    seconds: float
    interrupted: bool
    dataset: DatasetSummary
    rows_searched: int
    rows_held_out: int
    results: tuple[AlgorithmResult, ...]
    warnings: tuple[Notice, ...]
    trials: tuple[Trial, ...] = Field(repr=False)
    rows: InstanceOf[Rows] = Field(exclude=True, repr=False)

    def __getitem__(self, algorithm: str) -> AlgorithmResult:
        return {row.algorithm: row for row in self.results}[algorithm]

    @cached_property
    def pipeline(self) -> Pipeline:
        """The winner, fitted on every row when first asked for. It takes raw rows and predicts the table's labels."""
        return fit_pipeline(self.rows.dataset, ALGORITHMS[self.algorithm], self.params)
