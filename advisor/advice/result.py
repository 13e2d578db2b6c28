"""The one result, the same from Python, --json and HTTP."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from advisor.features.description import Effort
from advisor.tables import Notice, Role
from advisor.trials.metrics import Metric

Action = Literal["use_default", "use_try_first", "tune"]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, json_schema_serialization_defaults_required=True)


class Interval(Frozen):
    """An estimate and its 80% interval."""

    expected: float
    low: float
    high: float


class AlgorithmAdvice(Frozen):
    """Seconds are for one core of the answering machine, with 5-fold cross-validation on the whole table."""

    algorithm: str
    status: Literal["ok", "failed", "too_slow"]
    tune: bool | None = Field(
        default=None, description="Whether `probability` reaches 0.5. Null unless the status is ok."
    )
    probability: float | None = Field(default=None, description="The calibrated chance that tuning pays.")
    probability_to_beat_default: float | None = Field(
        default=None, description="The chance that the search gets ahead of the default, by any margin."
    )
    trials: int | None = Field(default=None, description="The length of the search that the advice is about.")
    rows_probed: int = 0
    default_score: Interval | None = None
    gain: Interval | None = None
    seconds_to_beat_default: Interval | None = Field(
        default=None, description="If the search succeeds; null if it hardly can."
    )
    seconds_to_most_gain: Interval | None = Field(
        default=None, description="To 90% of the gain, if the search succeeds."
    )
    search_seconds: Interval | None = None
    try_first: dict[str, Any] | None = Field(
        default=None, description="Keyword arguments for the algorithm's estimator."
    )
    try_first_gain: Interval | None = Field(
        default=None, description="What `try_first` gains over the default, unsearched."
    )
    reasons: tuple[str, ...] = ()


class Recommendation(Frozen):
    """The best of the requested algorithms once the advice is followed."""

    algorithm: str
    action: Action
    too_close_to_call: tuple[str, ...]


class DatasetSummary(Frozen):
    rows: int
    rows_dropped: int
    target: str
    classes: dict[str, int]
    columns: dict[str, Role]


class Advice(Frozen):
    summary: str
    recommendation: Recommendation
    metric: Metric
    min_gain: float
    budget_seconds: float | None
    effort: Effort
    model_version: str
    dataset: DatasetSummary
    advice: tuple[AlgorithmAdvice, ...]
    warnings: tuple[Notice, ...]

    def __getitem__(self, algorithm: str) -> AlgorithmAdvice:
        return {row.algorithm: row for row in self.advice}[algorithm]

    def _repr_html_(self) -> str:
        """Notebooks look for this method on the result itself, hence the one import against the layers."""
        from advisor.reports.html import render_for_notebook

        return render_for_notebook(self)
