"""Two checks of the service, on loopback and in a temporary store. Each exits with 1 if a condition fails.

load:  many clients at once, some of which cancel their jobs, get an answer or 429, the same answers, a prompt
       /healthz and steady memory. At the end every place and worker is free.
crash: SIGKILL during learning and promotion loses nothing and leaves a model that answers.
"""

import argparse
import json
import multiprocessing
import os
import random
import signal
import socket
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil
from prometheus_client.parser import text_string_to_metric_families

TOKEN, HOST, ALGORITHM = "benchmark", "127.0.0.1", "naive_bayes"
PAUSE_AFTER_429_SECONDS = 0.1  # far less than Retry-After asks for
MAX_HEALTH_MS, MAX_GROWTH = 100, 0.02
CANCEL_EVERY = 4  # every fourth client cancels its jobs
LOAD_WORKERS = 2
BASE_TABLES = 12
# Where the kills are aimed, in turn, and the seconds over which each is spread. None is the model's file appearing.
MOMENTS = {"Reading": 1.0, "Measuring": 2.0, "Trial with it": 0.2, "Training": 0.5, None: 0.003}


def table(seed: int, rows: int = 100) -> bytes:
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(rows, 4))
    labels = values[:, 0] + values[:, 1] * values[:, 2] + rng.normal(size=rows) > 0
    return "\n".join(["a,b,c,d,y", *(",".join(map(str, row)) for row in np.c_[values.round(3), labels])]).encode()


def connect(port: int) -> closing[HTTPConnection]:
    return closing(HTTPConnection(HOST, port, timeout=300))


def send(
    connection: HTTPConnection, method: str, path: str, body: bytes | None = None, **headers: str
) -> tuple[int, Any]:
    connection.request(method, path, body, {"Authorization": f"Bearer {TOKEN}", **headers})
    response = connection.getresponse()
    return response.status, json.loads(response.read())


def ask(port: int, method: str, path: str, body: bytes | None = None) -> Any:
    with connect(port) as connection:
        status, answer = send(connection, method, path, body)
    if status >= 300:
        sys.exit(f"FAILED: {method} {path} answered {status}: {answer}")
    return answer


def _serve(listener: socket.socket, folder: Path, workers: int) -> None:
    os.setsid()  # so that one signal reaches the service and all its workers
    os.environ["TMPDIR"] = str(folder)
    import uvicorn
    from pydantic import SecretStr

    from advisor.knowledge.base import KnowledgeBase
    from advisor.service.app import create_app
    from advisor.service.settings import Settings

    app = create_app(Settings(token=SecretStr(TOKEN), workers=workers), KnowledgeBase(folder / "base", folder / "home"))
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


@contextmanager
def service(folder: Path, workers: int, ending: signal.Signals) -> Iterator[tuple[int, int]]:
    """Its port and its process id."""
    with socket.create_server((HOST, 0)) as listener:
        process = multiprocessing.get_context("spawn").Process(target=_serve, args=(listener, folder, workers))
        process.start()
        port = listener.getsockname()[1]
    assert process.pid
    try:
        ask(port, "GET", "/healthz")
        yield port, process.pid
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, ending)
        process.join()


def _ask_and_wait(connection: HTTPConnection, path: str, body: bytes) -> tuple[str, Any]:
    status, answer = send(connection, "POST", path, body)
    return str(status), answer if status == 200 else None


def _ask_and_cancel(connection: HTTPConnection, path: str, body: bytes) -> tuple[str, Any]:
    """Cancels either at once or when the job runs."""
    status, job = send(connection, "POST", path, body, Prefer="respond-async")
    if status != 202:
        return str(status), None
    path, at_once = f"/v1/jobs/{job['id']}", random.random() < 0.5
    while job["status"] == "queued" and not at_once:
        time.sleep(0.1)
        job = send(connection, "GET", path)[1]
    ended = send(connection, "DELETE", path)[1]
    if ended["status"] == "cancelled":
        return f"cancelled when {job['status']}", None
    return str(ended["status"]), ended.get("result")


def _without_clock(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if "seconds" not in name and name != "summary"}


