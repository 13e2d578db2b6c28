"""What a user may ask for, checked once for every interface."""

from dataclasses import dataclass
from typing import get_args

from advisor.algorithms import select_algorithms
from advisor.errors import InputError
from advisor.features.description import Effort
from advisor.trials.metrics import METRICS, Metric

DEFAULT_MIN_GAIN = 0.01
MAX_MIN_GAIN = 0.1


def require_one_of(option: str, value: str, allowed: tuple[str, ...]) -> None:
    if value not in allowed:
        raise InputError("bad_option", f"Unknown {option} {value!r}. Choose from {', '.join(allowed)}.")


@dataclass(frozen=True, kw_only=True)
class AdviceOptions:
    algorithms: tuple[str, ...] = ()
    metric: Metric = "auc"
    min_gain: float = DEFAULT_MIN_GAIN
    budget_seconds: float | None = None
    effort: Effort = "standard"

    def __post_init__(self) -> None:
        select_algorithms(self.algorithms)
        require_one_of("metric", self.metric, METRICS)
        require_one_of("effort", self.effort, get_args(Effort))
        if not (isinstance(self.min_gain, int | float) and 0 <= self.min_gain <= MAX_MIN_GAIN):
            message = f"min_gain must be from 0 to {MAX_MIN_GAIN}, in the metric's own units, not {self.min_gain!r}."
            raise InputError("bad_option", message)
