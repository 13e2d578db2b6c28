"""What the product knows about an algorithm."""

import importlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from advisor.algorithms.boosters import Boosting
from advisor.algorithms.shape import CostModel, Shape
from advisor.algorithms.space import Choice, Params, Space, fixed_points, params_at
from advisor.table_options import TaskName

# Each of these shifts the predicted probabilities towards the rare classes, unless it has the value given here.
NEUTRAL_WEIGHTS: Params = {"class_weight": None, "priors": None, "scale_pos_weight": 1.0}
IMBALANCED = 1.5  # below this ratio of class sizes, weights change too little to spend a booster's fits on


def as_plain(params: Params) -> Params:
    """Tuples as lists, so that Python gives what JSON and HTTP give. An object is shown by its repr."""
    return json.loads(json.dumps(params, default=repr))


def weighs_classes(params: Params, neutral: Params = NEUTRAL_WEIGHTS) -> bool:
    return any(params.get(name, value) != value for name, value in neutral.items())


@dataclass(frozen=True, kw_only=True)
class Algorithm:
    name: str  # what users call it
    key: str  # what the knowledge base calls it: one name has a record for each task, or more
    task: TaskName
    module: str
    estimator: str
    fixed: Params = field(default_factory=dict)  # the seed, one thread and silence: all that the default is given
    space: Callable[[Shape], Space]
    n_settings: int
    cost: CostModel
    coverage_goal: tuple[int, int, int, int]  # datasets to measure: under 2,000 rows, 10,000, 50,000, and above
    probe_settings: int  # how many settings are probed beside the default
    probe_seconds: float  # by the cost model; it sets the size of the probes' sample
    has_probabilities: bool = True
    calibrated: bool = False  # its probabilities come from CalibratedClassifierCV, so it serves log loss alone
    boosting: Boosting | None = None
    hand_made: Callable[[Shape], list[Params]] | None = None  # the anchors of one that is not stopped early
    needs_scaled_target: bool = False
    simplicity: int = 0  # above 0, it is worth naming where it scores as well as the best
    revision: int = 1  # a change to the default, the space or the way of fitting needs a new one
    prototype: Any = None  # a user's estimator that is none of ours; it is cloned for each fit
    steps: tuple[tuple[str, Any], ...] | None = None  # a user's own, which get their rows in place of our preparation
    last_step: str = ""  # what the user's pipeline calls the estimator

    @property
    def is_measured(self) -> bool:
        return self.prototype is None

    @property
    def neutral_weights(self) -> Params:
        """A user's own space is searched as it is."""
        return NEUTRAL_WEIGHTS if self.is_measured else {}

    @property
    def search_trials(self) -> int:
        """The length of the standard search."""
        return self.n_settings * 3 // 4

    def serves(self, metric: str) -> bool:
        return self.has_probabilities if metric == "log_loss" else not self.calibrated

    def estimator_class(self) -> Any:
        return getattr(importlib.import_module(self.module), self.estimator)

    def build(self, params: Params) -> Any:
        if not self.is_measured:
            from sklearn.base import clone

            return clone(self.prototype).set_params(**clone(params, safe=False))
        estimator = self.estimator_class()(**{**self.fixed, **params})
        if not self.calibrated:
            return estimator
        from sklearn.calibration import CalibratedClassifierCV

        return CalibratedClassifierCV(estimator, cv=3, ensemble=False)

    def search_space(self, shape: Shape, *, class_weights: bool) -> Space:
        """Without class weights their dimension stays, with one option, so that a point means the same in both."""
        space = self.space(shape)
        neutral = {name: Choice((value,)) for name, value in self.neutral_weights.items() if name in space}
        return space if class_weights else space | neutral

    def anchors(self, shape: Shape) -> list[Params]:
        """Settings made by hand, for probes. They are measured, but no replayed search draws them."""
        make = self.boosting.anchors if self.boosting else self.hand_made
        return make(shape) if make else []

    def settings(self, shape: Shape, batches: int = 1) -> list[Params]:
        """The protocol's trials in order: the default, the anchors, then drawn settings with and without class weights.

        More batches only add to the end, so a measurement can be lengthened.
        """

        def draw(batch: int, class_weights: bool) -> list[Params]:
            space = self.search_space(shape, class_weights=class_weights)
            return [params_at(space, point) for point in fixed_points(self.n_settings, batch)]

        first, twins = draw(0, not self.calibrated), draw(0, False)
        if self.boosting:
            first, twins = twins, first[: self.n_settings // 2 if shape.imbalance >= IMBALANCED else 0]
        later = [params for batch in range(1, batches) for params in draw(batch, False)]
        return [{}, *self.anchors(shape), *first, *(twin for twin in twins if twin not in first), *later]
