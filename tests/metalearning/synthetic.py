"""Examples and measurements whose truth is known, since they are made up."""

import numpy as np
import pandas as pd

from advisor.algorithms import ALGORITHMS, Shape
from advisor.metalearning.baselines import PAPERS_TIME_INPUTS
from advisor.metalearning.examples import Examples
from advisor.metalearning.pace import Pace
from advisor.trials.measurement import Measurement
from advisor.trials.tasks import TASKS

SHAPE = Shape(rows=5000, features=10, width=10, class_counts=(2500, 2500))
BLOCKS = 6


def make_examples(tables, keys=("lightgbm",), *, seed=0, own_baselines=(False,)):
    """The gain follows the probes' lead, with noise. Two tables make a family."""
    rng = np.random.default_rng(seed)
    index = pd.MultiIndex.from_product([range(tables), keys, own_baselines], names=["n", "algorithm", "own_baseline"])
    labels = index.to_frame(index=False)
    number, count = labels.pop("n"), len(index)
    tasks = labels["algorithm"].map(lambda key: ALGORITHMS[key].task)
    is_error, rows = (tasks == "regression").to_numpy(), np.where(number % 2, 20_000, 800)
    lead, level, seconds = rng.exponential(0.015, count), rng.uniform(0.6, 0.8, count), rng.lognormal(3, 1, count)
    gain = lead + rng.normal(0, 0.004, count)
    is_studied = (number % 4 == 1) & ~labels["own_baseline"]
    labels = labels.assign(
        dataset=tasks + number.astype(str),
        family="family" + (number // 2).astype(str),
        name="table",
        source="made up",
        openml_id=np.nan,
        task=tasks,
        metric=tasks.map(lambda task: TASKS[task].metrics[0].name),
        rows=rows,
        width=10,
        default_level=level,
        naive_error=np.where(is_error, 50.0, 1.0),
        default_score=np.where(is_error, 50 * (1 - level), level),
        gain=gain,
        gain_to_separate=0.002,
        gain_curve=[np.linspace(0, own, 24) for own in gain],
        has_try_first=True,
        try_first_gain=0.75 * gain,
        unprobed_try_first_gain=0.5 * gain,
        gain_after_try_first=0.25 * gain,
        unprobed_gain_after_try_first=0.5 * gain,
        try_first_trees=100.0,
        unprobed_try_first_trees=100.0,
        search_seconds=seconds,
        seconds_to_beat_default=seconds / 10,
        seconds_to_most_gain=seconds / 2,
        beats_default=1.0,
        baseline_rank=rng.random(count),
        importances=[{"num_leaves": 1.0}] * count,
        speed_index=6.0,
        probe_seconds=0.1,
        table_seconds=0.1,
        study_gain=np.where(is_studied, 1.1 * gain, np.nan),
        study_standard_gain=np.where(is_studied, gain, np.nan),
        study_doublings=np.where(is_studied, 2.0, np.nan),
    )
    inputs = pd.DataFrame({name: rng.random(count) for name in PAPERS_TIME_INPUTS}).assign(
        log_rows=np.log(rows),
        log_width=np.log(10),
        classes=2 * ~is_error,
        is_error=is_error,
        landmark_best=level + rng.normal(0, 0.03, count),
        guess_log_seconds=np.log(seconds) + rng.normal(0, 0.5, count),
        probe_guess_log_seconds=np.log(seconds) + rng.normal(0, 0.2, count),
        probe_lead=lead,
        probe_default=level + rng.normal(0, 0.01, count),
        probe_log_trees=np.log(100),
        probe_log_rows_unseen=0,
    )
    return Examples(labels, inputs.astype(float), Pace([]))


def make_measurement(key, gains, **fields):
    """`gains` is trials x blocks, or one for each trial. Metrics that are errors gain nothing."""
    gains = np.broadcast_to(np.reshape(gains, (len(gains), -1)), (len(gains), BLOCKS))
    seconds = np.ones((len(gains), 2))
    return Measurement(
        **{"dataset": "d", "speed_index": 6} | fields,
        algorithm=key,
        status="ok",
        folds=2,
        failures=("",) * len(gains),
        scores={m.name: 0.7 + gains * (not m.is_error) for m in TASKS[ALGORITHMS[key].task].metrics},
        fit_seconds=seconds,
        predict_seconds=seconds,
    )
