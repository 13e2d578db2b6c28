"""Every fit of a run happens in one worker process, which can be killed at a deadline."""

import multiprocessing
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from joblib.externals.loky.backend import get_context

from advisor.algorithms import Algorithm, Params
from advisor.features.sampling import sample_keeping_rare_classes
from advisor.trials.fitting import PreparedSplit, run_fit
from advisor.trials.metrics import METRICS, Metric
from advisor.trials.sandbox import Sandbox, WorkerLost
from advisor.trials.splits import Split
from advisor.tuning.rows import SEED, Rows, prepare

MIN_SAMPLE_ROWS = 60
MIN_SAMPLE_CLASS_ROWS = 5

T = TypeVar("T")


@dataclass
class Table:
    """What the worker holds: the rows, and each fold encoded once for all its trials."""

    rows: Rows
    _prepared: dict[tuple[int, float], PreparedSplit] = field(default_factory=dict)

    def fold(self, index: int, row_share: float) -> PreparedSplit:
        if (index, row_share) not in self._prepared:
            dataset, split = self.rows.dataset, self.rows.folds[index]
            if row_share < 1:
                size = max(MIN_SAMPLE_ROWS, round(row_share * len(split.train)))
                shuffled = np.random.RandomState(SEED).permutation(split.train)
                sample = sample_keeping_rare_classes(shuffled, dataset.labels, size, MIN_SAMPLE_CLASS_ROWS)
                split = Split(sample, split.blocks)
            self._prepared[index, row_share] = prepare(dataset, split)
        return self._prepared[index, row_share]


def score_fold(
    table: Table, algorithm: Algorithm, params: Params, metric: Metric, fold: int, row_share: float
) -> tuple[float, float]:
    """The score, and the seconds that such a fit takes from unprepared rows."""
    split = table.fold(fold, row_share)
    algorithm.build({})  # the library's import is no part of a fit's time
    started = time.monotonic()
    score = run_fit(algorithm, params, split).scores[0, METRICS.index(metric)]
    return float(score), time.monotonic() - started + split.seconds


_table: Table  # in the worker only


def _load(rows: Rows) -> None:
    global _table
    _table = Table(rows)


def _with_table(function: Callable[..., T], *args: Any) -> T:
    return function(_table, *args)


def _process_context() -> Any:
    """Neither kind runs the caller's script again, as "spawn" would.

    A fork saves a second of imports, but is safe only on Linux, and while no other thread can be holding a lock.
    """
    if sys.platform == "linux" and threading.active_count() == 1:
        return multiprocessing.get_context("fork")
    return get_context("loky")


class Worker:
    """Started when first needed, and again after it was killed."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self.start_seconds = 0.0
        self._sandbox: Sandbox | None = None

    def call(self, function: Callable[..., T], *args: Any, until: float) -> T:
        """`function(table, *args)`, or WorkerLost if it crashes or the monotonic clock reaches `until`."""
        _seconds_until(until)
        try:
            if self._sandbox is None:
                started = time.monotonic()
                self._sandbox = Sandbox(memory_bytes=None, context=_process_context())
                self._sandbox.call(_load, self.rows, wall_seconds=_seconds_until(until))
                self.start_seconds = time.monotonic() - started
            return self._sandbox.call(_with_table, function, *args, wall_seconds=_seconds_until(until))
        except (WorkerLost, KeyboardInterrupt):
            self.close()
            raise

    def close(self) -> None:
        sandbox, self._sandbox = self._sandbox, None
        if sandbox:
            sandbox.close()


def _seconds_until(deadline: float) -> float:
    if (seconds := deadline - time.monotonic()) <= 0:
        raise WorkerLost("timeout")
    return seconds
