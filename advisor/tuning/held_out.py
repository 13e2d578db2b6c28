"""The default against the chosen setting, on rows that took no part in the choice."""

from typing import NamedTuple

import numpy as np
from scipy.stats import t as student

from advisor.algorithms import Algorithm, Params
from advisor.trials.fitting import run_fit
from advisor.trials.metrics import METRICS, Metric, predicted_classes, score_predictions
from advisor.tuning.result import HeldOut, Measured
from advisor.tuning.rows import SEED, Rows, prepare
from advisor.tuning.worker import Table

BLOCKS = 30


class _Scores(NamedTuple):
    value: float
    without_each_block: np.ndarray
    predicts_one_class: bool


def _blocks(rows: Rows) -> np.ndarray:
    """A block for each held-out row. Rows of one group, or close in time, are not independent and share one."""
    dataset, held_out = rows.dataset, rows.held_out
    if dataset.groups is not None:
        return np.unique(dataset.groups[held_out], return_inverse=True)[1] % BLOCKS
    if dataset.times is not None:
        return np.argsort(np.argsort(dataset.times[held_out], kind="stable")) * BLOCKS // len(held_out)
    return np.random.RandomState(SEED).permutation(len(held_out)) % BLOCKS


def jackknife(value: float, without_each_block: np.ndarray, lowest: float) -> Measured:
    """The 95% interval of a figure that lies between `lowest` and 1."""
    others = without_each_block[np.isfinite(without_each_block)]
    if len(others) < 2:
        return Measured(value=value, low=lowest, high=1)
    margin = student.ppf(0.975, len(others) - 1) * np.sqrt((len(others) - 1) * others.var())
    return Measured(value=value, low=max(lowest, value - margin), high=min(1, value + margin))


def score_held_out(table: Table, algorithm: Algorithm, params: Params, metric: Metric) -> HeldOut:
    split, block = prepare(table.rows.dataset, table.rows.final), _blocks(table.rows)
    column = METRICS.index(metric)

    def scores(setting: Params) -> _Scores:
        fit = run_fit(algorithm, setting, split)
        without_each_block = [
            score_predictions(
                split.test_labels[kept],
                fit.predictions[kept],
                probabilities=algorithm.has_probabilities,
                rarer=split.rarer,
            )[column]
            for kept in (block != index for index in np.unique(block))
            if kept.any()
        ]
        predicted = predicted_classes(fit.predictions, probabilities=algorithm.has_probabilities)
        return _Scores(float(fit.scores[0, column]), np.array(without_each_block), len(np.unique(predicted)) == 1)

    default = scores({})
    tuned = scores(params) if params else default
    return HeldOut(
        default=jackknife(default.value, default.without_each_block, lowest=0),
        tuned=jackknife(tuned.value, tuned.without_each_block, lowest=0),
        gain=jackknife(tuned.value - default.value, tuned.without_each_block - default.without_each_block, lowest=-1),
        predicts_one_class=tuned.predicts_one_class,
    )
