"""LightGBM and XGBoost as practitioners use them: on raw categories and gaps, and stopped early."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from advisor.algorithms.shape import Shape
from advisor.algorithms.space import Choice, Integer, Params, Real, Space

ANCHOR_RATE = 0.1
MOST_TREES = 2000
COLUMNS = Real(0.3, 1.0, log=False)
ROWS = Real(0.5, 1.0, log=False)


@dataclass(frozen=True)
class StoppingRows:
    values: Any
    labels: np.ndarray
    weights: np.ndarray | None


@dataclass(frozen=True)
class Boosting:
    anchors: Callable[[Shape], list[Params]]  # small, middle and large trees; then, for classes, weighted middle ones
    fit_until_stopped: Callable[[Any, Any, np.ndarray, np.ndarray | None, StoppingRows], int]  # gives the best count
    native_names: dict[str, str]  # the library's other parameters and spellings, each with the name that we use
    defaults: Params  # the library's own values of the searched parameters


def patience(learning_rate: float) -> int:
    return max(10, round(1.5 / learning_rate))


def max_trees(shape: Shape) -> int:
    return min(MOST_TREES, max(300, shape.rows // 10))


def _learning_rate(shape: Shape) -> Real:
    """No lower than the trees can make up for."""
    return Real(max(0.02, round(12 / max_trees(shape), 3)), 0.3)


def max_leaves(shape: Shape) -> int:
    return min(512, max(63, shape.rows // 40))


def _max_depth(shape: Shape) -> int:
    return min(12, 3 + round(math.log2(max_leaves(shape))))


def max_leaf_rows(shape: Shape) -> int:
    return min(300, max(10, shape.rows // 6))


def _positive_weight(shape: Shape) -> float:
    return float(f"{shape.class_counts[0] / shape.class_counts[1]:.3g}")


def lightgbm_space(shape: Shape) -> Space:
    space: Space = {
        "learning_rate": _learning_rate(shape),
        "num_leaves": Integer(3, max_leaves(shape)),
        "min_child_samples": Integer(2, max_leaf_rows(shape)),
        "colsample_bytree": COLUMNS,
        "subsample": ROWS,
        "reg_lambda": Real(0.01, 100),
        "subsample_freq": Choice((1,)),  # without it, subsample does nothing
    }
    return space | ({"class_weight": Choice((None, "balanced"))} if shape.classes else {})


def xgboost_space(shape: Shape) -> Space:
    space: Space = {
        "learning_rate": _learning_rate(shape),
        "max_depth": Integer(2, _max_depth(shape)),
        # It counts rows in regression, and a quarter of a row at most in classification.
        "min_child_weight": Real(0.1, max_leaf_rows(shape) / 10) if shape.classes else Real(1, max_leaf_rows(shape)),
        "colsample_bytree": COLUMNS,
        "subsample": ROWS,
        "reg_lambda": Real(0.03, 100),
    }
    # The estimator has no class weights for more than two classes.
    return space | ({"scale_pos_weight": Choice((1.0, _positive_weight(shape)))} if shape.classes == 2 else {})


def _lightgbm_anchors(shape: Shape) -> list[Params]:
    large = max_leaves(shape) // 2
    small = max(4, large // 25)
    shared = {
        "learning_rate": ANCHOR_RATE,
        "min_child_samples": min(20, max(3, shape.rows // 50)),
        "subsample": 0.85,
        "subsample_freq": 1,
    }
    anchors = [
        shared | {"num_leaves": leaves, "colsample_bytree": columns, "reg_lambda": penalty}
        for leaves, columns, penalty in (
            (small, 0.5, 5.0),
            (round((small * large) ** 0.5), 0.5, 5.0),
            (large, 0.8, 1.0),
        )
    ]
    return anchors + ([anchors[1] | {"class_weight": "balanced"}] if shape.classes else [])


def _xgboost_anchors(shape: Shape) -> list[Params]:
    deep = _max_depth(shape) - 2
    shallow = max(2, deep // 3)
    shared = {"learning_rate": ANCHOR_RATE, "subsample": 0.85}
    anchors = [
        shared | {"max_depth": depth, "colsample_bytree": columns, "reg_lambda": penalty}
        for depth, columns, penalty in ((shallow, 0.5, 5.0), ((shallow + deep) // 2, 0.5, 10.0), (deep, 0.8, 1.0))
    ]
    return anchors + ([anchors[1] | {"scale_pos_weight": _positive_weight(shape)}] if shape.classes == 2 else [])


def _fit_lightgbm(estimator: Any, values: Any, labels: np.ndarray, weights: np.ndarray | None, on: StoppingRows) -> int:
    from lightgbm import early_stopping

    estimator.fit(
        values,
        labels,
        sample_weight=weights,
        eval_X=on.values,
        eval_y=on.labels,
        eval_sample_weight=[on.weights],
        callbacks=[early_stopping(patience(estimator.learning_rate), verbose=False)],
    )
    return int(estimator.best_iteration_)


def _fit_xgboost(estimator: Any, values: Any, labels: np.ndarray, weights: np.ndarray | None, on: StoppingRows) -> int:
    estimator.set_params(early_stopping_rounds=patience(estimator.learning_rate or 0.3))
    estimator.fit(
        values,
        labels,
        sample_weight=weights,
        eval_set=[(on.values, on.labels)],
        sample_weight_eval_set=[on.weights],
        verbose=False,
    )
    return int(estimator.best_iteration) + 1


_LIGHTGBM_SPELLINGS = {
    "num_iterations": "n_estimators",
    "num_boost_round": "n_estimators",
    "boosting": "boosting_type",
    "eta": "learning_rate",
    "min_data_in_leaf": "min_child_samples",
    "min_sum_hessian_in_leaf": "min_child_weight",
    "min_gain_to_split": "min_split_gain",
    "feature_fraction": "colsample_bytree",
    "bagging_fraction": "subsample",
    "bagging_freq": "subsample_freq",
    "lambda_l1": "reg_alpha",
    "lambda_l2": "reg_lambda",
    "seed": "random_state",
}
_LIGHTGBM_OTHERS = (
    "max_bin min_data_in_bin max_delta_step path_smooth extra_trees linear_tree linear_lambda feature_fraction_bynode "
    "colsample_bynode cat_smooth cat_l2 min_data_per_group max_cat_threshold max_cat_to_onehot is_unbalance "
    "scale_pos_weight monotone_constraints drop_rate skip_drop top_rate other_rate data_sample_strategy alpha "
    "tweedie_variance_power metric deterministic force_col_wise force_row_wise feature_pre_filter"
)
_XGBOOST_SPELLINGS = {"eta": "learning_rate", "lambda": "reg_lambda", "alpha": "reg_alpha", "seed": "random_state"}
_XGBOOST_OTHERS = "tweedie_variance_power huber_slope quantile_alpha"

_NO_SAMPLING = {"colsample_bytree": 1.0, "subsample": 1.0}

LIGHTGBM = Boosting(
    _lightgbm_anchors,
    _fit_lightgbm,
    _LIGHTGBM_SPELLINGS | {name: name for name in _LIGHTGBM_OTHERS.split()},
    _NO_SAMPLING | {"num_leaves": 31, "min_child_samples": 20, "reg_lambda": 0.0, "subsample_freq": 0},
)
XGBOOST = Boosting(
    _xgboost_anchors,
    _fit_xgboost,
    _XGBOOST_SPELLINGS | {name: name for name in _XGBOOST_OTHERS.split()},
    _NO_SAMPLING | {"max_depth": 6, "min_child_weight": 1.0, "reg_lambda": 1.0},
)
