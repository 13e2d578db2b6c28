"""Worker processes, so that a call that hangs, crashes or eats the memory costs nothing else.

They are plain subprocesses. multiprocessing's can't be started from a pool's worker, fix the caller's start method,
and either run the caller's script again or inherit its locks.
"""

import atexit
import json
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, Self

import cloudpickle
import joblib

MAX_KEPT_WARM = 4
TIMEOUT = "timeout"


_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# Ctrl-C reaches the whole process group, and it is the parent's to act on.
_START = (
    "import json, signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); sys.path[:] = json.loads(sys.argv[1]); "
    "from advisor.trials.worker_process import serve; serve(sys.argv[2:])"
)


class WorkerLost(Exception):
    """The worker died, and whatever it held in memory is gone. The next call starts another."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause


class WorkerClosed(Exception):
    """The call was given up, since its worker's owner has finished or was interrupted."""


class Worker:
    """One process with single-threaded libraries. Calls run one at a time, and may leave state for the next."""

    def __init__(self, preload: Sequence[str] = (), memory_bytes: int | None = None) -> None:
        self.memory_bytes = memory_bytes  # for each call, on Linux
        self._preload = preload
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False
        self._changing, self._calling = threading.RLock(), threading.Lock()

    @property
    def is_alive(self) -> bool:
        process = self._process
        return process is not None and process.poll() is None

    def start(self) -> subprocess.Popen[bytes]:
        """Returns at once. The process loads its libraries meanwhile."""
        with self._changing:
            if self._closed:
                raise WorkerClosed
            if self._process is None or not self.is_alive:
                self._discard()
                command = [sys.executable, "-P", "-c", _START, json.dumps(list(map(str, sys.path))), *self._preload]
                self._process = subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | _ONE_THREAD
                )
            return self._process

    def call[T](self, function: Callable[..., T], *args: Any, wall_seconds: float) -> T:
        """`function(*args)` in the process, which raises what it raises, or WorkerLost."""
        arrays: list[pickle.PickleBuffer] = []  # apart, so that neither side copies them
        message = cloudpickle.dumps((function, args, self.memory_bytes), buffer_callback=arrays.append)
        with self._calling:
            process = self.start()
            assert process.stdin and process.stdout
            late = threading.Event()

            def give_up() -> None:
                late.set()
                process.kill()

            timer = threading.Timer(min(wall_seconds, threading.TIMEOUT_MAX / 2), give_up)
            timer.daemon = True
            try:
                timer.start()
                pickle.dump((message, arrays), process.stdin)
                process.stdin.flush()
                reply = pickle.load(process.stdout)
            except OSError, EOFError, pickle.UnpicklingError:
                code = process.wait()
                self._discard()
                if self._closed:
                    raise WorkerClosed from None
                timed_out = late.is_set() or (sys.platform != "win32" and code == -signal.SIGPROF)
                raise WorkerLost(TIMEOUT if timed_out else f"crash: exit code {code}") from None
            except BaseException:  # interrupted, so its reply would be taken for the next call's
                self._discard()
                raise
            finally:
                timer.cancel()
        result, error = pickle.loads(reply)
        if error:
            raise error
        return result

    def _discard(self) -> None:
        with self._changing:
            process, self._process = self._process, None
        if process:
            process.kill()
            with suppress(OSError), process:  # closes its pipes and waits for it
                pass

    def close(self) -> None:
        """For good. A call under way in another thread raises WorkerClosed."""
        with self._changing:
            self._closed = True
            if self._process:
                self._process.kill()
        with self._calling:
            self._discard()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


# Starting a worker costs more than a small table's advice. By process id, since a fork must not use its parent's.
_warm: defaultdict[int, list[Worker]] = defaultdict(list)
_FITTING = ("advisor.trials.fitting",)


def default_jobs() -> int:
    return min(MAX_KEPT_WARM, joblib.cpu_count())


def start_workers() -> None:
    """Let them load their libraries while the caller reads its table."""
    warm = _warm[os.getpid()]
    while len(warm) < default_jobs():
        worker = Worker(_FITTING)
        worker.start()
        warm.insert(0, worker)


@atexit.register
def close_warm_workers() -> None:
    for worker in _warm.pop(os.getpid(), []):
        worker.close()


def _forget_tables() -> None:
    from advisor.trials.fitting import forget_matrices

    forget_matrices()


class Workers:
    """The workers that one piece of work has the use of: one for each of its calls that run at once."""

    def __init__(self, memory_bytes: int | None = None) -> None:
        self._memory_bytes = memory_bytes
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self._closed = False
        self._lock = threading.Lock()
        self.sending = threading.Lock()  # for large arguments, so that their copies here don't add up

    def _take(self) -> Worker:
        for source in (self._idle, _warm[os.getpid()]):
            with suppress(IndexError):
                return source.pop()
        return Worker(_FITTING)

    @contextmanager
    def borrow(self) -> Iterator[Worker]:
        """One worker, for calls that build on each other."""
        with self._lock:
            if self._closed:
                raise WorkerClosed
            self._busy.add(worker := self._take())
        worker.memory_bytes = self._memory_bytes
        try:
            yield worker
        finally:
            with self._lock:
                self._busy.discard(worker)
                self._idle.append(worker)

    def call[T](self, function: Callable[..., T], *args: Any, wall_seconds: float) -> T:
        with self.borrow() as worker:
            return worker.call(function, *args, wall_seconds=wall_seconds)

    def close(self) -> None:
        """Ends the calls under way. Idle workers forget their tables and stay warm for the next piece of work."""
        with self._lock:
            if self._closed:
                return
            self._closed, busy, idle = True, list(self._busy), list(self._idle)
        warm = _warm[os.getpid()]
        for worker in (*busy, *idle):
            if worker in idle and worker.is_alive and len(warm) < MAX_KEPT_WARM:
                with suppress(WorkerLost):
                    worker.call(_forget_tables, wall_seconds=60)
                    warm.append(worker)
            else:
                worker.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
