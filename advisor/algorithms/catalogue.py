"""The algorithms. A change to a default or a space changes what is measured, and needs a new protocol version."""

from collections.abc import Iterable

from advisor.algorithms.record import Algorithm, CostModel, Shape
from advisor.algorithms.space import Choice, Integer, Real, Space
from advisor.errors import InputError

SEED = {"random_state": 0}
CLASS_WEIGHT = Choice((None, "balanced"))
CRITERION = Choice(("gini", "entropy"))


def _tree_space(shape: Shape) -> Space:
    return {
        "min_samples_leaf": Integer(1, round(shape.rows**0.65)),
        "max_depth": Integer(3, 40),
        "ccp_alpha": Real(1e-6, 2e-2),
        "class_weight": CLASS_WEIGHT,
        "criterion": CRITERION,
    }


def _svm_space(shape: Shape) -> Space:
    return {
        "C": Real(0.2, 2000),
        "gamma": Real(0.003 / shape.features, 20 / shape.features),
        "class_weight": CLASS_WEIGHT,
    }


def _mlp_space(shape: Shape) -> Space:
    # Early stopping validates on a tenth of the training rows, which is noise on a small table.
    can_stop_early = shape.rows >= max(1000, 20 * shape.classes)
    return {
        "alpha": Real(1e-4, 20),
        "learning_rate_init": Real(2e-4, 3e-2),
        "hidden_layer_sizes": Choice(((16,), (32,), (64,), (128,), (256,), (32, 32), (64, 64), (128, 64))),
        "activation": Choice(("relu", "tanh")),
        "early_stopping": Choice((False, True) if can_stop_early else (False,)),
    }


def _forest_space(shape: Shape) -> Space:
    return {
        "min_samples_leaf": Integer(1, round(shape.rows**0.45)),
        "max_features": Real(shape.width**-0.85, min(1.0, 3 * shape.width**-0.4)),
        "max_samples": Real(0.4, 1.0, log=False),
        "class_weight": CLASS_WEIGHT,
        "criterion": CRITERION,
    }


def _xgboost_space(shape: Shape) -> Space:
    space: Space = {
        "learning_rate": Real(0.01, 0.4),
        "n_estimators": Integer(40, 400),
        "max_depth": Integer(2, 10),
        "min_child_weight": Real(0.1, 16),
        "colsample_bytree": Real(0.3, 1.0, log=False),
        "subsample": Real(0.5, 1.0, log=False),
        "reg_lambda": Real(0.03, 30),
    }
    if shape.classes == 2:  # the estimator has no class weights for more
        space["scale_pos_weight"] = Choice((1.0, float(f"{shape.class_counts[0] / shape.class_counts[1]:.3g}")))
    return space


