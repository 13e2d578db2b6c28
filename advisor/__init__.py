"""Says whether tuning a model's hyper-parameters will pay on a table."""

from advisor.errors import AdvisorError, InputError

# Loaded on first use, so that `advisor --help` doesn't wait for scikit-learn.
lazy from advisor.advice.result import Advice
lazy from advisor.asking import advise
lazy from advisor.reports.tuning_files import save_tuning
lazy from advisor.trials.pipeline import Preparation
lazy from advisor.trials.prepared_table import PreparedTable
lazy from advisor.tuning.result import Tuning
lazy from advisor.tuning.search_cv import AdvisedSearchCV
lazy from advisor.tuning.spaces import optuna_space, sklearn_space
lazy from advisor.tuning.tune import tune

__all__ = [
    "Advice",
    "AdvisedSearchCV",
    "AdvisorError",
    "InputError",
    "Preparation",
    "PreparedTable",
    "Tuning",
    "advise",
    "optuna_space",
    "save_tuning",
    "sklearn_space",
    "tune",
]
