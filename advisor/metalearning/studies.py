"""What real TPE studies gain, beside the standard search on the same rows."""

import math

import numpy as np

from advisor.algorithms import ALGORITHMS, Shape
from advisor.trials.measure import guiding_blocks
from advisor.trials.measurement import Measurement
from advisor.trials.replay import BlockScores, drawn_trials, replay, search_curves, stored_settings
from advisor.trials.tasks import TASKS


def _guided(measurement: Measurement, n_blocks: int) -> BlockScores:
    """Chosen on the blocks that guide a study, and scored on the rest."""
    metric = TASKS[ALGORITHMS[measurement.algorithm].task].metrics[0]
    scores, guides = measurement.scores[metric.name][:, :n_blocks].astype(float), guiding_blocks(n_blocks)
    baseline = float(scores[0, ~guides].mean())
    merits = metric.merit(scores, baseline)
    choosing = merits[:, guides].mean(axis=1, keepdims=True)
    return BlockScores(merits[:, ~guides], np.tile(choosing, (~guides).sum()), baseline)


def study_gains(study: Measurement, fixed: Measurement, shape: Shape) -> dict[str, float]:
    """The whole study's gain by the task's default metric, and that of a standard search that chooses alike."""
    metric = TASKS[ALGORITHMS[study.algorithm].task].metrics[0]
    is_nested = study.fit_seconds.shape[1] > study.folds
    n_blocks = study.folds if is_nested else study.scores[metric.name].shape[1]
    scores = _guided(study, n_blocks)
    end = search_curves(scores, np.arange(1, study.n_trials)[None])[0, -1]
    drawn = drawn_trials(fixed, stored_settings(fixed, shape), shape, metric)
    return {
        "study_gain": float((end - scores.held_out[0]).mean()),
        "study_standard_gain": float(replay(fixed, _guided(fixed, n_blocks), drawn).gain[-1]),
        "study_doublings": math.log2((study.n_trials - 1) / ALGORITHMS[study.algorithm].search_trials),
    }
