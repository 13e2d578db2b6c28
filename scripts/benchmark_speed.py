"""Times every feature through Python, the command line and HTTP, and against what a user would do instead.

Usage: python scripts/benchmark_speed.py [TABLE]...    Run it with nothing else on the machine.
"""

import os
import socket
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx
import pandas as pd
from search_cost import search_seconds
from sklearn.datasets import make_classification

from advisor import advise, tune
from advisor.advice.advise import advise_dataset
from advisor.advice.options import AdviceOptions
from advisor.algorithms import ALGORITHMS
from advisor.features.describe import describe
from advisor.knowledge.locations import read_portfolio
from advisor.reports.sheet import Sheet
from advisor.tables import TableOptions, load_dataset, preview_table

TABLES = {  # rows, columns, classes
    "500x10": (500, 10, 2),
    "200x5000": (200, 5_000, 2),
    "30-classes": (3_000, 30, 30),
    "5000x50": (5_000, 50, 2),
    "10000x30": (10_000, 30, 2),
    "100000x30": (100_000, 30, 2),
    "1000000x30": (1_000_000, 30, 2),
}
TABLE_OF_100_MB = (450_000, 30, 2)
CORES = 2
TOKEN = "benchmark"
ADVISOR = [sys.executable, "-m", "advisor.cli"]


def write_table(path: Path, rows: int, columns: int, classes: int) -> Path:
    values, labels = make_classification(rows, columns, n_informative=8, n_classes=classes, flip_y=0.05, random_state=1)
    pd.DataFrame(values.round(4)).add_prefix("x").assign(y=labels).to_csv(path, index=False)
    return path


def seconds(work: Callable[[], object], repeats: int = 2) -> float:
    timings = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        timings.append(time.perf_counter() - started)
    return min(timings)


def command_seconds(*command: str | Path, repeats: int = 1) -> float:
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True), repeats)


@contextmanager
def service(home: Path) -> Iterator[httpx.Client]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    headers, env = {"Authorization": f"Bearer {TOKEN}"}, {"ADVISOR_TOKEN": TOKEN, "ADVISOR_HOME": str(home)}
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=300, trust_env=False)
    command = [*ADVISOR, "serve", f"--port={port}"]
    with client, subprocess.Popen(command, stderr=subprocess.DEVNULL, env=os.environ | env) as server:
        try:
            for _ in range(300):
                time.sleep(0.1)
                with suppress(httpx.TransportError):
                    client.get("/healthz")
                    break
            yield client
        finally:
            server.terminate()


