"""What to fit: an estimator, its preparation, the baseline settings and a space."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from advisor.algorithms import Algorithm, Params, Shape
from advisor.algorithms.boosters import Boosting, max_trees
from advisor.algorithms.space import Space
from advisor.trials.metrics import Metric


@dataclass(frozen=True, eq=False)
class Candidate:
    key: str  # tells its trials from those of other candidates
    build: Callable[[Params], Any]
    space: Space = field(default_factory=dict)
    baseline: Params = field(default_factory=dict)
    boosting: Boosting | None = None
    max_trees: int = 0
    is_built_in: bool = False
    scales_target: bool = False  # a user's settings may be in the target's units, or need it to be positive
    steps: tuple[tuple[str, Any], ...] | None = None  # the user's own, in place of our preparation
    is_measured: bool = True

    @classmethod
    def of(
        cls, algorithm: Algorithm, shape: Shape, metric: Metric | None = None, baseline: Params | None = None
    ) -> Candidate:
        space = algorithm.search_space(shape, class_weights=bool(metric and metric.class_weights))
        is_ours = algorithm.is_measured and algorithm.steps is None
        return cls(
            algorithm.key,
            algorithm.build,
            space,
            baseline or {},
            algorithm.boosting,
            max_trees(shape),
            is_built_in=is_ours,
            scales_target=is_ours and (algorithm.needs_scaled_target or not baseline),
            steps=algorithm.steps,
            is_measured=algorithm.is_measured,
        )

    def params(self, setting: Params) -> Params:
        """The empty setting is the baseline. Others keep what the baseline says beside the space, such as its loss."""
        if not setting:
            return self.baseline
        replaced = {*self.space, *(("n_estimators", "max_depth", "max_leaves") if self.boosting else ())}
        return {name: value for name, value in self.baseline.items() if name not in replaced} | setting

    @property
    def takes_raw_categories(self) -> bool:
        return self.boosting is not None

    def stops_early(self, setting: Params) -> bool:
        """The baseline is fitted as it is. So is a setting that names its trees."""
        return bool(self.boosting and setting and "n_estimators" not in setting)


def fingerprint(algorithm: Algorithm, shape: Shape, splitting: str) -> str:
    """All that decides an algorithm's scores on a table, beside the table's content and the folds' seed."""
    encoding = "target-encoded" if shape.many_levelled and not algorithm.boosting else "plain"
    return f"r{algorithm.revision} {encoding} {splitting}"
