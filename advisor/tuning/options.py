"""What a user may ask of the tuner, checked once for every interface."""

from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

import joblib

from advisor.advice.options import DEFAULT_MIN_GAIN, AdviceOptions, require_whole
from advisor.algorithms import Params
from advisor.errors import InputError
from advisor.text import option
from advisor.tuning.strategies import find_strategy

DEFAULT_BUDGET_SECONDS = 600.0
DEFAULT_SEARCH = "local"
MAX_JOBS = 1024


@dataclass(frozen=True, kw_only=True)
class TuningOptions:
    algorithms: tuple[str, ...] = ()  # none: follow the advice
    metric: str | None = None  # the task's default
    search: str = DEFAULT_SEARCH
    budget_seconds: float = DEFAULT_BUDGET_SECONDS  # for the whole run
    trials: int | None = None  # settings to try for each algorithm, the default included
    min_gain: float = DEFAULT_MIN_GAIN
    settings: Params = field(default_factory=dict)  # the user's own, as the baseline
    estimator: Any = None  # or their own model
    space: Any = None
    seed: int = 0
    n_jobs: int | None = None  # all cores, as is -1
    scheduler: str | None = None

    @property
    def follows_advice(self) -> bool:
        """Whether the advice picks the algorithms."""
        return not self.algorithms and not self.has_baseline

    @property
    def has_baseline(self) -> bool:
        return bool(self.settings) or self.estimator is not None

    @property
    def cores(self) -> int:
        return self.n_jobs if self.n_jobs and self.n_jobs > 0 else joblib.cpu_count()

    def for_advice(self) -> AdviceOptions:
        return AdviceOptions(
            algorithms=self.algorithms,
            metric=self.metric,
            min_gain=self.min_gain,
            settings=self.settings,
            estimator=self.estimator,
            space=self.space,
            seed=self.seed,
        )

    def __post_init__(self) -> None:
        self.for_advice()
        if self.n_jobs not in (None, -1):
            require_whole(option("jobs").rstrip("="), self.n_jobs, 1, MAX_JOBS)
        find_strategy(self.search)
        if self.trials is not None and not (isinstance(self.trials, Integral) and self.trials >= 1):
            raise InputError("bad_option", f"trials must be a whole number from 1 up, not {self.trials!r}.")
