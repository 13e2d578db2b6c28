"""What the standard search costs, scaled up from a few timed trials on one fold."""

import numpy as np

from advisor.algorithms import Algorithm, Shape
from advisor.tables import Dataset
from advisor.trials.candidate import Candidate
from advisor.trials.evaluator import Evaluator
from advisor.trials.splits import FOLDS, make_splits
from advisor.trials.trial import Request

MAX_FIT_SECONDS = 1.5  # by the cost model; a slower fit is timed on fewer rows
SECONDS_TO_SPEND = 4
MIN_TRIALS = 4


def search_seconds(algorithm: Algorithm, dataset: Dataset, cores: int) -> float:
    """Wall time, with the fits spread evenly over the cores. Trials are timed side by side, as they would run."""
    whole = shape = Shape.of(dataset)
    while algorithm.cost.fit_seconds(shape) > MAX_FIT_SECONDS and shape.rows > 1000:
        shape = shape.with_rows(shape.rows // 2)
    count = int(np.clip(SECONDS_TO_SPEND / algorithm.cost.fit_seconds(shape), MIN_TRIALS, algorithm.search_trials))
    rng, first = np.random.RandomState(0), 1 + len(algorithm.anchors(shape))
    split = make_splits(dataset, FOLDS, rng, rows=np.sort(rng.permutation(whole.rows)[: shape.rows]))[0]
    candidate, settings = Candidate.of(algorithm, shape), algorithm.settings(shape)[first : first + count]
    with Evaluator(dataset, n_jobs=cores) as evaluator:
        running = [evaluator.submit(Request(candidate, setting, split)) for setting in settings]
        trials = [future.result() for future in running]
    fold_seconds = np.mean([trial.seconds for trial in trials]) + max(trial.prepare_seconds for trial in trials)
    growth = algorithm.cost.fit_seconds(whole) / algorithm.cost.fit_seconds(shape)
    return float(fold_seconds) * growth * FOLDS * algorithm.search_trials / cores
