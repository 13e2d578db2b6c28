"""The tuner's peak memory, and its speed on two Dask workers against one, on a table of your choice.

Linux only. Run it on two cores with nothing else running.
"""

import argparse
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import psutil
from distributed import LocalCluster

from advisor import tune
from advisor.tables import TableOptions, load_dataset

FEW_ROWS = 1000


def peak_bytes(table: Path, jobs: int) -> int:
    """Of the command and its workers together. Pages that they share count once."""
    command = [sys.executable, "-m", "advisor.cli", "tune", str(table), "--algorithm=lightgbm", "--trials=2", "--json"]
    peak = 0
    with psutil.Popen([*command, f"--jobs={jobs}"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(own.memory_full_info().pss for own in (process, *process.children())))
            time.sleep(0.1)
    assert process.returncode == 0
    return peak


def report_memory(table: Path) -> None:
    size = load_dataset(table, TableOptions()).values.nbytes
    with TemporaryDirectory() as folder:
        small = Path(folder, "small.parquet")
        pd.read_parquet(table).sample(FEW_ROWS, random_state=0).to_parquet(small)
        for jobs in (1, 2):
            extra = peak_bytes(table, jobs) - peak_bytes(small, jobs)
            print(f"--jobs {jobs}: {extra / size:.1f} times the table's {size / 1e6:.0f} MB, above a run on few rows")


def cluster_seconds(table: Path, workers: int, trials: int) -> float:
    with LocalCluster(n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        asked = {"algorithms": "lightgbm", "scheduler": cluster.scheduler_address, "budget": "1h"}
        tune(pd.read_parquet(table).sample(FEW_ROWS, random_state=0), trials=4, **asked)
        return tune(table, trials=trials, **asked).seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("memory", "cluster"))
    parser.add_argument("table", type=Path, help="Parquet, with the target last")
    parser.add_argument("--trials", type=int, default=50, help="on the cluster")
    given = parser.parse_args()
    if given.what == "memory":
        report_memory(given.table)
    else:
        one, two = (cluster_seconds(given.table, workers, given.trials) for workers in (1, 2))
        print(f"One worker {one:.1f} s, two workers {two:.1f} s: {one / two:.2f} times as fast.")


if __name__ == "__main__":
    main()
