"""What a user may ask for, checked once for every interface."""

from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any, get_args

from advisor.algorithms import Params, select_algorithms
from advisor.errors import InputError
from advisor.features.description import Effort
from advisor.table_options import TableOptions
from advisor.text import option
from advisor.trials.metrics import find_metric

DEFAULT_MIN_GAIN = 0.01
MAX_MIN_GAIN = 0.1
MAX_TRIALS = 200
MAX_SEED = 2**32 - 1


def require_one_of(name: str, value: str, allowed: tuple[str, ...]) -> None:
    if value not in allowed:
        raise InputError("bad_option", f"Unknown {name} {value!r}. Choose from {', '.join(allowed)}.")


def require_whole(name: str, value: object, low: int, high: int) -> None:
    if isinstance(value, bool) or not (isinstance(value, Integral) and low <= int(value) <= high):
        raise InputError("bad_option", f"{name} must be a whole number from {low} to {high:,}, not {value!r}.")


@dataclass(frozen=True, kw_only=True)
class AdviceOptions:
    algorithms: tuple[str, ...] = ()
    metric: str | None = None  # the task's default
    min_gain: float = DEFAULT_MIN_GAIN
    budget_seconds: float | None = None
    trials: int | None = None
    effort: Effort = "standard"
    settings: Params = field(default_factory=dict)  # the user's own, as the baseline
    estimator: Any = None  # or their own model
    space: Any = None
    seed: int = 0

    def __post_init__(self) -> None:
        select_algorithms(self.algorithms)
        if self.metric is not None:
            find_metric(self.metric)
        if self.trials is not None:
            require_whole("trials", self.trials, 1, MAX_TRIALS)
        require_whole(option("seed").rstrip("="), self.seed, 0, MAX_SEED)
        if self.estimator is not None and (self.settings or self.algorithms):
            raise InputError("conflicting_options", "An estimator stands for algorithms and settings. Leave those out.")
        if self.estimator is None and self.space is not None:
            raise InputError("conflicting_options", "A space needs the estimator that it is for.")
        if (self.settings or self.estimator is not None) and self.effort == "quick":
            raise InputError("conflicting_options", "Quick advice fits nothing, so it can't judge your settings.")
        require_one_of("effort", self.effort, get_args(Effort))
        if not (isinstance(self.min_gain, int | float) and 0 <= self.min_gain <= MAX_MIN_GAIN):
            message = f"min_gain must be from 0 to {MAX_MIN_GAIN}, not {self.min_gain!r}."
            raise InputError("bad_option", message)


def with_task_of(metric: str | None, options: TableOptions) -> TableOptions:
    """Asking for a regression metric says how to read the target, which for a rating is otherwise a guess."""
    asks_for_regression = metric is not None and find_metric(metric).task == "regression"
    return replace(options, task="regression") if asks_for_regression and options.task is None else options
