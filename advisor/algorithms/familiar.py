"""Estimators that are not in the knowledge base, but need no space from their user."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from advisor.algorithms.boosters import COLUMNS, max_leaf_rows, max_leaves
from advisor.algorithms.shape import CostModel, Shape
from advisor.algorithms.space import Integer, Params, Real, Space


@dataclass(frozen=True)
class Familiar:
    name: str
    space: Callable[[Shape], Space]
    anchors: Callable[[Shape], list[Params]]  # from the simplest model to the richest
    cost: CostModel
    probe_seconds: float


def _table(names: str, *rows: tuple[Any, ...]) -> list[Params]:
    return [dict(zip(names.split(), row, strict=True)) for row in rows]


def _extra_trees_space(shape: Shape) -> Space:
    return {"min_samples_leaf": Integer(1, round(shape.rows**0.45)), "max_features": Real(0.1, 1.0, log=False)}


def _extra_trees_anchors(shape: Shape) -> list[Params]:
    return _table(
        "min_samples_leaf max_features", (round(shape.rows**0.32), 0.7), (round(shape.rows**0.16), 0.6), (1, 0.7)
    )


def _histogram_space(shape: Shape) -> Space:
    return {
        "learning_rate": Real(0.02, 0.3),
        "max_iter": Integer(50, 500),
        "max_leaf_nodes": Integer(3, max_leaves(shape)),
        "min_samples_leaf": Integer(2, max_leaf_rows(shape)),
        "max_features": COLUMNS,
        "l2_regularization": Real(0.01, 100),
    }


def _histogram_anchors(shape: Shape) -> list[Params]:
    large, leaf_rows = max_leaves(shape) // 2, min(20, max(3, shape.rows // 50))
    return _table(
        "learning_rate max_iter max_leaf_nodes min_samples_leaf max_features l2_regularization",
        (0.05, 100, 4, leaf_rows, 0.5, 5.0),
        (0.08, 200, max(6, large // 20), leaf_rows, 0.5, 5.0),
        (0.05, 200, max(12, large // 6), leaf_rows, 0.5, 5.0),
        (0.1, 200, large, leaf_rows // 2 + 1, 0.8, 1.0),
    )


def _catboost_space(shape: Shape) -> Space:
    return {
        "learning_rate": Real(0.02, 0.3),
        "iterations": Integer(100, 1000),
        "depth": Integer(3, 8 if shape.rows < 50_000 else 10, log=False),
        "l2_leaf_reg": Real(1, 30),
        "random_strength": Real(0.1, 10),
    }


def _catboost_anchors(_: Shape) -> list[Params]:
    return _table(
        "learning_rate iterations depth l2_leaf_reg random_strength",
        (0.04, 200, 4, 5.0, 1.0),
        (0.06, 300, 6, 5.0, 1.0),
        (0.12, 500, 8, 3.0, 0.5),
    )


_EXTRA_TREES = Familiar(
    "extra_trees",
    _extra_trees_space,
    _extra_trees_anchors,
    CostModel(overhead=0.1, scale=0.05, rows_power=1.1, width_power=0.6, classes_power=0.2),
    probe_seconds=2.5,
)
_HISTOGRAM_BOOSTING = Familiar(
    "hist_gradient_boosting",
    _histogram_space,
    _histogram_anchors,
    CostModel(overhead=0.2, scale=0.03, rows_power=0.95, width_power=0.4, classes_power=1.25, features_a_unit=100),
    probe_seconds=2.5,
)
_CATBOOST = Familiar(
    "catboost",
    _catboost_space,
    _catboost_anchors,
    CostModel(overhead=0.5, scale=0.12, rows_power=0.85, width_power=0.4, classes_power=1.0, features_a_unit=50),
    probe_seconds=14.0,  # its default overfits a small sample far more than a whole table
)
_BY_CLASS = {
    (library, stem + ending): familiar
    for library, stem, familiar in (
        ("sklearn", "ExtraTrees", _EXTRA_TREES),
        ("sklearn", "HistGradientBoosting", _HISTOGRAM_BOOSTING),
        ("catboost", "CatBoost", _CATBOOST),
    )
    for ending in ("Classifier", "Regressor")
}


def familiar(model: Any) -> Familiar | None:
    return _BY_CLASS.get((type(model).__module__.partition(".")[0], type(model).__name__))
