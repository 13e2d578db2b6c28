"""A user's own settings, checked and put in the estimator's own words."""

import difflib
import json
from collections.abc import Collection, Mapping
from importlib.util import find_spec
from typing import Any

from advisor.algorithms import Algorithm, Params, select_algorithms
from advisor.errors import InputError
from advisor.table_options import TaskName
from advisor.text import listing, quoted
from advisor.trials.metrics import Metric

MAX_SETTINGS_BYTES = 100_000
NO_CLASS_WEIGHT_MAPPING = 'class_weight can be "balanced" or null here. Weigh the rows for others.'
_ABOUT_THE_MACHINE = {"n_jobs", "nthread", "num_threads", "device", "device_type", "verbose", "verbosity", "cache_size"}
_NEED_STOPPING_ROWS = {"early_stopping_rounds", "early_stopping_round", "callbacks"}


def parse_settings(content: str | bytes, origin: str = "The settings") -> Params:
    """A JSON object of keyword arguments, or the settings.json of a tuning run."""
    if len(content) > MAX_SETTINGS_BYTES:
        raise InputError("bad_settings", f"{origin} can't be longer than {MAX_SETTINGS_BYTES:,} bytes.")
    try:
        settings = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError("bad_settings", f'{origin} must be JSON, like {{"max_depth": 4}}. {error}.') from None
    if not isinstance(settings, dict):
        raise InputError("bad_settings", f'{origin} must be a JSON object, like {{"max_depth": 4}}.')
    return settings


def _unwrapped(settings: Mapping[str, Any]) -> tuple[str | None, Mapping[str, Any]]:
    """A tuning run's file names its algorithm too."""
    is_from_tuning = isinstance(settings.get("params"), Mapping) and isinstance(settings.get("algorithm"), str)
    return (settings["algorithm"], settings["params"]) if is_from_tuning else (None, settings)


def refuse_machine_settings(settings: Mapping[str, Any]) -> None:
    """For settings from elsewhere. No parameter that `own_settings` knows names a file or code."""
    for name, value in _unwrapped(settings)[1].items():
        if name in _ABOUT_THE_MACHINE - {"verbose", "verbosity"} and value not in (1, None, "cpu"):
            raise InputError("bad_settings", f"{name} is about the machine, which the service decides. Leave it out.")


def _parameters(algorithm: Algorithm) -> set[str]:
    native = algorithm.boosting.native_names if algorithm.boosting else {}
    return {*algorithm.estimator_class()().get_params(deep=False), *native, *_ABOUT_THE_MACHINE, *_NEED_STOPPING_ROWS}


def require_parameter(name: str, known: Collection[str], owner: str) -> None:
    if name not in known:
        close = difflib.get_close_matches(str(name)[:50], known, n=1)
        hint = f" Did you mean {close[0]}?" if close else ""
        raise InputError("bad_settings", f"{owner} has no parameter {quoted(str(name))}.{hint}")


def in_own_words(algorithm: Algorithm, settings: Mapping[str, Any]) -> Params:
    known, params = _parameters(algorithm), {}
    for name, value in settings.items():
        require_parameter(name, known, algorithm.estimator)
        if name in _NEED_STOPPING_ROWS and value:
            raise InputError(
                "bad_settings", f"{name} needs rows to stop on. Give the n_estimators that you use instead."
            )
        if name == "class_weight" and isinstance(value, Mapping):
            raise InputError("bad_settings", NO_CLASS_WEIGHT_MAPPING)
        if name not in _ABOUT_THE_MACHINE | _NEED_STOPPING_ROWS:
            own_name = algorithm.boosting.native_names.get(name, name) if algorithm.boosting else name
            params[own_name] = value.item() if hasattr(value, "item") and not getattr(value, "ndim", 0) else value
    if algorithm.name == "logistic_regression" and isinstance(params.get("C"), int | float) and params["C"] > 0:
        params["alpha"] = 1 / params.pop("C")  # the estimator takes only one of the two, and our space has alpha
    return params


def own_settings(
    settings: Mapping[str, Any], names: tuple[str, ...], task: TaskName, metric: Metric
) -> tuple[Algorithm, Params]:
    """The one algorithm that the settings are for, and its keyword arguments."""
    named, settings = _unwrapped(settings)
    if named and names and set(names) != {named}:
        raise InputError("conflicting_options", f"The settings are for {quoted(named)}, not {listing(names)}.")
    algorithms = select_algorithms((named,) if named else names, task, metric.served_as)
    if len(algorithms) > 1:
        installed = [a for a in algorithms if find_spec(a.module.partition(".")[0])]
        matches = {a.key: len(_parameters(a).intersection(settings)) for a in installed}
        algorithms = [a for a in installed if matches[a.key] == max(matches.values())]
    if len(algorithms) > 1:
        choices = ", ".join(algorithm.name for algorithm in algorithms)
        raise InputError("bad_settings", f"Name the one algorithm that the settings are for: {choices}.")
    return algorithms[0], in_own_words(algorithms[0], settings)
