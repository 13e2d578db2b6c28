"""Times every feature through Python, the command line and HTTP, and against what a user would do instead.

A TABLE is a file, or the name of a generated one. With none, all of those are timed, and the start, reading and
learning too. Run it with nothing else on the machine.
"""

import argparse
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

import advisor
from advisor import advise
from advisor.advice.advise import Question, advise_dataset, describe_for
from advisor.advice.options import AdviceOptions
from advisor.advice.registry import active_model
from advisor.algorithms import ALGORITHM_NAMES
from advisor.reports.sheet import Sheet
from advisor.tables import Dataset, TableOptions, load_dataset, preview_table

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
EXAMPLE = Path(__file__).parents[2] / "examples" / "breast_cancer.csv"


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
            while True:
                if server.poll() is not None:
                    sys.exit("The service did not start. `advisor serve` says why.")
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
    table_options: dict[str, Any]  # `target` and `task`, which every interface spells alike
    algorithms: list[str]
    repeats: int
    advice: list[list[str]] = field(default_factory=list)
    searches: list[list[str]] = field(default_factory=list)
    profile: list[list[str]] = field(default_factory=list)
    features: list[list[str]] = field(default_factory=list)
    ratios: list[list[str]] = field(default_factory=list)

    def post(self, route: str, path: Path, **options: Any) -> Any:
        with path.open("rb") as body:
            response = self.client.post(f"/v1/{route}", content=body, params=self.table_options | options)
        return response.raise_for_status().json()

    def cold(self, command: str, path: Path, *flags: str) -> float:
        given = (f"--{name}={value}" for name, value in self.table_options.items())
        return command_seconds(*ADVISOR, command, path, *given, *flags)

    def load(self, path: Path) -> Dataset:
        return load_dataset(path, TableOptions(**self.table_options))

    def add_feature(self, name: str, path: Path, *timings: float | None) -> None:
        self.features.append([name, path.stem, *("-" if own is None else f"{own:.2f} s" for own in timings)])

    def warm_up(self, path: Path) -> None:
        """So that no timing of Python or HTTP includes the loading of libraries."""
        advise(path, algorithms=("xgboost", "lightgbm"))
        self.client.post(
            "/v1/advice?algorithm=xgboost&algorithm=lightgbm", content=path.read_bytes()
        ).raise_for_status()

    def time_advice(self, path: Path) -> float:
        results = []

        def in_python() -> None:
            results.append(advise(path, algorithms=self.algorithms, **self.table_options))

        python = seconds(in_python, self.repeats)
        http = seconds(lambda: self.post("advice", path, algorithm=self.algorithms), self.repeats)
        cold = self.cold("advise", path, *(f"--algorithm={name}" for name in self.algorithms))
        table = results[0].dataset
        about = path.stem, results[0].task, f"{table.rows:,} x {len(table.columns):,}"
        self.advice.append([*about, *(f"{own:.1f} s" for own in (python, cold, http)), f"{http / python:.2f}x"])
        return python

    def time_against_searches(self, path: Path, advice_seconds: float) -> None:
        dataset, options = self.load(path), AdviceOptions(algorithms=tuple(self.algorithms))
        two = seconds(lambda: advise_dataset(dataset, options, n_jobs=CORES), 1)
        started = time.perf_counter()
        description = describe_for(dataset, options, active_model(), n_jobs=1)
        advise_dataset(dataset, options, description=description)
        one = time.perf_counter() - started

        probes = {key: probe.total_seconds for key, probe in description.probes.items() if probe.status == "ok"}
        probed = [algorithm for algorithm in Question.of(dataset, options).algorithms if algorithm.key in probes]
        searching = sum(search_seconds(algorithm, dataset, CORES) for algorithm in probed)
        self.searches.append([path.stem, f"{one / two:.2f}x", f"{searching / advice_seconds:,.0f}x"])
        by_name = {algorithm.name: probes[algorithm.key] for algorithm in probed}
        parts = [*(by_name.get(name, 0) for name in ALGORITHM_NAMES), one - sum(probes.values())]
        self.profile.append([path.stem, *(f"{part / one:.0%}" for part in parts)])

    def time_quick_advice(self, path: Path) -> None:
        python = seconds(lambda: advise(path, effort="quick", **self.table_options), 3)
        cold = self.cold("advise", path, "--effort=quick")
        http = seconds(lambda: self.post("advice", path, effort="quick"), 3)
        self.add_feature("quick advice", path, python, cold, http)
        if path.stem == "5000x50":
            from pymfe.mfe import MFE

            dataset = self.load(path)
            with warnings.catch_warnings(action="ignore"):
                theirs = seconds(lambda: MFE().fit(dataset.values, dataset.labels).extract(), 1)
            self.ratios.append(["pymfe's default extraction / quick advice", f"{theirs / python:.0f}x"])

    def time_other_features(self, path: Path) -> None:
        python = seconds(lambda: preview_table(path, TableOptions(**self.table_options)))
        http = seconds(lambda: self.post("preview", path))
        self.add_feature("preview", path, python, None, http)
        python = seconds(lambda: advisor.tune(path, algorithms="lightgbm", trials=5, **self.table_options), 1)
        cold = self.cold("tune", path, "--algorithm=lightgbm", "--trials=5")
        self.add_feature("tune LightGBM, 5 trials", path, python, cold, None)
        cold = self.cold("learn", path, "--dry-run")
        self.add_feature("learn, dry run", path, None, cold, seconds(lambda: self.post("datasets", path, dry_run="1")))

    def time_start(self) -> None:
        importing = "import pandas, sklearn, lightgbm, xgboost"
        imports = command_seconds(sys.executable, "-c", importing, repeats=self.repeats)
        commands = {"advice on the example": ["advise", str(EXAMPLE), "--target=diagnosis"], "help": ["--help"]}
        for name, arguments in commands.items():
            ratio = command_seconds(*ADVISOR, *arguments, repeats=self.repeats) / imports
            self.ratios.append([f"{name}, cold / `{importing}`", f"{ratio:.2f}x"])

    def time_reading(self, path: Path) -> None:
        ratio = seconds(lambda: load_dataset(path, TableOptions()), 5) / seconds(lambda: pd.read_csv(path), 5)
        self.ratios.append([f"reading {path.stat().st_size / 1e6:.0f} MB / pandas.read_csv", f"{ratio:.2f}x"])

    def time_learning(self, path: Path) -> None:
        def over_http() -> None:
            job = self.post("datasets", path, algorithm="naive_bayes")
            while (status := self.client.get(f"/v1/jobs/{job['id']}").json()["status"]) in ("queued", "running"):
                time.sleep(0.2)
            assert status == "done"

        cold = self.cold("learn", path, "--algorithm=naive_bayes")
        self.add_feature("learn naive Bayes and retrain", path, None, cold, seconds(over_http, 1))

    def sheets(self) -> list[Sheet]:
        interfaces = ["Python, warm", "command line, cold", "HTTP"]
        sheets = [
            Sheet("Advice", ["table", "task", "size", *interfaces, "HTTP / Python"], self.advice),
            Sheet("Against the search", ["table", "one core / two", "search, scaled up / advice"], self.searches),
            Sheet("Where the time goes", ["table", *ALGORITHM_NAMES, "the rest"], self.profile),
            Sheet("Other features", ["feature", "table", *interfaces], sorted(self.features)),
            Sheet("Other ratios", ["", "measured"], self.ratios),
        ]
        return [sheet for sheet in sheets if sheet.rows]


