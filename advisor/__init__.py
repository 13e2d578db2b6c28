"""Says whether tuning a classifier's hyper-parameters will pay on a table."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from advisor.errors import AdvisorError, InputError

if TYPE_CHECKING:
    from advisor.advice.advise import advise
    from advisor.advice.result import Advice

__all__ = ["Advice", "AdvisorError", "InputError", "advise"]

# Loaded on first use, so that `advisor --help` doesn't wait for scikit-learn.
_HOMES = {"advise": "advisor.advice.advise", "Advice": "advisor.advice.result"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'advisor' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
