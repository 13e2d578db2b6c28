"""Warnings that need more than the table: the options, its description or the forecasts."""

import math

import numpy as np

from advisor.advice.forecast import Forecast
from advisor.advice.inputs import block_scores
from advisor.algorithms import Shape
from advisor.features.description import Description
from advisor.features.sampling import CLASS_FLOOR_TEST, MIN_SCORED_ROWS
from advisor.tables import Dataset, Notice, rare_class_notice
from advisor.text import listing
from advisor.trials.metrics import METRICS, Metric

CHANCE_ERRORS = 3  # the best of some fifty fits, cross-validated, gets two by luck alone


def _error_at_chance(shape: Shape) -> float:
    """The standard error of the AUC of random scores, on about the rows that the probes hold out."""
    counts = np.array(shape.class_counts)
    counts = np.minimum(counts, np.maximum(CLASS_FLOOR_TEST, counts * MIN_SCORED_ROWS / shape.rows))
    variances = counts.sum() / (12 * counts * (counts.sum() - counts))
    return math.sqrt(variances.mean() / (shape.classes - 1))


def _no_signal(description: Description) -> Notice | None:
    runs = [*description.table.landmarkers.values(), *(run for own in description.probes.values() for run in own.runs)]
    shape = description.table.shape
    metric = METRICS["auc" if shape.classes else "r2"]
    best = np.nan_to_num([block_scores([run], metric).mean() for run in runs]).max()
    # The R² that luck gives is the square of the correlation that it gives.
    by_luck = (
        0.5 + CHANCE_ERRORS * _error_at_chance(shape)
        if shape.classes
        else CHANCE_ERRORS**2 / min(shape.rows, MIN_SCORED_ROWS)
    )
    if best > by_luck:
        return None
    message = (
        f"No model that was tried does clearly better than chance: the best {metric.title} is {best:z.2f}. "
        "A gain from tuning may be luck with these rows. Check the target, or add rows or columns."
    )
    return Notice("no_signal", message)


def advice_notices(
    dataset: Dataset, metric: Metric, description: Description, forecasts: list[Forecast]
) -> list[Notice]:
    notices = [_no_signal(description), rare_class_notice(dataset) if metric.name == "accuracy" else None]
    if dataset.groups is not None or dataset.times is not None or dataset.cv:
        message = (
            "The probes kept to your groups, time order or cv, but the advice's track record is from random splits."
        )
        notices.append(Notice("random_split_record", message))
    if metric.similar_to:
        message = f"No search was ever scored by {metric.name}, so the advice uses the record of {metric.similar_to}."
        notices.append(Notice("unmeasured_metric", message))
    if not forecasts[0].algorithm.is_measured:
        message = "No search of this estimator and space was ever measured, so the advice rests on the probes alone."
        notices.append(Notice("unmeasured_estimator", message))
    if outside := [own.algorithm.name for own in forecasts if own.outside_experience]:
        who = "any algorithm" if len(outside) == len(forecasts) > 3 else listing(outside)
        message = f"No table of about this size and shape was measured for {who}, so the intervals are wider."
        notices.append(Notice("outside_experience", message))
    return [notice for notice in notices if notice]
