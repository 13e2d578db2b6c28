"""Warnings that need more than the table: the options, its description or the forecasts."""

import math

import numpy as np

from advisor.advice.forecast import Forecast
from advisor.advice.options import AdviceOptions
from advisor.algorithms import ALGORITHMS, Shape
from advisor.features.description import Description
from advisor.features.sampling import CLASS_FLOOR_TEST, MAX_HELD_OUT_ROWS
from advisor.tables import Dataset, Notice, rare_class_notice
from advisor.text import listing
from advisor.trials.metrics import STORED_METRICS

CHANCE_ERRORS = 3  # the best of some fifty fits, cross-validated, gets two by luck alone


def _error_at_chance(shape: Shape) -> float:
    """The standard error of the AUC of random scores, on about the rows that the probes hold out."""
    counts = np.array(shape.class_counts)
    counts = np.minimum(counts, np.maximum(CLASS_FLOOR_TEST, counts * MAX_HELD_OUT_ROWS / shape.rows))
    variances = counts.sum() / (12 * counts * (counts.sum() - counts))
    return math.sqrt(variances.mean() / (shape.classes - 1))


def _no_signal(description: Description) -> Notice | None:
    runs = [*description.table.landmarkers.values(), *(run for own in description.probes.values() for run in own.runs)]
    best = max(np.mean(run.scores, axis=0)[STORED_METRICS.index("auc")] for run in runs)
    if best > 0.5 + CHANCE_ERRORS * _error_at_chance(description.table.shape):
        return None
    message = (
        f"No model that was tried does clearly better than chance: the best AUC is {best:.2f}. "
        "A gain from tuning may be luck with these rows. Check the target, or add rows or columns."
    )
    return Notice("no_signal", message)


def advice_notices(
    dataset: Dataset, options: AdviceOptions, description: Description, forecasts: list[Forecast]
) -> list[Notice]:
    notices = [_no_signal(description), rare_class_notice(dataset) if options.metric == "accuracy" else None]
    if dataset.groups is not None or dataset.times is not None:
        message = "The probes kept to your groups or time order, but the advice's track record is from random splits."
        notices.append(Notice("random_split_record", message))
    if outside := [predicted.algorithm for predicted in forecasts if predicted.outside_experience]:
        who = "any algorithm" if len(outside) == len(ALGORITHMS) else listing(outside)
        message = f"No table of about this size and shape was measured for {who}, so the intervals are wider."
        notices.append(Notice("outside_experience", message))
    return [notice for notice in notices if notice]
