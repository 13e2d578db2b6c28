"""Records for a user's estimator: one of ours behind their steps, or one that was never measured."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from advisor.algorithms.catalogue import ALGORITHMS, select_algorithms
from advisor.algorithms.catboost_models import QUIET, is_catboost
from advisor.algorithms.familiar import Familiar, familiar
from advisor.algorithms.record import Algorithm
from advisor.algorithms.shape import Shape
from advisor.algorithms.space import Params, Space
from advisor.errors import InputError
from advisor.table_options import TaskName

UNMEASURED_PROBES = 8  # no portfolio was learned for them, so more settings are probed
HAND_MADE_PROBES = 4
UNMEASURED_PROBE_SECONDS = 2.0


def recognise(model: Any) -> Algorithm | None:
    """A subclass is not recognised, since it may behave otherwise."""
    kind = type(model)
    named = (record for record in ALGORITHMS.values() if record.estimator == kind.__name__)
    return next((record for record in named if kind.__module__.startswith(record.module)), None)


def changed_params(model: Any) -> Params:
    """What differs from the class's defaults, apart from the seed and the threads."""
    try:
        defaults = type(model)().get_params(deep=False)
    except TypeError:  # it has required arguments
        defaults = {}
    ours = {"random_state", "n_jobs", *(QUIET if is_catboost(model) else ())}
    own = {name: value for name, value in model.get_params(deep=False).items() if name not in ours}
    return {name: value for name, value in own.items() if repr(value) != repr(defaults.get(name))}


def unmeasured(estimator: Any, model: Any, task: TaskName, space: Callable[[Shape], Space]) -> Algorithm:
    """`model` is the estimator's last step, or itself. The forest's cost stands in until the probes have timed it."""
    kind, (forest,), known = type(model), select_algorithms(["random_forest"], task), familiar(model)
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", re.sub(r"(?<=.)(Classifier|Regressor)$", "", kind.__name__))
    return replace(
        forest,
        name=known.name if known else words.lower(),
        key=f"own {kind.__name__}",
        module=kind.__module__,
        estimator=kind.__name__,
        fixed={},
        space=space,
        n_settings=32,
        cost=known.cost if known else forest.cost,
        probe_settings=UNMEASURED_PROBES,
        probe_seconds=known.probe_seconds if known else UNMEASURED_PROBE_SECONDS,
        prototype=estimator,
    )


def prefixed(prefix: str, named: Params) -> Params:
    return {prefix + name: value for name, value in named.items()}


def _prefixed_space(prefix: str, known: Familiar, shape: Shape) -> Space:
    return prefixed(prefix, known.space(shape))


def _prefixed_anchors(prefix: str, known: Familiar, shape: Shape) -> list[Params]:
    return [prefixed(prefix, anchor) for anchor in known.anchors(shape)]


def in_built_in_space(estimator: Any, model: Any, task: TaskName, prefix: str) -> Algorithm:
    """`prefix` leads the parameters of `model` in the estimator."""
    if not (known := familiar(model)):
        raise InputError("bad_space", f"There is no built-in space for {type(model).__name__}. Give space=.")
    return replace(
        unmeasured(estimator, model, task, partial(_prefixed_space, prefix, known)),
        hand_made=partial(_prefixed_anchors, prefix, known),
        probe_settings=HAND_MADE_PROBES,
    )
