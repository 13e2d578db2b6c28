"""What a user may ask of the tuner, checked once for every interface."""

from dataclasses import dataclass
from numbers import Integral

from advisor.advice.options import DEFAULT_MIN_GAIN, AdviceOptions
from advisor.errors import InputError
from advisor.trials.metrics import Metric
from advisor.tuning.strategies import find_strategy

DEFAULT_BUDGET_SECONDS = 600.0


@dataclass(frozen=True, kw_only=True)
class TuningOptions:
    algorithms: tuple[str, ...] = ()  # none: follow the advice
    metric: Metric = "auc"
    search: str = "bayes"
    budget_seconds: float = DEFAULT_BUDGET_SECONDS  # for the whole run
    trials: int | None = None  # settings to try for each algorithm, the default included
    min_gain: float = DEFAULT_MIN_GAIN

    def __post_init__(self) -> None:
        AdviceOptions(algorithms=self.algorithms, metric=self.metric, min_gain=self.min_gain)
        find_strategy(self.search)
        if self.trials is not None and not (isinstance(self.trials, Integral) and self.trials >= 1):
            raise InputError("bad_option", f"trials must be a whole number from 1 up, not {self.trials!r}.")