def run(benchmark: Benchmark, folder: Path, given: argparse.Namespace) -> None:
    small, is_whole = write_table(folder / "small.csv", *TABLES["500x10"]), not (given.tables or given.advice_only)
    benchmark.warm_up(small)
    for name in given.tables or TABLES:
        path = write_table(folder / f"{name}.csv", *TABLES[name]) if name in TABLES else Path(name)
        advice_seconds = benchmark.time_advice(path)
        print(*benchmark.advice[-1], sep="  ", file=sys.stderr)  # a run that is cut short keeps what it has
        if not given.advice_only:
            benchmark.time_against_searches(path, advice_seconds)
            benchmark.time_quick_advice(path)
            if given.tables or name in ("500x10", "100000x30"):
                benchmark.time_other_features(path)
    if is_whole or given.start:
        benchmark.time_start()
    if is_whole:
        benchmark.time_reading(write_table(folder / "100 MB.csv", *TABLE_OF_100_MB))
        benchmark.time_learning(small)  # last, since it changes the model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"generated ones: {', '.join(TABLES)}")
    parser.add_argument("--advice-only", action="store_true", help="no searches, and no other feature")
    parser.add_argument("--start", action="store_true", help="also time the example from a cold start")
    parser.add_argument("--algorithm", action="append", default=[], choices=ALGORITHM_NAMES)
    parser.add_argument("--target")
    parser.add_argument("--task")
    parser.add_argument("--repeats", type=int, default=1, help="the fastest counts")
    given = parser.parse_args()
    if missing := [name for name in given.tables if name not in TABLES and not Path(name).is_file()]:
        parser.error(f"{missing[0]} is neither a file nor a generated table")
    table_options = {name: value for name in ("target", "task") if (value := getattr(given, name))}
    with tempfile.TemporaryDirectory() as folder, service(Path(folder, "service")) as client:
        os.environ["ADVISOR_HOME"] = str(Path(folder, "home"))
        run(benchmark := Benchmark(client, table_options, given.algorithm, given.repeats), Path(folder), given)
    for sheet in benchmark.sheets():
        print(f"{sheet.title}\n\n{sheet.as_markdown()}\n")


if __name__ == "__main__":
    main()
