"""Warm worker processes behind a bounded queue."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from advisor.errors import AdvisorError
from advisor.service import tasks
from advisor.service.problems import log
from advisor.service.scratch import scratch_folder
from advisor.service.settings import Settings
from advisor.trials.worker import Worker, WorkerClosed, WorkerLost

NICENESS = 5
START_SECONDS = 300
ABANDONED_SECONDS = 2  # work that nobody waits for may go on this long, which is cheaper than a new worker


def call_guarded[T](worker: Worker, seconds: float, function: Callable[..., T], scratch: Path | None, *args: Any) -> T:
    """Whatever goes wrong in the worker comes out as an AdvisorError."""
    try:
        return worker.call(tasks.guarded, function, scratch, *args, wall_seconds=seconds)
    except tasks.TaskCrashed as crash:
        error, trace = crash.args
        log.error("Unexpected error in a worker\n%s", trace)
        raise error from None
    except (WorkerLost, WorkerClosed) as lost:
        log.warning("Lost a worker: %s", str(lost) or "its work was given up")
        if isinstance(lost, WorkerLost) and lost.cause == "timeout":
            message = f"The work took over this service's {seconds:g} s. Ask for fewer algorithms, or quick effort."
            raise AdvisorError("deadline_exceeded", message) from None
        message = "The worker stopped before it could answer, perhaps for lack of memory. Try again."
        raise AdvisorError("worker_lost", message) from None


class RequestWorkers:
    def __init__(self, settings: Settings, home: Path | None) -> None:
        self.admitted = 0
        self.replaced = 0
        self._settings, self._home = settings, home
        self._idle: asyncio.Queue[Worker] = asyncio.Queue()
        self._all: set[Worker] = set()
        self._starting: set[asyncio.Task[None]] = set()
        self._threads = ThreadPoolExecutor(2 * settings.workers)  # for each worker, one to wait on it and one to end it

    @property
    def idle(self) -> int:
        return self._idle.qsize()

    @property
    def fair_jobs(self) -> int:
        """A request may use the cores of the workers that have nothing to do."""
        return max(1, self._settings.workers // max(1, self.admitted))

    async def start(self) -> None:
        await asyncio.gather(*(self._add_worker() for _ in range(self._settings.workers)))

    async def close(self) -> None:
        for task in self._starting:
            task.cancel()
        await asyncio.gather(*(self._in_thread(worker.close) for worker in self._all))
        self._threads.shutdown(wait=False)

    @contextmanager
    def admit(self) -> Iterator[Path]:
        """A place in the queue, and a folder that lasts as long. Taken before the upload, so it bounds the disk too."""
        if self.admitted >= self._settings.workers + self._settings.queue_size:
            raise AdvisorError("queue_full", "The service is busy. Try again in a few seconds.")
        self.admitted += 1
        try:
            with scratch_folder() as folder:
                yield folder
        finally:
            self.admitted -= 1

    async def run[T](
        self, folder: Path, function: Callable[..., T], *args: Any, on_start: Callable[[], None] = lambda: None
    ) -> T:
        while not (worker := await self._idle.get()).is_alive:
            await self._replace(worker)
        on_start()
        call = self._in_thread(call_guarded, worker, self._settings.deadline_seconds, function, folder, *args)
        try:
            return await asyncio.shield(call)
        finally:
            if not call.done():  # waiting for a finished call would let a cancellation in, and lose the worker
                await asyncio.wait([call], timeout=ABANDONED_SECONDS)
            if call.done() and getattr(call.exception(), "code", "") not in ("worker_lost", "deadline_exceeded"):
                self._idle.put_nowait(worker)
            else:
                call.cancel()
                await self._replace(worker)

    def _in_thread[T](self, function: Callable[..., T], *args: Any) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(self._threads, partial(function, *args))

    async def _add_worker(self) -> None:
        worker = Worker(memory_bytes=self._settings.worker_memory_mb * 2**20)
        self._all.add(worker)
        with suppress(AdvisorError):  # logged already; the next request finds out whether the worker is usable
            await self._in_thread(call_guarded, worker, START_SECONDS, tasks.settle_in, None, NICENESS)
            await self._in_thread(call_guarded, worker, START_SECONDS, tasks.warm, None, self._home)
        self._idle.put_nowait(worker)

    async def _replace(self, worker: Worker) -> None:
        """Returns once the old process is gone, so that nothing writes to the request's folder any more."""
        self.replaced += 1
        self._all.remove(worker)
        task = asyncio.create_task(self._add_worker())
        self._starting.add(task)
        task.add_done_callback(self._starting.discard)
        await asyncio.shield(self._in_thread(worker.close))