def _lightgbm_space(shape: Shape) -> Space:
    return {
        "learning_rate": Real(0.008, 0.3),
        "n_estimators": Integer(40, 400),
        "num_leaves": Integer(3, 127),
        "min_child_samples": Integer(2, min(150, max(10, shape.rows // 6))),
        "colsample_bytree": Real(0.3, 1.0, log=False),
        "subsample": Real(0.5, 1.0, log=False),
        "reg_lambda": Real(0.01, 30),
        "class_weight": CLASS_WEIGHT,
        "subsample_freq": Choice((1,)),  # without it, subsample does nothing
    }


def _logistic_space(shape: Shape) -> Space:
    # The only solver with an L1 penalty for more than two classes, saga, is too slow to search with.
    binary = shape.classes == 2
    return {
        "C": Real(1e-3, 1e3),
        "class_weight": CLASS_WEIGHT,
        "l1_ratio": Choice((0.0, 1.0) if binary else (0.0,)),
        "solver": Choice(("liblinear",) if binary else ("lbfgs",)),
    }


def _knn_space(shape: Shape) -> Space:
    return {
        "n_neighbors": Integer(2, min(300, round(shape.rows**0.75))),
        "weights": Choice(("uniform", "distance")),
        "p": Choice((2, 1)),
    }


def _naive_bayes_space(shape: Shape) -> Space:
    return {
        "var_smoothing": Real(1e-5, 1000),
        "priors": Choice((None, (1 / shape.classes,) * shape.classes)),
    }


_RECORDS = (
    Algorithm(
        name="decision_tree",
        module="sklearn.tree",
        estimator="DecisionTreeClassifier",
        fixed=SEED,
        space=_tree_space,
        n_settings=32,
        cost=CostModel(0.0005, 0.0006, 1.0, 0.0, 0.24, 6),
        coverage_goal=(550, 200, 80),
        probe_settings=5,
        probe_seconds=0.4,
    ),
    Algorithm(
        name="svm",
        module="sklearn.svm",
        estimator="SVC",
        fixed=SEED,
        space=_svm_space,
        n_settings=32,
        cost=CostModel(0.0006, 0.021, 1.9, 0.0, 0.1, 300),
        coverage_goal=(400, 80, 8),
        probe_settings=5,
        probe_seconds=1.0,
        has_probabilities=False,
    ),
    Algorithm(
        name="mlp",
        module="sklearn.neural_network",
        estimator="MLPClassifier",
        fixed=SEED,
        space=_mlp_space,
        n_settings=16,
        cost=CostModel(0.025, 0.11, 0.84, 0.07, 0.12, 170),
        coverage_goal=(230, 45, 12),
        probe_settings=3,
        probe_seconds=1.2,
    ),
    Algorithm(
        name="random_forest",
        module="sklearn.ensemble",
        estimator="RandomForestClassifier",
        fixed={**SEED, "n_jobs": 1},
        space=_forest_space,
        n_settings=16,
        cost=CostModel(0.056, 0.03, 1.12, 0.42, 0.1, 430),
        coverage_goal=(230, 45, 12),
        probe_settings=2,
        probe_seconds=1.0,
    ),
    Algorithm(
        name="xgboost",
        module="xgboost",
        estimator="XGBClassifier",
        fixed={**SEED, "n_jobs": 1},
        space=_xgboost_space,
        n_settings=32,
        cost=CostModel(0.0055, 0.012, 0.7, 0.15, 1.15, 17),
        coverage_goal=(400, 130, 60),
        probe_settings=3,
        probe_seconds=1.0,
    ),
    Algorithm(
        name="lightgbm",
        module="lightgbm",
        estimator="LGBMClassifier",
        fixed={**SEED, "n_jobs": 1, "verbose": -1},
        space=_lightgbm_space,
        n_settings=32,
        cost=CostModel(0.002, 0.02, 0.65, 0.0, 1.25, 25),
        coverage_goal=(400, 130, 60),
        probe_settings=3,
        probe_seconds=1.0,
    ),
    Algorithm(
        name="logistic_regression",
        module="sklearn.linear_model",
        estimator="LogisticRegression",
        fixed=SEED,
        space=_logistic_space,
        n_settings=16,
        cost=CostModel(0.0012, 0.0025, 1.0, 0.75, 0.5),
        coverage_goal=(550, 200, 80),
        probe_settings=5,
        probe_seconds=0.3,
    ),
    Algorithm(
        name="knn",
        module="sklearn.neighbors",
        estimator="KNeighborsClassifier",
        fixed={"n_jobs": 1},
        space=_knn_space,
        n_settings=16,
        cost=CostModel(0.0007, 0.001, 1.73, 0.64, 0.0, 75),
        coverage_goal=(500, 170, 60),
        probe_settings=5,
        probe_seconds=0.3,
    ),
    Algorithm(
        name="naive_bayes",
        module="sklearn.naive_bayes",
        estimator="GaussianNB",
        space=_naive_bayes_space,
        n_settings=16,
        cost=CostModel(0.0006, 0.00009, 1.0, 0.54, 0.3, 55),
        coverage_goal=(550, 200, 80),
        probe_settings=5,
        probe_seconds=0.1,
    ),
)

ALGORITHMS = {record.name: record for record in _RECORDS}


def select_algorithms(names: Iterable[str] = ()) -> list[Algorithm]:
    """The named algorithms in the catalogue's order; all of them for no names or for "all"."""
    wanted = set(names)
    if unknown := sorted(wanted - {"all", *ALGORITHMS}):
        raise InputError("unknown_algorithm", f"Unknown algorithm {unknown[0]!r}. Choose from {', '.join(ALGORITHMS)}.")
    return [record for record in _RECORDS if not wanted or wanted & {"all", record.name}]
