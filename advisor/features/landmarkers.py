"""Landmarkers: four simple models, fitted on a small sample."""

from advisor.algorithms import ALGORITHMS, Params
from advisor.features.description import Run
from advisor.features.sampling import Sample, Sampler
from advisor.trials.fitting import Fit, run_fit, warm_up

LANDMARKERS: dict[str, tuple[str, Params]] = {
    "one_nn": ("knn", {"n_neighbors": 1}),
    "naive_bayes": ("naive_bayes", {}),
    "linear": ("logistic_regression", {"max_iter": 30}),
    "small_tree": ("decision_tree", {"max_depth": 6, "min_samples_leaf": 5}),
}
LANDMARKER_ROWS = 1400


def landmarker_samples(sampler: Sampler) -> list[Sample]:
    return [sampler.sample(fold, min(LANDMARKER_ROWS, sampler.max_train_rows)) for fold in range(sampler.folds)]


def _landmark(algorithm: str, params: Params, sample: Sample) -> Fit:
    try:
        return run_fit(ALGORITHMS[algorithm], params, sample.split)
    except ValueError:  # naive Bayes on a sample where nothing varies: score it as a tree that never splits
        return run_fit(ALGORITHMS["decision_tree"], {"min_impurity_decrease": 1.0}, sample.split)


def run_landmarkers(samples: list[Sample]) -> dict[str, Run]:
    runs = {}
    for name, (algorithm, params) in LANDMARKERS.items():
        warm_up(algorithm)
        runs[name] = Run.of([_landmark(algorithm, params, sample) for sample in samples])
    return runs
