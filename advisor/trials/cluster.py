"""Runs tasks side by side, on this machine or on a Dask cluster. Each task gets workers for its fits."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from typing import Any

from advisor.errors import InputError
from advisor.trials.worker import Workers

CONNECT_SECONDS = 15
MEMORY_LIMIT_BYTES = 8 * 2**30


@contextmanager
def connect(scheduler: str) -> Iterator[Any]:
    """A Dask client, once the cluster has a worker."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError("missing_extra", "A scheduler needs Dask: install tune-advisor's 'dask' extra.") from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError("no_scheduler", f"No Dask scheduler answers at {scheduler}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            message = f"The Dask scheduler at {scheduler} has no workers. Start one with `dask worker {scheduler}`."
            raise InputError("no_workers", message) from None
        yield client


def count_threads(client: Any) -> int:
    return max(1, sum(client.nthreads().values()))


def _run[T](task: Callable[[Workers], T], workers: Workers | None = None) -> T:
    with workers or Workers(MEMORY_LIMIT_BYTES) as own:
        return task(own)


@contextmanager
def run_tasks[T](
    tasks: Iterable[Callable[[Workers], T]], *, n_jobs: int, scheduler: str | None = None
) -> Iterator[Iterator[T]]:
    """Results as they finish. Tasks are drawn from `tasks` only as places come free."""
    running: dict[Future[T], Workers | None] = {}

    def stop() -> None:
        for workers in filter(None, running.values()):
            workers.close()

    def finished() -> Iterator[T]:
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            del running[future]
            yield future.result()

    def results() -> Iterator[T]:
        for task in tasks:
            workers = None if client else Workers(MEMORY_LIMIT_BYTES)
            running[executor.submit(_run, task, workers)] = workers
            while len(running) >= (count_threads(client) if client else n_jobs):
                yield from finished()
        while running:
            yield from finished()

    with ExitStack() as stack:
        client = stack.enter_context(connect(scheduler)) if scheduler else None
        # Threads suffice here: they only wait for their workers' processes.
        executor = client.get_executor(pure=False) if client else stack.enter_context(ThreadPoolExecutor(n_jobs))
        stack.callback(stop)
        yield results()
