"""Collection throughput on a Dask cluster on loopback: two workers against one.

Usage: python scripts/benchmarks/cluster.py FOLDER [ALGORITHM]
"""

import sys
import tempfile
import time
from pathlib import Path

from distributed import LocalCluster

from advisor.collection.runner import Collection, CollectOptions
from advisor.collection.sources import folder_sources
from advisor.knowledge.base import KnowledgeBase


def measuring_seconds(folder: Path, algorithm: str, workers: int) -> float:
    cluster = LocalCluster(n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, tempfile.TemporaryDirectory() as home:
        options = CollectOptions(algorithms=(algorithm,), scheduler=cluster.scheduler_address, only="measure")
        collection = Collection(KnowledgeBase(None, Path(home)), options)
        collection.survey(folder_sources(folder))
        started = time.perf_counter()
        collection.run()
        assert collection.measured["ok"] == len(collection.jobs)
        return time.perf_counter() - started


if __name__ == "__main__":
    one, two = (measuring_seconds(Path(sys.argv[1]), (sys.argv[2:] or ["decision_tree"])[0], count) for count in (1, 2))
    print(f"One worker {one:.1f} s, two workers {two:.1f} s: {one / two:.2f} times the throughput.")