@dataclass
class Benchmark:
    """Each `time_` method adds rows to the tables that `sheets` gives."""

    client: httpx.Client
    advice: list[list[str]] = field(default_factory=list)
    profile: list[list[str]] = field(default_factory=list)
    features: list[list[str]] = field(default_factory=list)
    ratios: list[list[str]] = field(default_factory=list)

    def post(self, route: str, path: Path, **options: str) -> Any:
        with path.open("rb") as body:
            return self.client.post(f"/v1/{route}", content=body, params=options).raise_for_status().json()

    def add_feature(self, name: str, path: Path, *timings: float | None) -> None:
        self.features.append([name, path.stem, *("-" if own is None else f"{own:.2f} s" for own in timings)])

    def time_advice(self, path: Path) -> None:
        python, http = seconds(lambda: advise(path)), seconds(lambda: self.post("advice", path))
        cold, dataset = command_seconds(*ADVISOR, "advise", path), load_dataset(path, TableOptions())
        two = seconds(lambda: advise_dataset(dataset, AdviceOptions(), threads=CORES), 1)
        started = time.perf_counter()
        description = describe(dataset, list(ALGORITHMS.values()), read_portfolio(), threads=1)
        advise_dataset(dataset, AdviceOptions(), description=description)
        one = time.perf_counter() - started

        probes = {name: probe.total_seconds for name, probe in description.probes.items() if probe.status == "ok"}
        searches = {name: search_seconds(ALGORITHMS[name], dataset, CORES) for name in probes}
        ratios = f"{http / python:.2f}x", f"{one / two:.2f}x", f"{sum(searches.values()) / python:,.0f}x"
        self.advice.append([path.stem, f"{python:.1f} s", f"{cold:.1f} s", *ratios])
        parts = [*(probes.get(name, 0) for name in ALGORITHMS), one - sum(probes.values())]
        self.profile.append([path.stem, *(f"{part / one:.0%}" for part in parts)])
        if path.stem == "100000x30":
            alone = seconds(lambda: self.post("advice", path, algorithm="lightgbm"), 3)
            self.ratios.append(["LightGBM's search / its advice over HTTP", f"{searches['lightgbm'] / alone:.0f}x"])

    def time_quick_advice(self, path: Path) -> None:
        python = seconds(lambda: advise(path, effort="quick"), 3)
        cold = command_seconds(*ADVISOR, "advise", path, "--effort=quick")
        http = seconds(lambda: self.post("advice", path, effort="quick"), 3)
        self.add_feature("quick advice", path, python, cold, http)
        if path.stem == "5000x50":
            from pymfe.mfe import MFE

            dataset = load_dataset(path, TableOptions())
            with warnings.catch_warnings(action="ignore"):
                theirs = seconds(lambda: MFE().fit(dataset.values, dataset.labels).extract(), 1)
            self.ratios.append(["pymfe's default extraction / quick advice", f"{theirs / python:.0f}x"])

    def time_other_features(self, path: Path) -> None:
        python, http = seconds(lambda: preview_table(path, TableOptions())), seconds(lambda: self.post("preview", path))
        self.add_feature("preview", path, python, None, http)
        python = seconds(lambda: tune(path, algorithms="lightgbm", trials=5), 1)
        cold = command_seconds(*ADVISOR, "tune", path, "--algorithm=lightgbm", "--trials=5")
        self.add_feature("tune LightGBM, 5 trials", path, python, cold, None)
        cold = command_seconds(*ADVISOR, "learn", path, "--dry-run")
        self.add_feature("learn, dry run", path, None, cold, seconds(lambda: self.post("datasets", path, dry_run="1")))

    def time_start(self, path: Path) -> None:
        imports = command_seconds(sys.executable, "-c", "import sklearn, pandas", repeats=5)
        commands = {"cold quick advice": ["advise", str(path), "--effort=quick"], "help": ["--help"]}
        for name, arguments in commands.items():
            ratio = command_seconds(*ADVISOR, *arguments, repeats=5) / imports
            self.ratios.append([f"{name} / importing scikit-learn and pandas", f"{ratio:.2f}x"])

    def time_reading(self, path: Path) -> None:
        ratio = seconds(lambda: load_dataset(path, TableOptions()), 5) / seconds(lambda: pd.read_csv(path), 5)
        self.ratios.append([f"reading {path.stat().st_size / 1e6:.0f} MB / pandas.read_csv", f"{ratio:.2f}x"])

    def time_learning(self, path: Path) -> None:
        def over_http() -> None:
            job = self.post("datasets", path, algorithm="naive_bayes")
            while (status := self.client.get(f"/v1/jobs/{job['id']}").json()["status"]) in ("queued", "running"):
                time.sleep(0.2)
            assert status == "done"

        cold = command_seconds(*ADVISOR, "learn", path, "--algorithm=naive_bayes")
        self.add_feature("learn naive Bayes and retrain", path, None, cold, seconds(over_http, 1))

    def sheets(self) -> list[Sheet]:
        interfaces = ["Python, warm", "command line, cold"]
        return [
            Sheet("Advice", ["table", *interfaces, "HTTP / Python", "one core / two", "search / advice"], self.advice),
            Sheet("Where the time goes", ["table", *ALGORITHMS, "the rest"], self.profile),
            Sheet("Other features", ["feature", "table", *interfaces, "HTTP"], sorted(self.features)),
            Sheet("Other ratios", ["", "measured"], self.ratios),
        ]


def run(benchmark: Benchmark, folder: Path, names: list[str]) -> None:
    paths = {name: write_table(folder / f"{name}.csv", *TABLES[name]) for name in names or TABLES}
    for name, path in paths.items():
        benchmark.time_advice(path)
        benchmark.time_quick_advice(path)
        if name in ("500x10", "100000x30"):
            benchmark.time_other_features(path)
    if not names:
        benchmark.time_start(paths["500x10"])
        benchmark.time_reading(write_table(folder / "100 MB.csv", *TABLE_OF_100_MB))
        benchmark.time_learning(paths["500x10"])  # last, since it changes the model


def main(names: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder, service(Path(folder, "service")) as client:
        os.environ["ADVISOR_HOME"] = str(Path(folder, "home"))
        run(benchmark := Benchmark(client), Path(folder), names)
    for sheet in benchmark.sheets():
        print(f"{sheet.title}\n\n{sheet.as_markdown()}\n")


if __name__ == "__main__":
    main(sys.argv[1:])
