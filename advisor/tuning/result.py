"""The result of tuning, the same from Python and --json."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from advisor.advice.result import DatasetSummary, Frozen, Interval
from advisor.table_options import TaskName
from advisor.tables import Notice

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline

Origin = Literal["default", "warm_start", "search", "finish"]
TrialStatus = Literal["complete", "pruned", "sampled", "failed", "out_of_time"]
Stop = Literal["little_left", "trials", "budget", "exhausted", "behind", "interrupted"]


class TrialResult(Frozen):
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
    """Scores are in the metric's units. Under an error such as RMSE, the gain is a share of the baseline's."""

    default: Measured
    tuned: Measured
    gain: Measured
    predicts_one_class: bool = Field(default=False, description="The chosen setting gave every row the same label.")


class AlgorithmResult(Frozen):
    algorithm: str
    status: Literal["ok", "failed", "too_slow"]
    cause: str = ""
    params: dict[str, Any] = Field(default={}, description="For the estimator. The baseline's, unless `improved`.")
    improved: bool = Field(default=False, description="A setting beat the baseline in validation, beyond the noise.")
    trials: int = Field(default=0, description="Settings tried, the default included.")
    stopped: Stop | None = None
    folds: int = 0
    validation_default: float | None = None
    validation_tuned: float | None = Field(default=None, description="It chose the setting, so it flatters it.")
    held_out: HeldOut | None = Field(default=None, description="On rows that neither the advice nor the search saw.")
    predicted_gain: Interval | None = Field(default=None, description="The advice, with its 80% interval.")


class TableSource(Frozen):
    """How to read the table again."""

    file: str | None = None
    options: dict[str, Any] = Field(default={})


class Tuning(Frozen):
    summary: str
    algorithm: str = Field(description="The winner in validation.")
    params: dict[str, Any]
    task: TaskName
    metric: str
    search: str
    min_gain: float
    budget_seconds: float
    settings: dict[str, Any] = Field(description="The baseline, where it is not the library's default.")
    estimator: str | None = Field(default=None, description="The class of the estimator given, in Python.")
    seed: int
    seconds: float
    interrupted: bool
    dataset: DatasetSummary
    rows_searched: int
    rows_held_out: int
    results: tuple[AlgorithmResult, ...]
    warnings: tuple[Notice, ...]
    trials: tuple[TrialResult, ...] = Field(repr=False)
    source: TableSource = Field(default=TableSource(), exclude=True, repr=False)
    record: Any = Field(exclude=True, repr=False, description="The winner's Algorithm.")
    is_reproducible: bool = Field(exclude=True, repr=False, description="From the table and plain values alone.")
    fit_winner: Callable[[], Any] = Field(exclude=True, repr=False)

    def __getitem__(self, algorithm: str) -> AlgorithmResult:
        return {row.algorithm: row for row in self.results}[algorithm]

    def __contains__(self, algorithm: object) -> bool:
        return any(row.algorithm == algorithm for row in self.results)

    @cached_property
    def pipeline(self) -> Pipeline:
        """The winner, fitted on every row when first asked for. It takes raw rows and predicts the table's labels."""
        return self.fit_winner()
