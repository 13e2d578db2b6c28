"""What a worker process runs: it answers the calls on its standard input, and ends when that is closed."""

import os
import pickle
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from queue import SimpleQueue
from typing import Any

import cloudpickle

Call = tuple[bytes, list[bytearray]]  # a pickle, and the contents of its arrays


@contextmanager
def cpu_deadline(seconds: float | None) -> Iterator[None]:
    """End this process after so much CPU time, which a busy machine doesn't use up. Windows has no such clock."""
    if sys.platform == "win32" or seconds is None:
        yield
        return
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


@contextmanager
def _memory_limit(size: int | None) -> Iterator[None]:
    if sys.platform != "linux" or size is None:
        yield
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (size if soft == resource.RLIM_INFINITY else min(size, soft), hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))


def _listen(calls: SimpleQueue[Call], stream: Any) -> None:
    """On a thread of its own, so that a busy worker still leaves with a parent that was killed."""
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            calls.put(pickle.load(stream))
    os._exit(0)


def _answer(call: Call) -> bytes:
    try:
        function, args, memory_bytes = pickle.loads(call[0], buffers=call[1])
        with _memory_limit(memory_bytes):
            return cloudpickle.dumps((function(*args), None))
    except Exception as error:
        try:
            return cloudpickle.dumps((None, pickle.loads(cloudpickle.dumps(error))))
        except Exception:  # not every library's errors survive pickling
            return cloudpickle.dumps((None, RuntimeError(f"{type(error).__name__}: {error}")))


def serve(preload: list[str]) -> None:
    warnings.simplefilter("ignore")
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for stream in (0, 1):  # whatever a library prints or reads must not get among the calls
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    calls: SimpleQueue[Call] = SimpleQueue()
    threading.Thread(target=_listen, args=(calls, requests), daemon=True).start()
    for module in preload:
        with suppress(Exception):  # the call that needs it will say why it can't be loaded
            import_module(module)
    with suppress(BrokenPipeError):
        while True:
            pickle.dump(_answer(calls.get()), replies)
            replies.flush()
    os._exit(0)
