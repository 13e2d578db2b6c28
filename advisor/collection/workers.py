"""Runs tasks side by side, on this machine or on a Dask cluster. Each task gets a sandbox for its fits."""

import multiprocessing
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any, TypeVar

from joblib import Parallel, delayed, parallel_config

from advisor.errors import InputError
from advisor.trials.sandbox import Sandbox

T = TypeVar("T")

# The sandboxes of this process. They outlive tasks, because starting one costs more than a small measurement.
_started: list[Sandbox] = []
_idle: list[Sandbox] = []


def _run_with_sandbox(task: Callable[[Sandbox], T]) -> T:
    try:
        sandbox = _idle.pop()
    except IndexError:
        # Dask's workers are daemons by default, which may start no process. A sandbox ends with its parent anyway.
        multiprocessing.current_process().daemon = False
        sandbox = Sandbox()
        _started.append(sandbox)
    try:
        return task(sandbox)
    finally:
        if sandbox in _started and sandbox.usable:
            _idle.append(sandbox)


def _close_sandboxes() -> None:
    _idle.clear()
    while _started:
        _started.pop().close()


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("missing_extra", "--scheduler needs Dask: install tune-advisor's 'dask' extra.") from None
    try:
        return Client(scheduler, timeout=15)
    except (OSError, ValueError) as error:
        raise InputError("no_scheduler", f"No Dask scheduler answers at {scheduler}: {error}") from error


@contextmanager
def run_tasks(
    tasks: Iterable[Callable[[Sandbox], T]], *, workers: int, scheduler: str | None = None
) -> Iterator[Iterator[T]]:
    """Results as they finish. Tasks are drawn from `tasks` only as workers come free."""
    with ExitStack() as stack:
        if scheduler:
            stack.enter_context(_connect(scheduler))
        else:
            stack.callback(_close_sandboxes)
        # Threads suffice here: they only wait for their sandboxes' processes.
        stack.enter_context(parallel_config("dask" if scheduler else "threading", n_jobs=-1 if scheduler else workers))
        parallel = Parallel(return_as="generator_unordered", batch_size=1, pre_dispatch="n_jobs")
        yield stack.enter_context(closing(parallel(delayed(_run_with_sandbox)(task) for task in tasks)))
