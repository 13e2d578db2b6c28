"""The algorithms."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from advisor.algorithms import boosters, spaces
from advisor.algorithms.record import Algorithm
from advisor.algorithms.shape import CostModel
from advisor.errors import InputError
from advisor.table_options import TaskName

SEED = {"random_state": 0}


def _classifier(name: str, **fields: Any) -> Algorithm:
    return Algorithm(name=name, key=name, task="classification", **fields)


def _regressor(like: Algorithm, **changes: Any) -> Algorithm:
    return replace(like, key=f"{changes.get('name', like.name)}_regressor", task="regression", **changes)


_TREE = _classifier(
    "decision_tree",
    module="sklearn.tree",
    estimator="DecisionTreeClassifier",
    fixed=SEED,
    space=spaces.tree_classifier,
    n_settings=32,
    cost=CostModel(overhead=0.0005, scale=0.0006, classes_power=0.24, features_a_unit=6),
    coverage_goal=(350, 120, 80, 33),
    probe_settings=5,
    probe_seconds=0.4,
    simplicity=1,
)
_SVM = _classifier(
    "svm",
    module="sklearn.svm",
    estimator="SVC",
    fixed=SEED,
    space=spaces.svm_classifier,
    n_settings=32,
    cost=CostModel(overhead=0.0006, scale=0.021, rows_power=1.9, classes_power=0.1, features_a_unit=300),
    coverage_goal=(320, 72, 8, 0),
    probe_settings=5,
    probe_seconds=1.0,
    has_probabilities=False,
)
_MLP = _classifier(
    "mlp",
    module="sklearn.neural_network",
    estimator="MLPClassifier",
    fixed=SEED,
    space=spaces.mlp,
    n_settings=16,
    cost=CostModel(
        overhead=0.025, scale=0.11, rows_power=0.84, width_power=0.07, classes_power=0.12, features_a_unit=170
    ),
    coverage_goal=(185, 33, 12, 4),
    probe_settings=3,
    probe_seconds=1.2,
)
_FOREST = _classifier(
    "random_forest",
    module="sklearn.ensemble",
    estimator="RandomForestClassifier",
    fixed={**SEED, "n_jobs": 1},
    space=spaces.forest_classifier,
    n_settings=16,
    cost=CostModel(
        overhead=0.056, scale=0.03, rows_power=1.12, width_power=0.42, classes_power=0.1, features_a_unit=430
    ),
    coverage_goal=(185, 33, 12, 9),
    probe_settings=2,
    probe_seconds=1.0,
)
_XGBOOST = _classifier(
    "xgboost",
    module="xgboost",
    estimator="XGBClassifier",
    fixed={**SEED, "n_jobs": 1, "enable_categorical": True},
    space=boosters.xgboost_space,
    n_settings=32,
    cost=CostModel(overhead=0.03, scale=0.04, rows_power=0.95, classes_power=1.15, features_a_unit=17),
    coverage_goal=(110, 60, 80, 26),
    probe_settings=3,
    probe_seconds=1.0,
    boosting=boosters.XGBOOST,
    revision=2,
)
_LIGHTGBM = _classifier(
    "lightgbm",
    module="lightgbm",
    estimator="LGBMClassifier",
    fixed={**SEED, "n_jobs": 1, "verbose": -1},
    space=boosters.lightgbm_space,
    n_settings=32,
    cost=CostModel(overhead=0.015, scale=0.035, rows_power=0.95, classes_power=1.25, features_a_unit=25),
    coverage_goal=(110, 60, 80, 35),
    probe_settings=3,
    probe_seconds=1.0,
    boosting=boosters.LIGHTGBM,
    revision=2,
)
_LOGISTIC = _classifier(
    "logistic_regression",
    module="sklearn.linear_model",
    estimator="LogisticRegression",
    fixed=SEED,
    space=spaces.logistic,
    n_settings=16,
    cost=CostModel(overhead=0.0012, scale=0.0025, width_power=0.75, classes_power=0.5),
    coverage_goal=(350, 120, 80, 33),
    probe_settings=5,
    probe_seconds=0.3,
    simplicity=2,
    revision=2,
)
_KNN = _classifier(
    "knn",
    module="sklearn.neighbors",
    estimator="KNeighborsClassifier",
    fixed={"n_jobs": 1},
    space=spaces.knn,
    n_settings=16,
    cost=CostModel(overhead=0.0007, scale=0.001, rows_power=1.73, width_power=0.64, features_a_unit=75),
    coverage_goal=(330, 110, 60, 4),
    probe_settings=5,
    probe_seconds=0.3,
)
_NAIVE_BAYES = _classifier(
    "naive_bayes",
    module="sklearn.naive_bayes",
    estimator="GaussianNB",
    space=spaces.naive_bayes,
    n_settings=16,
    cost=CostModel(overhead=0.0006, scale=0.00009, width_power=0.54, classes_power=0.3, features_a_unit=55),
    coverage_goal=(350, 120, 80, 33),
    probe_settings=5,
    probe_seconds=0.1,
    simplicity=1,
)

_RECORDS = (
    _TREE,
    _SVM,
    replace(
        _SVM,
        key="svm_calibrated",
        cost=replace(_SVM.cost, overhead=0.012, scale=0.055),
        coverage_goal=(45, 15, 0, 0),
        has_probabilities=True,
        calibrated=True,
    ),
    _MLP,
    _FOREST,
    _XGBOOST,
    _LIGHTGBM,
    _LOGISTIC,
    _KNN,
    _NAIVE_BAYES,
    _regressor(_TREE, estimator="DecisionTreeRegressor", space=spaces.tree_regressor, coverage_goal=(85, 75, 60, 12)),
    _regressor(
        _SVM,
        estimator="SVR",
        fixed={},
        needs_scaled_target=True,
        space=spaces.svm_regressor,
        cost=replace(_SVM.cost, scale=0.04),
        coverage_goal=(85, 40, 5, 0),
    ),
    _regressor(_MLP, estimator="MLPRegressor", needs_scaled_target=True, coverage_goal=(50, 28, 12, 2)),
    _regressor(
        _FOREST, estimator="RandomForestRegressor", space=spaces.forest_regressor, coverage_goal=(50, 28, 12, 3)
    ),
    _regressor(_XGBOOST, estimator="XGBRegressor", coverage_goal=(60, 50, 50, 10)),
    _regressor(_LIGHTGBM, estimator="LGBMRegressor", coverage_goal=(60, 50, 50, 13)),
    _regressor(
        _LOGISTIC,
        name="ridge",
        estimator="Ridge",
        space=spaces.ridge,
        revision=1,
        cost=CostModel(overhead=0.0006, scale=0.0001, width_power=1.2),
        coverage_goal=(85, 75, 60, 12),
        probe_settings=3,
        probe_seconds=0.1,
    ),
    _regressor(_KNN, estimator="KNeighborsRegressor", coverage_goal=(85, 75, 60, 2)),
)

ALGORITHMS = {record.key: record for record in _RECORDS}
ALGORITHM_NAMES = tuple(dict.fromkeys(record.name for record in _RECORDS))


def select_algorithms(
    names: Iterable[str] = (), task: TaskName | None = None, metric: str | None = None
) -> list[Algorithm]:
    """The records of the named algorithms, in the catalogue's order; of all for no names or for "all".

    With a task and a metric there is one record for each name.
    """
    wanted = set(names)
    usable = [record for record in _RECORDS if task in (None, record.task) and (not metric or record.serves(metric))]
    choices = dict.fromkeys(record.name for record in usable)
    if unknown := sorted(wanted - {"all", *choices}):
        cause = (
            f"{unknown[0]} is not for {task}" if unknown[0] in ALGORITHM_NAMES else f"Unknown algorithm {unknown[0]!r}"
        )
        raise InputError("unknown_algorithm", f"{cause}. Choose from {', '.join(choices)}.")
    return [record for record in usable if not wanted or wanted & {"all", record.name}]
