"""Turns requests into trials, under deadlines and side by side. It never runs a trial that it has."""

import math
import secrets
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from advisor.tables import Dataset
from advisor.trials.cluster import connect, count_threads
from advisor.trials.splits import Split
from advisor.trials.tasks import rarer_class
from advisor.trials.trial import Request, SplitRows, Trial, describe_failure
from advisor.trials.worker import TIMEOUT, WorkerLost, Workers

WALL_PER_CPU_SECOND = 20  # a backstop for a fit that hangs without using the CPU
START_SECONDS = 120  # for a worker to load its libraries on a busy machine


@dataclass(frozen=True)
class Deadline:
    """CPU seconds don't depend on the machine's load. `until` is by the monotonic clock, for those with a budget."""

    cpu_seconds: float | None = None
    until: float = math.inf

    @property
    def wall_seconds(self) -> float:
        backstop = math.inf if self.cpu_seconds is None else START_SECONDS + WALL_PER_CPU_SECOND * self.cpu_seconds
        return min(backstop, self.until - time.monotonic())


NO_DEADLINE = Deadline()


def _run_trial(*args: Any) -> Trial | None:
    from advisor.trials.fitting import run_trial  # so that only workers load scikit-learn

    return run_trial(*args)


def _receive_rows(key: str, rows: SplitRows) -> None:
    from advisor.trials.fitting import receive_rows

    receive_rows(key, rows)


def _split_rows(dataset: Dataset, split: Split, with_given: bool) -> SplitRows:
    held_out = split.held_out
    weights = np.ones(len(held_out)) if dataset.weights is None else dataset.weights[held_out]
    if split.weights is not None:
        weights = weights * split.weights
    needed = replace(dataset, encoder=None, cv=(), given=dataset.given if with_given else None)
    rows = needed.take(np.concatenate([split.train, held_out]))
    return SplitRows(rows, [len(split.train), *map(len, split.blocks)], weights, rarer_class(dataset))


def _run_here(workers: Workers, dataset: Dataset, token: str, request: Request, deadline: Deadline) -> Trial:
    started, candidate = time.monotonic(), request.candidate
    with_given = candidate.steps is not None
    key = f"{token} {request.split.key} {candidate.takes_raw_categories} {candidate.scales_target} {with_given}"
    arguments = _run_trial, candidate, request.setting, request.options, deadline.cpu_seconds, key
    try:
        with workers.borrow() as worker:
            if (trial := worker.call(*arguments, wall_seconds=deadline.wall_seconds)) is None:
                with workers.sending:
                    rows = _split_rows(dataset, request.split, with_given)
                    worker.call(_receive_rows, key, rows, wall_seconds=deadline.wall_seconds)
                    del rows
                trial = worker.call(*arguments, wall_seconds=deadline.wall_seconds)
            assert trial is not None
            return trial
    except WorkerLost as lost:
        return Trial(failure=lost.cause, fit_seconds=min(time.monotonic() - started, deadline.cpu_seconds or math.inf))
    except (MemoryError, ImportError) as error:
        return Trial(failure=describe_failure(error))


_cluster_workers = Workers()  # on a machine of a cluster they outlive each trial, and keep its matrices


def _run_on_cluster(dataset: Dataset, token: str, request: Request, cpu_seconds: float | None, seconds: float) -> Trial:
    return _run_here(_cluster_workers, dataset, token, request, Deadline(cpu_seconds, time.monotonic() + seconds))


class Evaluator:
    """Runs trials on one table. Closing it ends those under way."""

    def __init__(
        self, dataset: Dataset, *, n_jobs: int = 1, scheduler: str | None = None, workers: Workers | None = None
    ) -> None:
        self.dataset, self._token = dataset, secrets.token_hex(8)
        self._trials: dict[Any, Future[Trial]] = {}
        with ExitStack() as stack:
            self._client = stack.enter_context(connect(scheduler)) if scheduler else None
            self._scattered = self._client and self._client.scatter([dataset], broadcast=True, hash=False)[0]
            self.n_jobs = count_threads(self._client) if self._client else n_jobs
            self._threads = ThreadPoolExecutor(self.n_jobs)
            stack.callback(self._threads.shutdown, wait=False, cancel_futures=True)
            self._workers = workers or stack.enter_context(Workers())
            self._stack = stack.pop_all()

    def _run(self, request: Request, deadline: Deadline) -> Trial:
        if deadline.wall_seconds <= 0:
            return Trial(failure=TIMEOUT)
        if self._client is None:
            return _run_here(self._workers, self.dataset, self._token, request, deadline)
        arguments = self._scattered, self._token, request, deadline.cpu_seconds, deadline.wall_seconds
        return self._client.submit(_run_on_cluster, *arguments, pure=False).result()

    def submit(self, request: Request, deadline: Deadline = NO_DEADLINE) -> Future[Trial]:
        """Trials start in the order of their requests. Only one that ran out of time or was cancelled runs again."""
        known = self._trials.get(request.key)
        if known is None or known.cancelled() or (known.done() and known.result().failure == TIMEOUT):
            known = self._trials[request.key] = self._threads.submit(self._run, request, deadline)
        return known

    def evaluate(self, request: Request, deadline: Deadline = NO_DEADLINE) -> Trial:
        return self.submit(request, deadline).result()

    def call[T](self, function: Callable[..., T], *args: Any, wall_seconds: float = 600) -> Future[T]:
        """Other work for a local worker, in turn with the trials."""
        return self._threads.submit(self._workers.call, function, *args, wall_seconds=wall_seconds)

    def close(self) -> None:
        self._stack.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
