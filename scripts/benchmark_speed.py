"""Times advice through Python, the command line and HTTP, as ratios to what a user would do instead.

Usage: python scripts/benchmark_speed.py [TABLE]...    Run it with nothing else on the machine.
"""

import socket
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from threadpoolctl import threadpool_limits

from advisor import advise
from advisor.advice.advise import advise_dataset
from advisor.advice.options import AdviceOptions
from advisor.algorithms import ALGORITHMS, Algorithm, Shape
from advisor.features.sampling import Sampler
from advisor.tables import Dataset, TableOptions, load_dataset
from advisor.trials.fitting import run_fit
from advisor.trials.splits import FOLDS

TABLES = {  # rows, columns, classes
    "500x10": (500, 10, 2),
    "5000x50": (5_000, 50, 2),
    "10000x30": (10_000, 30, 2),
    "100000x30": (100_000, 30, 2),
    "1000000x30": (1_000_000, 30, 2),
    "200x5000": (200, 5_000, 2),
    "30-classes": (3_000, 30, 30),
}
TIMED_TRIALS = (1, 2, 3)
MAX_TIMED_FIT_SECONDS = 0.7
CORES = 2
ADVISOR = [sys.executable, "-m", "advisor.cli"]


def write_table(name: str, folder: Path) -> Path:
    rows, columns, classes = TABLES[name]
    values, labels = make_classification(rows, columns, n_informative=8, n_classes=classes, flip_y=0.05, random_state=1)
    pd.DataFrame(values.round(4)).add_prefix("x").assign(y=labels).to_csv(folder / f"{name}.csv", index=False)
    return folder / f"{name}.csv"


def seconds(work: Callable[[], object], repeats: int = 2) -> float:
    timings = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        timings.append(time.perf_counter() - started)
    return min(timings)


def command_seconds(*command: str | Path, repeats: int = 3) -> float:
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True), repeats)


def search_seconds(algorithm: Algorithm, dataset: Dataset) -> float:
    """One core. Three trials are timed on one fold, on fewer rows if need be, and scaled up by the cost model."""
    shape = Shape.of(dataset)
    sampler = Sampler(dataset, shape)
    rows = sampler.max_train_rows
    while algorithm.cost.fit_seconds(sampler.shape.with_rows(rows)) > MAX_TIMED_FIT_SECONDS and rows > 1000:
        rows //= 2
    sample = sampler.sample(0, rows)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        fits = [run_fit(algorithm, algorithm.trial_params(sample.shape)[trial], sample.split) for trial in TIMED_TRIALS]
    scale = algorithm.cost.fit_seconds(shape) / algorithm.cost.fit_seconds(sample.shape)
    return float(np.mean([fit.fit_seconds for fit in fits])) * scale * FOLDS * algorithm.search_trials


@contextmanager
def service() -> Iterator[Callable[..., None]]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=300, trust_env=False)

    def post(path: Path, **options: str) -> None:
        with path.open("rb") as body:
            client.post("/v1/advice", content=body, params=options).raise_for_status()

    with client, subprocess.Popen([*ADVISOR, "serve", f"--port={port}"], stderr=subprocess.DEVNULL) as server:
        try:
            for _ in range(300):
                time.sleep(0.1)
                with suppress(httpx.TransportError):
                    client.get("/healthz")
                    break
            yield post
        finally:
            server.terminate()


def time_table(path: Path, post: Callable[..., None]) -> None:
    dataset = load_dataset(path, TableOptions())
    python, http = seconds(lambda: advise(path)), seconds(lambda: post(path))
    one, two = (seconds(lambda n=n: advise_dataset(dataset, AdviceOptions(), threads=n), 1) for n in (1, CORES))  # type: ignore[misc]
    rows = [row for row in advise(path, effort="quick").advice if row.status == "ok"]
    searches = {row.algorithm: search_seconds(ALGORITHMS[row.algorithm], dataset) / CORES for row in rows}
    cold = command_seconds(*ADVISOR, "advise", path, repeats=1)
    print(
        f"| {path.stem} | {python:.1f} s | {cold:.1f} s | {http / python:.2f}x | {one / two:.2f}x "
        f"| {sum(searches.values()) / python:,.0f}x |",
        flush=True,
    )
    if path.stem == "100000x30":
        alone = seconds(lambda: post(path, algorithm="lightgbm"))
        print(f"LightGBM alone over HTTP: {searches['lightgbm'] / alone:.0f}x faster than its search", file=sys.stderr)
    if path.stem == "1000000x30":
        ratio = seconds(lambda: load_dataset(path, TableOptions())) / seconds(lambda: pd.read_csv(path))
        print(f"Reading {path.stat().st_size / 1e6:.0f} MB: {ratio:.2f}x pandas.read_csv's time", file=sys.stderr)
    if path.stem == "5000x50":
        from pymfe.mfe import MFE

        with warnings.catch_warnings(action="ignore"):
            theirs = seconds(lambda: MFE().fit(dataset.values, dataset.labels).extract(), 1)
        print(
            f"Quick effort: {theirs / seconds(lambda: advise(path, effort='quick')):.0f}x pymfe's speed",
            file=sys.stderr,
        )
    if path.stem == "500x10":
        imports = command_seconds(sys.executable, "-c", "import sklearn, pandas")
        quick, helping = (
            command_seconds(*ADVISOR, "advise", path, "--effort=quick"),
            command_seconds(*ADVISOR, "--help"),
        )
        print(
            f"Against the imports: cold quick {quick / imports:.2f}x, --help {helping / imports:.2f}x", file=sys.stderr
        )


def main(names: list[str]) -> None:
    print("| table | Python, warm | command line, cold | HTTP / Python | two cores / one | search / advice |")
    with tempfile.TemporaryDirectory() as folder, service() as post:
        for name in names:
            time_table(write_table(name, Path(folder)), post)


if __name__ == "__main__":
    main(sys.argv[1:] or list(TABLES))
