"""The baseline against the chosen setting, on rows that took no part in the choice."""

import numpy as np
from scipy.special import stdtrit

from advisor.algorithms import Params
from advisor.errors import InputError
from advisor.trials.candidate import Candidate
from advisor.trials.evaluator import NO_DEADLINE, Deadline, Evaluator
from advisor.trials.metrics import Metric, Predictions
from advisor.trials.splits import into_blocks
from advisor.trials.trial import FitOptions, Request
from advisor.trials.worker import TIMEOUT
from advisor.tuning.result import HeldOut, Measured
from advisor.tuning.splits import TuningSplits

BLOCKS = 30


def jackknife(figures: np.ndarray, lowest: float, highest: float) -> Measured:
    """The 95% interval of a figure. It comes first, followed by what it is without each block of rows."""
    value, others = figures[0], figures[1:][np.isfinite(figures[1:])]
    if len(others) < 2:
        return Measured(value=value, low=lowest, high=highest)
    margin = stdtrit(len(others) - 1, 0.975) * np.sqrt((len(others) - 1) * others.var())
    return Measured(value=value, low=max(lowest, value - margin), high=min(highest, value + margin))


def compare(default: Predictions, tuned: Predictions, splits: TuningSplits, metric: Metric) -> HeldOut:
    held_out = splits.held_out
    blocks = into_blocks(splits.dataset, held_out, BLOCKS, np.random.RandomState(splits.seed))
    parts = [np.ones(len(held_out), dtype=bool), *(~np.isin(held_out, b) for b in blocks if len(b) < len(held_out))]
    with np.errstate(all="ignore"):  # a part may have no weight
        before, after = (np.array([metric.function(own.take(part)) for part in parts]) for own in (default, tuned))
        gains = metric.gain(after, before)
    span = metric.highest - metric.lowest
    return HeldOut(
        default=jackknife(before, metric.lowest, metric.highest),
        tuned=jackknife(after, metric.lowest, metric.highest),
        gain=jackknife(gains, -span, 1 if metric.is_error else span),
        predicts_one_class=tuned.output.ndim == 2 and len(np.unique(tuned.classes)) == 1,
    )


def held_out_request(splits: TuningSplits, candidate: Candidate, setting: Params) -> Request:
    return Request(candidate, setting, splits.final, FitOptions(keep_predictions=True))


def score_held_out(
    evaluator: Evaluator,
    splits: TuningSplits,
    candidate: Candidate,
    setting: Params,
    metric: Metric,
    deadline: Deadline = NO_DEADLINE,
) -> HeldOut:
    requests = [held_out_request(splits, candidate, own) for own in ({}, setting)]
    default, tuned = (future.result() for future in [evaluator.submit(request, deadline) for request in requests])
    if TIMEOUT in (default.failure, tuned.failure):
        raise InputError("not_scored", "The budget ran out before its fits on the searched rows were done.")
    if default.predictions is None or tuned.predictions is None:
        raise InputError("not_scored", f"A fit on the searched rows failed: {default.failure or tuned.failure}.")
    return compare(default.predictions, tuned.predictions, splits, metric)
