"""Do labels from replayed random search agree with real, nested Bayesian searches by scikit-optimize?

Usage: python scripts/check_bayesian.py CORPUS [DATASETS]
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.model_selection import StratifiedKFold
from skopt import Optimizer
from skopt.space import Real
from skopt.utils import cook_estimator

from advisor.advice.options import DEFAULT_MIN_GAIN
from advisor.algorithms import ALGORITHMS, Algorithm, Params, Shape
from advisor.algorithms.space import params_at
from advisor.collection.sources import folder_candidates
from advisor.knowledge.base import KnowledgeBase
from advisor.tables import Dataset
from advisor.trials.fitting import PreparedSplit, prepare_split, run_fit
from advisor.trials.replay import replay
from advisor.trials.splits import Split

CHECKED = ("decision_tree", "svm", "lightgbm")
TRIALS = 50
MAX_ROWS, MAX_WIDTH, MAX_CLASSES = 1000, 50, 3


def folds(dataset: Dataset, rows: np.ndarray, count: int) -> list[Split]:
    pairs = StratifiedKFold(count, shuffle=True, random_state=0).split(rows, dataset.labels[rows])
    return [Split(rows[train], (rows[test],)) for train, test in pairs]


def auc(algorithm: Algorithm, params: Params, splits: list[PreparedSplit]) -> float:
    return float(np.mean([run_fit(algorithm, params, split).scores[0, 0] for split in splits]))


def search(algorithm: Algorithm, shape: Shape, inner: list[PreparedSplit], seed: int) -> Params:
    space = algorithm.space(shape)
    cube = [Real(0, 1) for _ in space]
    surrogate = cook_estimator("GP", space=cube, random_state=seed, noise="gaussian", n_restarts_optimizer=0)
    sampling = {"acq_func": "EI", "acq_optimizer": "sampling", "acq_optimizer_kwargs": {"n_points": 500}}
    optimizer = Optimizer(cube, surrogate, model_queue_size=1, random_state=seed, **sampling)
    tried: list[tuple[float, Params]] = [(auc(algorithm, {}, inner), {})]
    for _ in range(TRIALS):
        point = optimizer.ask()
        tried.append((auc(algorithm, params_at(space, point), inner), params_at(space, point)))
        optimizer.tell(point, -tried[-1][0])
    return max(tried, key=lambda trial: trial[0])[1]


def nested_gain(dataset: Dataset, name: str) -> float:
    algorithm, gains = ALGORITHMS[name], []
    with warnings.catch_warnings(action="ignore"):
        for seed, outer in enumerate(folds(dataset, np.arange(dataset.n_rows), 5)):
            inner = [prepare_split(dataset, split) for split in folds(dataset, outer.train, 3)]
            best, held_out = search(algorithm, Shape.of(dataset), inner, seed), [prepare_split(dataset, outer)]
            gains.append(auc(algorithm, best, held_out) - auc(algorithm, {}, held_out))
    return float(np.mean(gains))


def main(corpus: Path, count: int) -> None:
    knowledge, candidates = KnowledgeBase.default(), {c.name: c for c in folder_candidates(corpus)}
    measured = {(m.dataset, m.algorithm): m for m in knowledge.measurements() if m.gives_labels}
    small = [
        record
        for record in knowledge.datasets().values()  # in the order of their hashes, which is as good as random
        if record.shape.rows < MAX_ROWS and record.shape.width <= MAX_WIDTH and record.shape.classes <= MAX_CLASSES
        if all((record.content_hash, name) in measured for name in CHECKED)
    ][:count]
    for name in CHECKED:
        real = Parallel(-1)(delayed(nested_gain)(candidates[r.provenance.name].fetch()[1], name) for r in small)
        replays = [replay(measured[record.content_hash, name], "auc") for record in small]
        gains = pd.DataFrame({"real": real, "replayed": [own.gain[-1] for own in replays]})
        enough, label = gains >= DEFAULT_MIN_GAIN, [own.pays(DEFAULT_MIN_GAIN) for own in replays]
        # One real search has no starts to take intervals over, so its label is the size of its gain alone.
        print(
            f"{name}, {len(small)} datasets: the real search gains enough on {enough['real'].sum()}, "
            f"our label says so on {sum(label)}. It agrees with our label on {(enough['real'] == label).sum()}, "
            f"and with our gain alone on {(enough['real'] == enough['replayed']).sum()}. "
            f"Gains: r {gains['real'].corr(gains['replayed']):.2f}, "
            f"{(gains['real'] - gains['replayed']).abs().mean():.4f} apart, "
            f"mean {gains['real'].mean():.4f} real and {gains['replayed'].mean():.4f} replayed",
            flush=True,
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 30)
