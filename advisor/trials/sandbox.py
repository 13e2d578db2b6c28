"""A worker process for fits, so that one that hangs, crashes or eats the memory costs nothing else."""

import multiprocessing
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, TypeVar

from pebble import ProcessExpired, ProcessPool
from threadpoolctl import threadpool_limits

MEMORY_LIMIT_BYTES = 8 * 2**30

T = TypeVar("T")


class WorkerLost(Exception):
    """The worker died and was replaced; whatever it held in memory is gone."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause


def _set_up_worker(memory_bytes: int | None) -> None:
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # a Python handler would wait for compiled code to return
    if sys.platform == "linux" and memory_bytes:
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))


def _call_on_one_thread(function: Callable[..., T], args: tuple[Any, ...]) -> T:
    global _limited_at
    if _limited_at != len(sys.modules):  # a newly imported library may bring a thread pool of its own
        threadpool_limits(1)
        _limited_at = len(sys.modules)
    return function(*args)


_limited_at = 0


@contextmanager
def cpu_deadline(seconds: float) -> Iterator[None]:
    """Inside a Sandbox: end the worker after this much CPU time, which a busy machine doesn't use up."""
    if sys.platform == "win32":  # only the wall-clock limit of Sandbox.call applies
        yield
        return
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


class Sandbox:
    """One long-lived, single-threaded worker process. Calls run in order and may leave state for the next."""

    def __init__(self, memory_bytes: int | None = MEMORY_LIMIT_BYTES, context: Any = None) -> None:
        context = context or multiprocessing.get_context("spawn")
        self._pool = ProcessPool(1, initializer=_set_up_worker, initargs=[memory_bytes], context=context)
        self._last_call: Future[Any] = Future()

    def call(self, function: Callable[..., T], *args: Any, wall_seconds: float) -> T:
        try:
            self._last_call = self._pool.schedule(_call_on_one_thread, [function, args], timeout=wall_seconds)
            return self._last_call.result()
        except TimeoutError:
            raise WorkerLost("timeout") from None
        except ProcessExpired as error:
            out_of_time = sys.platform != "win32" and error.exitcode == -signal.SIGPROF
            raise WorkerLost("timeout" if out_of_time else f"crash: exit code {error.exitcode}") from None

    @property
    def usable(self) -> bool:
        """False for good once the worker has died between calls: pebble gives up the pool then."""
        return self._pool.active

    def close(self) -> None:
        self._last_call.cancel()  # wakes a thread that still waits in `call`
        self._pool.stop()
        self._pool.join()

    def __enter__(self) -> "Sandbox":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
