"""Records for a user's estimator: one of ours behind their steps, or one that was never measured."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from advisor.algorithms import spaces
from advisor.algorithms.catalogue import ALGORITHMS, select_algorithms
from advisor.algorithms.record import Algorithm
from advisor.algorithms.shape import Shape
from advisor.algorithms.space import Params, Space
from advisor.table_options import TaskName

UNMEASURED_PROBES = 8  # no portfolio was learned for them, so more settings are probed
UNMEASURED_PROBE_SECONDS = 2.0

_SPACES: dict[str, Callable[[Shape], Space]] = {
    "HistGradientBoostingClassifier": spaces.histogram_boosting,
    "HistGradientBoostingRegressor": spaces.histogram_boosting,
    "ExtraTreesClassifier": spaces.extra_trees,
    "ExtraTreesRegressor": spaces.extra_trees,
}


def recognise(model: Any) -> Algorithm | None:
    """A subclass is not recognised, since it may behave otherwise."""
    kind = type(model)
    named = (record for record in ALGORITHMS.values() if record.estimator == kind.__name__)
    return next((record for record in named if kind.__module__.startswith(record.module)), None)


def built_in_space(model: Any) -> Callable[[Shape], Space] | None:
    return _SPACES.get(type(model).__name__) if type(model).__module__.startswith("sklearn.") else None


def changed_params(model: Any) -> Params:
    """What differs from the class's defaults, apart from the seed and the threads."""
    try:
        defaults = type(model)().get_params(deep=False)
    except TypeError:  # it has required arguments
        defaults = {}
    own = {
        name: value for name, value in model.get_params(deep=False).items() if name not in ("random_state", "n_jobs")
    }
    return {name: value for name, value in own.items() if repr(value) != repr(defaults.get(name))}


def unmeasured(estimator: Any, model: Any, task: TaskName, space: Callable[[Shape], Space]) -> Algorithm:
    """`model` is the estimator's last step, or itself. The forest's cost stands in until the probes have timed it."""
    kind, (forest,) = type(model), select_algorithms(["random_forest"], task)
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", re.sub(r"(?<=.)(Classifier|Regressor)$", "", kind.__name__))
    return replace(
        forest,
        name=words.lower(),
        key=f"own {kind.__name__}",
        module=kind.__module__,
        estimator=kind.__name__,
        fixed={},
        space=space,
        n_settings=32,
        probe_settings=UNMEASURED_PROBES,
        probe_seconds=UNMEASURED_PROBE_SECONDS,
        prototype=estimator,
    )
