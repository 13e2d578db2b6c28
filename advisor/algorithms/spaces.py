"""The search spaces of all but the boosters. A regression's target is standardised, so they hold in any unit."""

from advisor.algorithms.shape import Shape
from advisor.algorithms.space import Choice, Integer, Real, Space

CLASS_WEIGHT = Choice((None, "balanced"))
CRITERION = Choice(("gini", "entropy"))


def _tree_size(shape: Shape) -> Space:
    return {"min_samples_leaf": Integer(1, round(shape.rows**0.65)), "max_depth": Integer(3, 40)}


def tree_classifier(shape: Shape) -> Space:
    return _tree_size(shape) | {"ccp_alpha": Real(1e-6, 2e-2), "class_weight": CLASS_WEIGHT, "criterion": CRITERION}


def tree_regressor(shape: Shape) -> Space:
    return _tree_size(shape) | {"max_features": Real(0.5, 1.0, log=False)}


def _gamma(shape: Shape) -> Real:
    return Real(0.003 / shape.features, 20 / shape.features)


def svm_classifier(shape: Shape) -> Space:
    return {"C": Real(0.2, 2000), "gamma": _gamma(shape), "class_weight": CLASS_WEIGHT}


def svm_regressor(shape: Shape) -> Space:
    return {"C": Real(0.1, 200), "gamma": _gamma(shape), "epsilon": Real(0.02, 0.6)}


def mlp(shape: Shape) -> Space:
    # Early stopping validates on a tenth of the training rows, which is noise on a small table.
    can_stop_early = shape.rows >= max(1000, 20 * shape.classes)
    return {
        "alpha": Real(1e-4, 20),
        "learning_rate_init": Real(2e-4, 3e-2),
        "hidden_layer_sizes": Choice(((16,), (32,), (64,), (128,), (256,), (32, 32), (64, 64), (128, 64))),
        "activation": Choice(("relu", "tanh")),
        "early_stopping": Choice((False, True) if can_stop_early else (False,)),
    }


def _forest(shape: Shape, max_features: Real) -> Space:
    return {
        "min_samples_leaf": Integer(1, round(shape.rows**0.45)),
        "max_features": max_features,
        "max_samples": Real(0.4, 1.0, log=False),
    }


def forest_classifier(shape: Shape) -> Space:
    max_features = Real(shape.width**-0.85, min(1.0, 3 * shape.width**-0.4))
    return _forest(shape, max_features) | {"class_weight": CLASS_WEIGHT, "criterion": CRITERION}


def forest_regressor(shape: Shape) -> Space:
    return _forest(shape, Real(0.15, 1.0, log=False))


def logistic(shape: Shape) -> Space:
    # With more classes or columns, the solvers that take an L1 penalty are too slow to search with.
    can_be_sparse = shape.classes == 2 and shape.width <= 300
    return {
        "alpha": Real(1e-3, 1e3),
        "class_weight": CLASS_WEIGHT,
        "l1_ratio": Choice((0.0, 1.0) if can_be_sparse else (0.0,)),
    }


def ridge(shape: Shape) -> Space:
    return {"alpha": Real(1e-3, 3.0 * shape.rows)}


def knn(shape: Shape) -> Space:
    return {
        "n_neighbors": Integer(2, min(300, round(shape.rows**0.75))),
        "weights": Choice(("uniform", "distance")),
        "p": Choice((2, 1)),
    }


def naive_bayes(shape: Shape) -> Space:
    return {"var_smoothing": Real(1e-5, 1000), "priors": Choice((None, (1 / shape.classes,) * shape.classes))}
