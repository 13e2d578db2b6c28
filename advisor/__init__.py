"""Says whether tuning a classifier's hyper-parameters will pay on a table."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from advisor.errors import AdvisorError, InputError

if TYPE_CHECKING:
    from advisor.advice.advise import advise
    from advisor.advice.result import Advice
    from advisor.reports.tuning_files import save_tuning
    from advisor.tuning.result import Tuning
    from advisor.tuning.spaces import optuna_space, sklearn_space
    from advisor.tuning.tune import tune

__all__ = [
    "Advice",
    "AdvisorError",
    "InputError",
    "Tuning",
    "advise",
    "optuna_space",
    "save_tuning",
    "sklearn_space",
    "tune",
]

# Loaded on first use, so that `advisor --help` doesn't wait for scikit-learn.
_HOMES = {
    "advise": "advisor.advice.advise",
    "Advice": "advisor.advice.result",
    "tune": "advisor.tuning.tune",
    "Tuning": "advisor.tuning.result",
    "save_tuning": "advisor.reports.tuning_files",
    "optuna_space": "advisor.tuning.spaces",
    "sklearn_space": "advisor.tuning.spaces",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'advisor' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
