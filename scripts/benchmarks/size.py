"""Wall time and peak memory of `advisor advise` on the largest tables, on a tenth of each, and past the limits.

Usage: python scripts/benchmarks/size.py    Linux only. It writes about 800 MB of temporary files.
"""

import gzip
import os
import subprocess
import sys
import tempfile
import time
from multiprocessing import Process
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

SHAPES = ((200_000, 50, 0.01), (2_000_000, 50, 0.01), (100, 2_000, 0.5), (100, 20_000, 0.5), (40, 60_000, 0.5))


def write_table(path: Path, rows: int, columns: int, positives: float) -> None:
    rng = np.random.default_rng(0)
    values = rng.normal(size=(columns, rows)).round(4)
    signal = values[0] + values[1] * values[2] + rng.normal(size=rows)
    table = {f"x{index}": column for index, column in enumerate(values)}
    csv.write_csv(pa.table(table | {"y": signal > np.quantile(signal, 1 - positives)}), path)


def write_bomb(path: Path) -> None:
    path.write_bytes(gzip.compress(b"a,b,y\n") + gzip.compress(b"1.2345678,2.3456789,0\n" * 1_000_000) * 150)


def run(name: str, path: Path) -> None:
    started = time.perf_counter()
    command = [sys.executable, "-m", "advisor.cli", "advise", str(path), "--target", "y", "--json"]
    with tempfile.TemporaryFile() as output:
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL).pid, 0)
        output.seek(0)
        advised = output.read().count(b'"status": "ok"')
    outcome = "refused" if os.waitstatus_to_exitcode(status) == 2 else f"{advised} algorithms advised"
    print(
        f"| {name} | {outcome} | {time.perf_counter() - started:.1f} s | {usage.ru_maxrss / 1e6:.2f} GB |", flush=True
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for shape in SHAPES:
            writer = Process(target=write_table, args=(path, *shape))  # apart, or its peak memory would be inherited
            writer.start()
            writer.join()
            run(f"{shape[0]:,} x {shape[1]:,}", path)
        write_bomb(path)
        run("3.3 GB in a gzip file", path)


if __name__ == "__main__":
    main()
