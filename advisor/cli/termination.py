"""SIGTERM and SIGHUP end a command as an exception does, so that its temporary copies of a table are removed."""

import _thread
import atexit
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

UNWINDING_SECONDS = 10
NUDGE_SECONDS = 0.1


class _Unwinder:
    """The handler of SIGTERM."""

    started = False

    def __call__(self, number: int, _: object) -> None:
        if not self.started:  # a shell or `timeout` may send it twice, and that must not cut the clean-up short
            self.started = True
            raise SystemExit(128 + number)

    def watch(self, wakeups: int, numbers: list[signal.Signals], main_thread: int) -> None:
        """A signal that comes between two reads of a pipe goes unhandled while the second waits, so it is repeated."""
        while arrival := os.read(wakeups, 1):
            if arrival[0] in numbers and isinstance(signal.getsignal(signal.SIGTERM), _Unwinder):
                for _ in range(round(UNWINDING_SECONDS / NUDGE_SECONDS)):
                    time.sleep(NUDGE_SECONDS)
                    if not self.started:
                        signal.pthread_kill(main_thread, signal.SIGTERM)
                os._exit(128 + signal.SIGTERM)
        os.close(wakeups)


def _die_of_sigterm() -> None:
    """A supervisor takes that for a clean stop, and an exit status of 143 for a failure."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.raise_signal(signal.SIGTERM)


@contextmanager
def unwinding_on_termination() -> Iterator[None]:
    if sys.platform == "win32" or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    unwinder = _Unwinder()
    handlers: dict[signal.Signals, Callable[..., Any]] = {signal.SIGTERM: unwinder}
    if signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:  # nohup's choice stands
        handlers[signal.SIGHUP] = lambda *_: signal.raise_signal(signal.SIGTERM)  # which a server handles itself
    wakeups, waker = os.pipe()
    os.set_blocking(waker, False)
    earlier_waker = signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
    os.register_at_fork(after_in_child=lambda: signal.set_wakeup_fd(-1))  # a worker's signals are not ours
    # Not through `threading`: it waits with no lock held, so it must not count against forking a worker.
    _thread.start_new_thread(unwinder.watch, (wakeups, list(handlers), _thread.get_ident()))
    atexit.register(_die_of_sigterm)  # now, so that it runs after the exit handlers of libraries imported later
    try:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        yield
    finally:
        if not unwinder.started:
            for number in handlers:
                signal.signal(number, signal.SIG_DFL)
            atexit.unregister(_die_of_sigterm)
            signal.set_wakeup_fd(earlier_waker)
            os.close(waker)
