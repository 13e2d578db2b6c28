"""The advisor's search spaces, for people with a tuner of their own."""

import warnings
from dataclasses import dataclass
from typing import Any

from sklearn.utils import check_random_state

from advisor.advice.options import require_one_of
from advisor.algorithms import ALGORITHMS, Shape
from advisor.algorithms.space import Choice, Dimension, Integer, Real, Space
from advisor.tables import TableOptions, load_dataset
from advisor.tuning.strategies import require_optuna


@dataclass(frozen=True)
class Distribution:
    """A range with the `rvs` method that scikit-learn draws from. SciPy has no log-uniform whole numbers."""

    range: Real | Integer

    def rvs(self, random_state: Any = None) -> float:
        return self.range.at(check_random_state(random_state).uniform())


def as_sklearn(space: Space, prefix: str = "") -> dict[str, Any]:
    return {prefix + name: list(d.options) if isinstance(d, Choice) else Distribution(d) for name, d in space.items()}


def as_optuna(space: Space) -> dict[str, Any]:
    require_optuna("A space in Optuna's form")
    from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

    def convert(dimension: Dimension) -> Any:
        if isinstance(dimension, Choice):
            return CategoricalDistribution(dimension.options)
        if isinstance(dimension, Integer):
            return IntDistribution(dimension.low, dimension.high, log=True)
        return FloatDistribution(dimension.low, dimension.high, log=dimension.log)

    with warnings.catch_warnings(action="ignore"):  # about tuples as choices, which only a database minds
        return {name: convert(dimension) for name, dimension in space.items()}


def _space(algorithm: str, table: Any, y: Any, target: str | None) -> Space:
    require_one_of("algorithm", algorithm, tuple(ALGORITHMS))
    return ALGORITHMS[algorithm].space(Shape.of(load_dataset(table, TableOptions(target=target), y)))


def sklearn_space(
    algorithm: str, table: Any, y: Any = None, *, target: str | None = None, prefix: str = ""
) -> dict[str, Any]:
    """`param_distributions` for RandomizedSearchCV, scaled to the table. `prefix` names a pipeline's step: "svc__"."""
    return as_sklearn(_space(algorithm, table, y, target), prefix)


def optuna_space(algorithm: str, table: Any, y: Any = None, *, target: str | None = None) -> dict[str, Any]:
    """Distributions for Optuna's `study.ask`, scaled to the table."""
    return as_optuna(_space(algorithm, table, y, target))
