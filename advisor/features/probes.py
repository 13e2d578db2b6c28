"""Landmarkers and probes: a few real fits on a sample."""

import time
from importlib.util import find_spec

import numpy as np

from advisor.algorithms import ALGORITHMS, Algorithm, Params, Shape
from advisor.features.description import Effort, Probe, Run
from advisor.features.sampling import Sample, Sampler
from advisor.trials.fitting import Fit, class_scores, describe_failure, run_fit, warm_up
from advisor.trials.metrics import score_predictions
from advisor.trials.splits import FOLDS

LANDMARKERS: dict[str, tuple[str, Params]] = {
    "one_nn": ("knn", {"n_neighbors": 1}),
    "naive_bayes": ("naive_bayes", {}),
    "linear": ("logistic_regression", {"max_iter": 30}),
    "small_tree": ("decision_tree", {"max_depth": 6, "min_samples_leaf": 5}),
}
LANDMARKER_ROWS = 1400
MIN_TRAIN_ROWS = 500
OVERRUN = 3  # how far past its seconds a probe may go before it gives up folds
SPARE = 0.6  # the share of its seconds that a probe may fill with further rounds
MAX_PROBE_SECONDS = 60
MAX_FIT_SECONDS = 6 * 3600
TRAIN_ROWS_SCORED = 500


def _as_run(fits: list[Fit]) -> Run:
    return Run(
        scores=np.vstack([fit.scores for fit in fits]).round(6).tolist(),
        seconds=round(float(np.mean([fit.fit_seconds + fit.predict_seconds for fit in fits])), 6),
    )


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
        runs[name] = _as_run([_landmark(algorithm, params, sample) for sample in samples])
    return runs


def _size(algorithm: Algorithm, sampler: Sampler, n_runs: int) -> tuple[int, int, float]:
    """Folds, training rows and estimated seconds: the largest sample that the algorithm's allowance pays for."""
    folds, rows = sampler.folds, sampler.max_train_rows

    def seconds() -> float:
        return folds * n_runs * algorithm.cost.fit_seconds(sampler.shape.with_rows(rows * FOLDS // (FOLDS - 1)))

    # A ladder of sizes, so that algorithms often share an encoded sample.
    while seconds() > algorithm.probe_seconds and rows * 0.7 >= max(MIN_TRAIN_ROWS, 5 * sampler.shape.classes):
        rows = int(rows * 0.7)
    while seconds() > OVERRUN * algorithm.probe_seconds and folds > 1:
        folds -= 1
    # More rounds of folds cut the noise of a small table, where they come cheap.
    while seconds() * (1 + sampler.folds / folds) <= SPARE * algorithm.probe_seconds and folds < sampler.max_folds:
        folds = min(folds + sampler.folds, sampler.max_folds)
    return folds, rows, seconds()


def _fit_trials(algorithm: Algorithm, trials: list[int], samples: list[Sample]) -> list[list[Fit]]:
    params = [algorithm.trial_params(sample.shape) for sample in samples]
    return [
        [run_fit(algorithm, own[trial], sample.split) for own, sample in zip(params, samples, strict=True)]
        for trial in trials
    ]


def _train_scores(algorithm: Algorithm, fit: Fit, sample: Sample) -> list[float]:
    split = sample.split
    predictions = class_scores(algorithm, fit.estimator, split.train_values[:TRAIN_ROWS_SCORED])
    labels = split.train_labels[:TRAIN_ROWS_SCORED]
    scores = score_predictions(labels, predictions, probabilities=algorithm.has_probabilities, rarer=split.rarer)
    return scores.round(6).tolist()


def unavailable(algorithm: Algorithm, shape: Shape, effort: Effort) -> Probe | None:
    """Why no advice can be given for this algorithm, if so."""
    library = algorithm.module.partition(".")[0]
    try:
        # Quick advice fits nothing with the library, so it doesn't pay to load it.
        if effort == "standard" or find_spec(library) is None:
            warm_up(algorithm.name)
    except Exception as error:  # a missing OpenMP runtime, for one, is not an ImportError
        return Probe(status="failed", cause=f"{library} can't be loaded. {describe_failure(error)}")
    if algorithm.cost.fit_seconds(shape) > MAX_FIT_SECONDS:
        cause = f"A single fit on {shape.rows:,} rows would take over {MAX_FIT_SECONDS // 3600} hours."
        return Probe(status="too_slow", cause=cause)
    return None


def run_probe(algorithm: Algorithm, portfolio: list[int], sampler: Sampler, speed_index: float) -> Probe:
    trials = [0, *portfolio]
    folds, rows, seconds = _size(algorithm, sampler, len(trials))
    if seconds > MAX_PROBE_SECONDS:
        return Probe(status="too_slow", cause="Even a small sample of this table is too slow to probe.")
    try:
        started = time.thread_time()
        samples = [sampler.sample(fold, rows) for fold in range(folds)]
        fits = _fit_trials(algorithm, trials, samples)
        is_sampled = samples[0].shape.rows < 0.55 * sampler.shape.rows
        smaller = [sampler.sample(fold, rows // 4) for fold in range(folds)] if is_sampled else []
        smaller_fits = _fit_trials(algorithm, trials, smaller) if smaller else []
        train_scores = _train_scores(algorithm, fits[0][0], samples[0])
    except Exception as error:  # it must cost this algorithm's row only
        return Probe(status="failed", cause=describe_failure(error))
    return Probe(
        status="ok",
        trials=trials,
        runs=[_as_run(fit) for fit in fits],
        smaller_runs=[_as_run(fit) for fit in smaller_fits],
        default_train_scores=train_scores,
        shape=samples[0].shape,
        rows_probed=len(samples[0].split.train_labels) + len(samples[0].split.test_labels),
        speed_index=speed_index,
        total_seconds=time.thread_time() - started,
    )
