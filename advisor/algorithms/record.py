"""What the product knows about an algorithm."""

import importlib
import json
import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from advisor.algorithms.space import Space, fixed_points, params_at
from advisor.tables import Dataset
from advisor.tables.preparation import encoded_width

Params = dict[str, Any]


def as_plain(params: Params) -> Params:
    """Tuples as lists, so that Python gives what JSON and HTTP give."""
    return json.loads(json.dumps(params))


@dataclass(frozen=True)
class Shape:
    """The facts about a table that scale a search space or a cost."""

    rows: int
    features: int
    width: int  # columns after one-hot encoding
    class_counts: tuple[int, ...]

    @classmethod
    def of(cls, dataset: Dataset) -> "Shape":
        counts = tuple(dataset.class_counts.tolist())
        return cls(dataset.n_rows, dataset.values.shape[1], encoded_width(dataset), counts)

    def with_rows(self, rows: int) -> "Shape":
        return replace(self, rows=rows)

    @property
    def classes(self) -> int:
        return len(self.class_counts)


@dataclass(frozen=True)
class CostModel:
    """Rough CPU seconds of one fit, averaged over the search space. It plans work; it is never reported as advice."""

    overhead: float
    scale: float  # at 1,000 rows and two classes
    rows_power: float
    width_power: float
    classes_power: float
    features_a_unit: float = math.inf  # on wide tables cost grows in step with the features: so many add one `scale`

    def fit_seconds(self, shape: Shape) -> float:
        columns = (shape.width / 10) ** self.width_power + shape.features / self.features_a_unit
        size = (shape.rows / 1000) ** self.rows_power * columns
        return (self.overhead + self.scale * size) * (shape.classes / 2) ** self.classes_power


PREPARATION_COST = CostModel(0.0025, 0.0004, 1.0, 0.9, 0.0)


@dataclass(frozen=True, kw_only=True)
class Algorithm:
    name: str
    module: str
    estimator: str
    fixed: Params = field(default_factory=dict)  # the seed, one thread and silence: all that the default is given
    space: Callable[[Shape], Space]
    n_settings: int
    cost: CostModel
    coverage_goal: tuple[int, int, int]  # datasets to measure: in all, with 2,000+ rows, with 10,000+ rows
    probe_settings: int  # how many settings are probed beside the default
    probe_seconds: float  # by the cost model; it sets the size of the probes' sample
    has_probabilities: bool = True

    @property
    def search_trials(self) -> int:
        """The length of the standard search."""
        return self.n_settings * 3 // 4

    def build(self, params: Params) -> Any:
        return getattr(importlib.import_module(self.module), self.estimator)(**{**self.fixed, **params})

    def params_of(self, trial: int, shape: Shape) -> Params:
        """Keyword arguments of the estimator. Trial 0 is the default; the rest are the protocol's fixed settings."""
        return params_at(self.space(shape), fixed_points(self.n_settings)[trial - 1]) if trial else {}

    def trial_params(self, shape: Shape) -> list[Params]:
        return [self.params_of(trial, shape) for trial in range(self.n_settings + 1)]
