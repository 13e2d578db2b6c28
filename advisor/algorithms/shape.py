"""The facts about a table that scale a search space or a cost."""

import math
from dataclasses import dataclass, replace

from advisor.tables import Dataset
from advisor.tables.cardinality import count_levels, has_many_levels


@dataclass(frozen=True)
class Shape:
    rows: int
    features: int
    width: int  # columns once the categories are encoded
    class_counts: tuple[int, ...]  # empty in regression
    many_levelled: int = 0  # categories that are target-encoded

    @classmethod
    def of(cls, dataset: Dataset) -> Shape:
        counts, levels = tuple(dataset.class_counts.tolist()), count_levels(dataset.values, dataset.categorical)
        many = has_many_levels(levels)
        width = levels[~many].clip(min=1).sum() + many.sum() * (len(counts) if len(counts) > 2 else 1)
        return cls(dataset.n_rows, len(levels), int(width), counts, int(many.sum()))

    def with_rows(self, rows: int) -> Shape:
        return replace(self, rows=rows)

    @property
    def classes(self) -> int:
        return len(self.class_counts)

    @property
    def rarest(self) -> int:
        """The rows of the rarest class, or all rows where there are no classes."""
        return min(self.class_counts, default=self.rows)

    @property
    def imbalance(self) -> float:
        return max(self.class_counts, default=self.rows) / self.rarest


@dataclass(frozen=True, kw_only=True)
class CostModel:
    """Rough CPU seconds of one fit, averaged over the search space. It plans work; it is never reported as advice."""

    overhead: float
    scale: float  # at 1,000 rows and two classes
    rows_power: float = 1.0
    width_power: float = 0.0
    classes_power: float = 0.0
    features_a_unit: float = math.inf  # on wide tables cost grows in step with the features: so many add one `scale`

    def fit_seconds(self, shape: Shape) -> float:
        columns = (shape.width / 10) ** self.width_power + shape.features / self.features_a_unit
        size = (shape.rows / 1000) ** self.rows_power * columns
        return (self.overhead + self.scale * size) * max(1, shape.classes / 2) ** self.classes_power


PREPARATION_COST = CostModel(overhead=0.0025, scale=0.0004, width_power=0.9)
