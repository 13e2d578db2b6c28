"""What the standard search costs when a user runs it with scikit-learn, estimated from a few timed trials."""

import time
import warnings

import numpy as np
from joblib import Parallel, delayed
from sklearn.model_selection import StratifiedShuffleSplit, cross_validate
from sklearn.pipeline import make_pipeline

from advisor.algorithms import Algorithm, Params, Shape
from advisor.tables import Dataset
from advisor.tables.preparation import make_preparation
from advisor.trials.splits import FOLDS

MAX_FIT_SECONDS = 1.5  # by the cost model; a slower fit is timed on fewer rows
SECONDS_TO_SPEND = 4
MIN_TRIALS = 4


def _fold_seconds(algorithm: Algorithm, params: Params, dataset: Dataset) -> float:
    """To prepare, fit, predict and score one of five folds."""
    model = make_pipeline(make_preparation(dataset.categorical), algorithm.build(params))
    binary = len(dataset.class_names) == 2
    scoring = "roc_auc" if binary else "roc_auc_ovr" if algorithm.has_probabilities else "accuracy"
    fold = StratifiedShuffleSplit(1, test_size=1 / FOLDS, random_state=0)
    started = time.perf_counter()
    with warnings.catch_warnings(action="ignore"):
        cross_validate(model, dataset.values, dataset.labels, scoring=scoring, cv=fold, error_score="raise")
    return time.perf_counter() - started


def search_seconds(algorithm: Algorithm, dataset: Dataset, cores: int) -> float:
    """Wall time, with the fits spread evenly over the cores. Trials are timed side by side, as they would run."""
    whole = shape = Shape.of(dataset)
    while algorithm.cost.fit_seconds(shape) > MAX_FIT_SECONDS and shape.rows > 1000:
        shape = shape.with_rows(shape.rows // 2)
    count = int(np.clip(SECONDS_TO_SPEND / algorithm.cost.fit_seconds(shape), MIN_TRIALS, algorithm.search_trials))
    sample, settings = dataset.take(np.arange(shape.rows)), algorithm.trial_params(shape)[1 : count + 1]
    timings = Parallel(cores)(delayed(_fold_seconds)(algorithm, params, sample) for params in settings)
    growth = algorithm.cost.fit_seconds(whole) / algorithm.cost.fit_seconds(shape)
    return float(np.mean(timings)) * growth * FOLDS * algorithm.search_trials / cores