def _client(port: int, number: int, stop_at: float) -> list[tuple[int, str, str]]:
    """For each request: which of three it was, how it ended, and its answer without what a clock decides."""
    which, seen = number % 3, []
    query = ("effort=quick", "algorithm=svm&algorithm=knn&metric=f1", "algorithm=lightgbm")[which]
    body, request = table(which, rows=300), _ask_and_wait if number % CANCEL_EVERY else _ask_and_cancel
    with connect(port) as connection:
        while time.time() < stop_at:
            ending, answer = request(connection, f"/v1/advice?{query}", body)
            if answer:
                seen.append((which, ending, json.dumps(json.loads(json.dumps(answer), object_hook=_without_clock))))
            else:
                seen.append((which, ending, ""))
                time.sleep(PAUSE_AFTER_429_SECONDS)
    return seen


def _clients(port: int, count: int, stop_at: float) -> list[tuple[int, str, str]]:
    with ThreadPoolExecutor(count) as threads:
        return [reply for seen in threads.map(lambda n: _client(port, n, stop_at), range(count)) for reply in seen]


def _memory_mb(pid: int) -> float:
    """The processes are listed anew each time, since cancelling may replace a worker."""
    total = 0
    for process in (psutil.Process(pid), *psutil.Process(pid).children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / 1e6


def _gauges_at_rest(port: int) -> dict[str, float]:
    give_up = time.monotonic() + 60  # for a replaced worker to warm up
    while True:
        with connect(port) as connection:
            connection.request("GET", "/metrics")
            families = text_string_to_metric_families(connection.getresponse().read().decode())
        gauges = {each.name.removeprefix("advisor_"): each.samples[0].value for each in families if each.samples}
        if gauges["workers_idle"] == LOAD_WORKERS or time.monotonic() > give_up:
            return {name: gauges[name] for name in ("requests_admitted", "workers_idle", "workers_replaced")}
        time.sleep(0.5)


def load(folder: Path, clients: int, seconds: float) -> bool:
    health_ms, memory_mb = [], []
    with service(folder, LOAD_WORKERS, signal.SIGTERM) as (port, pid):
        with ProcessPoolExecutor(1) as pool, connect(port) as connection:
            running = pool.submit(_clients, port, clients, time.time() + seconds)
            while not running.done():
                started = time.perf_counter()
                send(connection, "GET", "/healthz")
                health_ms.append(1000 * (time.perf_counter() - started))
                memory_mb.append(_memory_mb(pid))
                time.sleep(0.05)
        gauges, left = _gauges_at_rest(port), len(list(folder.glob("advisor-request-*")))
    endings = Counter(ending for _, ending, _ in running.result())
    answers = {(which, answer) for which, _, answer in running.result() if answer}
    # Peaks, since the sum dips while a worker is being replaced.
    quarters, p99 = [part.max() for part in np.array_split(memory_mb, 4)], np.quantile(health_ms, 0.99)
    print(f"endings: {dict(endings)}; distinct answers to 3 distinct requests: {len(answers)}")
    print(f"/healthz: median {np.median(health_ms):.1f} ms, 99th percentile {p99:.1f} ms, of {len(health_ms)}")
    print(f"peak memory by quarter of the run, MB: {', '.join(f'{peak:.1f}' for peak in quarters)}")
    print(f"at the end: {gauges}; temporary folders: {left}")
    steady = quarters[3] <= max(quarters[:2]) * (1 + MAX_GROWTH)
    freed = (gauges["requests_admitted"], gauges["workers_idle"], left) == (0, LOAD_WORKERS, 0)
    cancelled = {ending for ending in endings if ending.startswith("cancelled")}
    answered = cancelled and endings.keys() - cancelled <= {"200", "429", "done"} and len(answers) == 3
    return bool(answered and p99 < MAX_HEALTH_MS and steady and freed)


def _measure_small_base(folder: Path) -> None:
    from advisor.collection.runner import Collection, CollectOptions
    from advisor.collection.sources import folder_sources
    from advisor.knowledge.base import KnowledgeBase
    from advisor.knowledge.shards import add_shard

    for seed in range(BASE_TABLES):
        (folder / f"table{seed}.csv").write_bytes(table(seed))
    collection = Collection(KnowledgeBase(None, folder / "measured"), CollectOptions(algorithms=(ALGORITHM,)))
    collection.survey(folder_sources(folder))
    collection.run()
    for kind in ("datasets", "measurements", "descriptions"):
        add_shard(folder / "base", kind, collection.knowledge.store.read(kind))


def _await(condition: Callable[[], object], pause_seconds: float) -> None:
    give_up = time.monotonic() + 300
    while not condition():
        if time.monotonic() > give_up:
            sys.exit("FAILED: learning has stalled")
        time.sleep(pause_seconds)


def _wait_for_moment(port: int, job: str, stage: str | None, home: Path) -> str:
    """Returns what the job was doing, or how it ended if it never got there."""

    def doing() -> str:
        answer = ask(port, "GET", job)
        return answer["progress"]["stage"] if answer["progress"] else answer["status"]

    models = set(home.glob("models/*"))
    _await(lambda: doing() in (stage or "Training", "done", "failed"), 0.02)
    if stage or doing() != "Training":
        return doing()
    give_up = time.monotonic() + 30
    _await(lambda: set(home.glob("models/*")) != models or time.monotonic() > give_up, 0.0002)
    return "Promoting"


def crash(folder: Path, kills: int) -> bool:
    _measure_small_base(folder)
    jobs: dict[str, str] = {}  # by dataset
    hits: Counter[str] = Counter()

    def check(port: int) -> None:
        ask(port, "POST", f"/v1/advice?algorithm={ALGORITHM}", table(0))
        if lost := jobs.keys() - {dataset["name"] for dataset in ask(port, "GET", "/v1/datasets")}:
            sys.exit(f"FAILED: lost {lost}")

    def unfinished(port: int) -> list[str]:
        return [job for job in jobs.values() if ask(port, "GET", job)["status"] in ("queued", "running")]

    for kill in range(kills):
        stage, spread = list(MOMENTS.items())[kill % len(MOMENTS)]
        with service(folder, 1, signal.SIGKILL) as (port, _):
            check(port)
            if kill % len(MOMENTS) == 0 or not unfinished(port):
                path = f"/v1/datasets?algorithm={ALGORITHM}&name=own{kill}"
                jobs[f"own{kill}"] = f"/v1/jobs/{ask(port, 'POST', path, table(100 + kill))['id']}"
            hits[_wait_for_moment(port, unfinished(port)[-1], stage, folder / "home")] += 1
            time.sleep(random.uniform(0, spread))

    with service(folder, 1, signal.SIGTERM) as (port, _):
        _await(lambda: not unfinished(port), 0.2)
        check(port)
        ended = Counter(ask(port, "GET", job)["status"] for job in jobs.values())
        measured = sum(dataset["measured"] == [ALGORITHM] for dataset in ask(port, "GET", "/v1/datasets"))
        learned = ask(port, "GET", "/v1/model")["datasets"]
        outcomes = [ask(port, "GET", job)["result"]["model"]["outcome"] for job in jobs.values()]
    left = list(folder.glob("advisor-request-*"))
    print(f"kills: {dict(hits)}; after each, the store opened and a model answered")
    print(f"datasets accepted: {len(jobs)}, measured: {measured}; jobs: {dict(ended)}; temporary folders: {len(left)}")
    print(f"the final model learned from {learned} datasets, of {BASE_TABLES + len(jobs)}; retrainings: {outcomes}")
    is_learned = learned == BASE_TABLES + len(jobs) or outcomes[-1] == "rejected"  # on so small a base, often by chance
    return measured == ended["done"] == len(jobs) and is_learned and not left


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("check", choices=["load", "crash"])
    parser.add_argument("--clients", type=int, default=64)
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--kills", type=int, default=20)
    given = parser.parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        passed = load(folder, given.clients, given.seconds) if given.check == "load" else crash(folder, given.kills)
    print("passed" if passed else "FAILED")
    sys.exit(not passed)


if __name__ == "__main__":
    main()
