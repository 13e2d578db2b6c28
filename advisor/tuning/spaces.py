"""The advisor's search spaces, for people with a tuner of their own."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from advisor.advice.options import require_one_of, with_task_of
from advisor.algorithms import ALGORITHM_NAMES, Algorithm, Params, Shape, select_algorithms
from advisor.algorithms.boosters import max_trees
from advisor.algorithms.space import Choice, Dimension, Integer, Real, Space
from advisor.table_options import NameOrValues
from advisor.tables import TableOptions, load_dataset
from advisor.trials.metrics import Metric
from advisor.trials.tasks import task_of
from advisor.tuning.strategies import require_optuna

MIN_TREES = 20
SMALLEST_FOLD = 6  # of scikit-learn's default splitters, TimeSeriesSplit trains on the fewest rows: a sixth
NARROWED_SHARE = 0.5  # of a range


@dataclass(frozen=True)
class Distribution:
    """A range with the `rvs` method that scikit-learn draws from. SciPy has no log-uniform whole numbers."""

    range: Real | Integer

    def rvs(self, random_state: Any = None) -> float:
        return self.range.at(check_random_state(random_state).uniform())


def plain_space(algorithm: Algorithm, shape: Shape, metric: Metric) -> Space:
    """The space for a tuner that neither stops a booster early nor mends a setting to suit a fold."""
    space = {
        n: d for n, d in algorithm.space(shape).items() if metric.class_weights or n not in algorithm.neutral_weights
    }
    if isinstance(neighbours := space.get("n_neighbors"), Integer):
        space["n_neighbors"] = replace(
            neighbours, high=max(neighbours.low, min(neighbours.high, shape.rows // SMALLEST_FOLD))
        )
    return space | ({"n_estimators": Integer(MIN_TREES, max_trees(shape))} if algorithm.boosting else {})


def _around(dimension: Dimension, value: Any) -> Dimension:
    if isinstance(dimension, Choice) or not isinstance(value, int | float) or value <= 0:  # such as gamma="scale"
        return dimension
    low, high = min(dimension.low, value), max(dimension.high, value)
    if dimension.log:
        factor = (high / low) ** (NARROWED_SHARE / 2)
        low, high = max(low, value / factor), min(high, value * factor)
    else:
        reach = NARROWED_SHARE / 2 * (high - low)
        low, high = max(low, value - reach), min(high, value + reach)
    if isinstance(dimension, Real):
        return replace(dimension, low=low, high=high)
    return replace(dimension, low=int(low), high=int(np.ceil(high)))


def narrowed(space: Space, centre: Params, matters: Collection[str]) -> Space:
    """What `matters` is searched around `centre`, and the rest stays at it. Where nothing is named, all matters."""
    searched = {*(matters or space), "n_estimators"}  # the trees have to follow the learning rate
    fixed: Space = {name: Choice((tuple(own) if isinstance(own, list) else own,)) for name, own in centre.items()}
    return fixed | {
        name: _around(dimension, centre[name]) if name in centre else dimension
        for name, dimension in space.items()
        if name in searched or (name not in centre and isinstance(dimension, Choice) and len(dimension.options) == 1)
    }


def as_sklearn(space: Space, prefix: str = "") -> dict[str, Any]:
    return {prefix + name: list(d.options) if isinstance(d, Choice) else Distribution(d) for name, d in space.items()}


def _storable(options: tuple[Any, ...]) -> list[Any]:
    """Optuna's databases hold no tuples. One layer can be given by its width; more layers and priors are left out."""
    single = (own[0] if isinstance(own, tuple) and len(own) == 1 else own for own in options)
    return [own for own in single if isinstance(own, bool | int | float | str | None)]


def as_optuna(space: Space) -> dict[str, Any]:
    require_optuna("A space in Optuna's form")
    from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

    def convert(dimension: Dimension) -> Any:
        if isinstance(dimension, Choice):
            return CategoricalDistribution(_storable(dimension.options))
        if isinstance(dimension, Integer):
            return IntDistribution(dimension.low, dimension.high, log=dimension.log)
        return FloatDistribution(dimension.low, dimension.high, log=dimension.log)

    return {name: convert(d) for name, d in space.items() if not isinstance(d, Choice) or _storable(d.options)}


def _space(algorithm: str, table: Any, y: Any, metric: str | None, options: TableOptions) -> Space:
    require_one_of("algorithm", algorithm, ALGORITHM_NAMES)
    dataset = load_dataset(table, with_task_of(metric, options), y)
    chosen = task_of(dataset).metric(metric)
    return plain_space(select_algorithms([algorithm], dataset.task, chosen.name)[0], Shape.of(dataset), chosen)


def sklearn_space(
    algorithm: str,
    table: Any,
    y: Any = None,
    *,
    target: NameOrValues = None,
    metric: str | None = None,
    prefix: str = "",
    **table_options: Any,
) -> dict[str, Any]:
    """`param_distributions` for RandomizedSearchCV, scaled to the table. `prefix` names a pipeline's step: "svc__".

    Class weights are searched only for a `metric` that gains by them. `table_options` are such as `task`.
    """
    return as_sklearn(_space(algorithm, table, y, metric, TableOptions(target=target, **table_options)), prefix)


def optuna_space(
    algorithm: str,
    table: Any,
    y: Any = None,
    *,
    target: NameOrValues = None,
    metric: str | None = None,
    **table_options: Any,
) -> dict[str, Any]:
    """Distributions for Optuna's `study.ask`, scaled to the table. The options are those of `sklearn_space`."""
    return as_optuna(_space(algorithm, table, y, metric, TableOptions(target=target, **table_options)))
