"""The one function that describes a table, for training and for answering alike."""

import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache

import sklearn
from threadpoolctl import ThreadpoolController

from advisor.algorithms import Algorithm, Shape
from advisor.features.description import Description, Effort, Portfolio, TableDescription
from advisor.features.landmarkers import landmarker_samples, run_landmarkers
from advisor.features.meta_features import meta_features
from advisor.features.probes import RunningProbe, unavailable
from advisor.features.sampling import Sampler
from advisor.tables import Dataset
from advisor.trials.machine import speed_index

OnProgress = Callable[[str, float, float], None]  # the stage, work done, work in all

# Warning filters and BLAS's thread limit belong to the whole process, so callers take turns with them.
_turn = threading.Lock()
_thread_pools = lru_cache(maxsize=1)(ThreadpoolController)


@contextmanager
def _quiet_and_single_threaded() -> Iterator[None]:
    with _turn, warnings.catch_warnings(action="ignore"), _thread_pools().limit(limits=1):
        yield


def _set_up_thread() -> None:
    """Both settings are each thread's own. The checks that are skipped take a fifth of a small fit."""
    _thread_pools().limit(limits=1, user_api="openmp")
    sklearn.set_config(assume_finite=True, skip_parameter_validation=True)


def _describe_table(dataset: Dataset, shape: Shape, sampler: Sampler, speed: float) -> TableDescription:
    started, samples = time.thread_time(), landmarker_samples(sampler)
    return TableDescription(
        shape=shape,
        meta_features=meta_features(dataset, samples[0].split),
        landmarkers=run_landmarkers(samples),
        speed_index=speed,
        total_seconds=time.thread_time() - started,
    )


def describe(
    dataset: Dataset,
    algorithms: list[Algorithm],
    portfolio: Portfolio,
    *,
    effort: Effort = "standard",
    threads: int = 1,
    on_progress: OnProgress | None = None,
) -> Description:
    """At quick effort nothing is probed, and `probes` holds only the algorithms that are ruled out."""
    shape = Shape.of(dataset)
    pool = ThreadPoolExecutor(threads, initializer=_set_up_thread)
    with _quiet_and_single_threaded():
        probes = {a.name: verdict for a in algorithms if (verdict := unavailable(a, shape, effort))}
        to_probe = [a for a in algorithms if a.name not in probes and effort == "standard"]
        to_probe.sort(key=lambda algorithm: -algorithm.probe_seconds)  # so that the last fits are short
        try:
            speed, sampler = speed_index(), Sampler(dataset, shape)
            table = pool.submit(_describe_table, dataset, shape, sampler, speed)
            running = {a.name: RunningProbe(a, portfolio[a.name], sampler, pool) for a in to_probe}
            for done, (name, probe) in enumerate(running.items(), start=1):
                probes[name] = probe.result(speed)
                if on_progress:
                    on_progress("Probing", done, len(running))
            return Description(table.result(), probes)
        finally:
            pool.shutdown(cancel_futures=True)
