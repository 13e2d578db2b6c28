"""CatBoost's estimators, made to keep scikit-learn's rules. The library itself is never imported."""

from copy import copy
from typing import Any

from sklearn.pipeline import Pipeline

from advisor.algorithms.space import Params

# It refuses two names of one parameter, and our space has the first.
_SPELLINGS = {
    "eta": "learning_rate",
    "max_depth": "depth",
    "reg_lambda": "l2_leaf_reg",
    "random_seed": "random_state",
    **dict.fromkeys(("n_estimators", "num_boost_round", "num_trees"), "iterations"),
}
_COLUMN_LISTS = ("cat_features", "text_features", "embedding_features")
_VERBOSITY = ("verbose", "logging_level", "silent")
QUIET: Params = {"thread_count": 1, "allow_writing_files": False, "verbose": False}


def is_catboost(model: Any) -> bool:
    return type(model).__module__.startswith("catboost.")


def names_own_columns(model: Any) -> bool:
    """If so, it needs its owner's rows, text and all."""
    return is_catboost(model) and any(name in model.get_params() for name in _COLUMN_LISTS)


def made_cloneable(estimator: Any) -> Any:
    """CatBoost copies the lists that it is given, which `clone` takes for a fault. Tuples pass."""
    if isinstance(estimator, Pipeline) and is_catboost(estimator[-1]):
        *steps, (name, model) = estimator.steps
        estimator = copy(estimator)
        estimator.steps = [*steps, (name, made_cloneable(model))]
    if not is_catboost(estimator):
        return estimator
    params = {
        _SPELLINGS.get(name, name): tuple(value) if isinstance(value, list) else value
        for name, value in estimator.get_params().items()
        if name not in _VERBOSITY
    }
    return type(estimator)(**{"random_state": 0} | params | QUIET)
