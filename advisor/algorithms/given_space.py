"""A user's search space, as scikit-learn, Optuna or scikit-optimize write it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from advisor.algorithms.space import MAX_DIMENSIONS, Choice, Dimension, Integer, Real, Space
from advisor.errors import InputError

DIGITS = 6  # our own three could round a value past the user's bounds
QUANTILES = 32


def _range(low: float, high: float, *, whole: bool, log: bool) -> Dimension:
    if low == high:
        return Choice((int(low) if whole else float(low),))
    return Integer(int(low), int(high), log) if whole else Real(float(low), float(high), log, DIGITS)


def _choice(options: Any) -> Choice:
    return Choice(tuple(option.item() if isinstance(option, np.generic) else option for option in options))


def _of_scipy(frozen: Any) -> Dimension:
    kind = frozen.dist.name
    if kind in ("uniform", "randint", "loguniform", "reciprocal"):
        return _range(*frozen.support(), whole=kind == "randint", log=kind in ("loguniform", "reciprocal"))
    values = np.unique(frozen.ppf((np.arange(QUANTILES) + 0.5) / QUANTILES))
    return _choice(values.astype(int) if hasattr(frozen.dist, "pmf") else values)


def _of_bounds(given: Any) -> Dimension:
    whole, step = type(given).__name__.startswith("Int"), getattr(given, "step", None)
    if step and not (whole and step == 1):
        return _choice(np.arange(given.low, given.high + step / 2, step).round(12).astype(int if whole else float))
    log = getattr(given, "log", False) or getattr(given, "prior", None) == "log-uniform"
    return _range(given.low, given.high, whole=whole, log=log)


def _dimension(name: str, given: Any) -> Dimension:
    if isinstance(ours := getattr(given, "range", None), Real | Integer):
        return ours
    options = getattr(given, "choices", getattr(given, "categories", given))
    if isinstance(options, list | tuple | range | np.ndarray) and len(options):
        return _choice(options)
    if hasattr(given, "dist"):
        return _of_scipy(given)
    if hasattr(given, "low") and hasattr(given, "high"):
        return _of_bounds(given)
    raise InputError(
        "bad_space",
        f"The space of {name} must be a list of values, or a distribution of SciPy, Optuna or scikit-optimize.",
    )


def read_space(given: Any) -> Space:
    if isinstance(given, list | tuple) and all(getattr(each, "name", None) for each in given):
        given = {each.name: each for each in given}
    if not isinstance(given, Mapping) or not 0 < len(given) <= MAX_DIMENSIONS:
        raise InputError("bad_space", f"space must be one dict of 1 to {MAX_DIMENSIONS} parameters and their values.")
    space = {name: _dimension(name, values) for name, values in given.items()}
    if all(isinstance(dimension, Choice) and len(dimension.options) == 1 for dimension in space.values()):
        raise InputError("bad_space", "The space has only one setting, so there is nothing to search.")
    return space
