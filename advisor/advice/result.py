"""The one result, the same from Python, --json and HTTP."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from advisor.features.description import Effort
from advisor.table_options import TaskName
from advisor.tables import Notice, Role

Action = Literal["use_default", "use_try_first", "tune"]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, json_schema_serialization_defaults_required=True)


class Interval(Frozen):
    """An estimate and its 80% interval."""

    expected: float
    low: float
    high: float


class SearchStep(Frozen):
    trials: int
    gain: float
    seconds: float


class Importance(Frozen):
    parameter: str
    share: float


class AlgorithmAdvice(Frozen):
    """Seconds are for one core of the answering machine, with 5-fold cross-validation on the whole table.

    A gain is over the baseline, and positive when better. Under an error such as RMSE it is a share of the baseline's.
    """

    algorithm: str
    status: Literal["ok", "failed", "too_slow"]
    action: Action | None = Field(default=None, description="What to do. Null where nothing could be predicted.")
    tune: bool | None = Field(
        default=None, description="Whether `probability` reaches 0.5. Null unless the status is ok."
    )
    probability: float | None = Field(default=None, description="The calibrated chance that tuning pays.")
    probability_to_beat_default: float | None = Field(
        default=None, description="The chance that the search gets ahead of the default, by any margin."
    )
    trials: int | None = Field(default=None, description="The length of the search that the advice is about.")
    basis: Literal["measured", "probes"] = Field(
        default="measured",
        description="`probes` where no search of this estimator, space and metric was ever measured.",
    )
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
        default=None,
        description="Keyword arguments for the algorithm's estimator. Empty where no probed setting beat the baseline.",
    )
    try_first_gain: Interval | None = Field(
        default=None, description="What `try_first` gains over the default, unsearched."
    )
    gain_after_try_first: Interval | None = Field(default=None, description="What the search adds to `try_first`.")
    gain_by_trials: tuple[SearchStep, ...] = ()
    trials_needed: int | None = Field(default=None, description="The trials that collect 90% of `gain`.")
    matters: tuple[Importance, ...] = Field(default=(), description="The parameters that the gain comes from.")
    reasons: tuple[str, ...] = ()

    @property
    def action_gain(self) -> Interval | None:
        """The gain that goes with the action."""
        return {"use_try_first": self.try_first_gain, "tune": self.gain}.get(self.action or "")


class Recommendation(Frozen):
    """The best of the requested algorithms once the advice is followed."""

    algorithm: str
    action: Action
    too_close_to_call: tuple[str, ...]


class DatasetSummary(Frozen):
    rows: int
    rows_dropped: int
    target: str
    classes: dict[str, int] = Field(description="Empty in regression.")
    columns: dict[str, Role]
    content_hash: str = Field(default="", description="Of the values as they were read, whatever the file's format.")


class Advice(Frozen):
    summary: str
    recommendation: Recommendation
    task: TaskName
    metric: str
    min_gain: float
    budget_seconds: float | None
    effort: Effort
    settings: dict[str, Any] = Field(default={}, description="The baseline, where it is not the library's default.")
    estimator: str | None = Field(default=None, description="The class of the estimator given, in Python.")
    seed: int = 0
    model_version: str
    versions: dict[str, str] = Field(default={}, description="Of the libraries that the answer depends on.")
    dataset: DatasetSummary
    advice: tuple[AlgorithmAdvice, ...]
    warnings: tuple[Notice, ...]

    def __getitem__(self, algorithm: str) -> AlgorithmAdvice:
        return {row.algorithm: row for row in self.advice}[algorithm]

    def __contains__(self, algorithm: object) -> bool:
        return any(row.algorithm == algorithm for row in self.advice)

    @property
    def retuning_pays(self) -> bool:
        """Whether the recommended algorithm stands to gain at least `min_gain`, by a search or by one setting."""
        best = self[self.recommendation.algorithm]
        return bool(best.tune or (best.action_gain and best.action_gain.expected >= self.min_gain))
