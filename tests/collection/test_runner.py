import json
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from typer.testing import CliRunner

from advisor.algorithms import ALGORITHMS, Shape
from advisor.cli import app
from advisor.collection.runner import Collection, CollectOptions
from advisor.collection.sources import folder_sources
from advisor.errors import InputError
from advisor.knowledge.base import KnowledgeBase
from advisor.trials.candidate import Candidate
from advisor.trials.cluster import run_tasks
from advisor.trials.evaluator import Evaluator
from advisor.trials.splits import make_splits
from advisor.trials.trial import Request
from tests.samples import make_dataset, make_frame, make_prices

CHEAP = ("naive_bayes", "knn")
TABLES = 3
ROWS = 3000  # with fewer, settings are chosen by nesting, which takes three times the fits


def run(folder, home, on_progress=lambda *_: None, **options):
    collection = Collection(KnowledgeBase(None, home), CollectOptions(algorithms=CHEAP, **options), on_progress)
    collection.survey(folder_sources(folder))
    collection.run()
    return collection


def scores(home):
    return {m.key: m.scores for m in KnowledgeBase(None, home).measurements()}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    for seed in range(TABLES):
        make_frame(ROWS, seed=seed).to_csv(folder / f"table{seed}.csv", index=False)
    make_frame(ROWS).to_parquet(folder / "twin.parquet")
    (folder / "broken.csv").write_text("a,y\n")
    (folder / "manifest.csv").write_text("name,family,source\ntable1.csv,ours,a survey\n")
    return folder


@pytest.fixture(scope="module")
def reference(folder, tmp_path_factory):
    home = tmp_path_factory.mktemp("reference")
    (home / "predictions").mkdir()
    run(folder, home, predictions=home / "predictions")
    return home


def test_a_run_measures_and_describes_each_content_once(reference):
    knowledge = KnowledgeBase(None, reference)
    assert len(knowledge.measurements()) == TABLES * len(CHEAP) == len(list((reference / "predictions").iterdir()))
    assert len(knowledge.descriptions()) == TABLES * (2 * len(CHEAP) + 1)
    sources = {(r.provenance.family, r.provenance.source) for r in knowledge.datasets().values()}
    assert ("ours", "a survey") in sources


def test_a_bad_dataset_is_recorded_with_its_cause(reference):
    (reject,) = KnowledgeBase(None, reference).rejects()
    assert reject.name == "broken"
    assert "rows" in reject.cause


def test_a_run_killed_midway_resumes_to_the_same_result(folder, reference, home):
    command = [sys.executable, "-m", "advisor.cli", "collect", "--folder", folder, "--workers", "1"]
    with subprocess.Popen([*command, *(f"--algorithm={name}" for name in CHEAP)], stderr=subprocess.DEVNULL) as process:
        while len(scores(home)) < 2 and process.poll() is None:
            time.sleep(0.05)
        process.kill()
    kept = len(scores(home))
    assert 2 <= kept < TABLES * len(CHEAP)
    assert run(folder, home, only="measure").measured.total() == TABLES * len(CHEAP) - kept
    np.testing.assert_equal(scores(home), scores(reference))


def test_a_dry_run_prints_the_cost_and_writes_nothing(folder, home):
    assert "of CPU time to measure" in CliRunner().invoke(app, ["collect", f"--folder={folder}", "--dry-run"]).stdout
    assert not home.exists()


def test_what_is_over_the_cost_cap_is_recorded_as_a_skip(folder, home):
    run(folder, home, max_seconds=1e-6)
    assert {m.status for m in KnowledgeBase(None, home).measurements()} == {"skipped"}


def test_nothing_starts_after_the_time_limit(folder, home):
    assert run(folder, home, time_limit_seconds=1e-6).measured.total() == 0


def test_a_declared_family_is_joined_and_a_corrected_one_replaces_the_stored(tmp_path, home):
    make_frame(rows=300).head(200).to_csv(tmp_path / "a.csv", index=False)
    make_frame(rows=300).to_csv(tmp_path / "b.csv", index=False)
    for manifest, families in (("b,crm", {"crm"}), ("b,crm\na,shop", {"crm", "shop"})):
        (tmp_path / "manifest.csv").write_text(f"name,family\n{manifest}")
        run(tmp_path, home, max_seconds=1e-6)
        assert {r.provenance.family for r in KnowledgeBase(None, home).datasets().values()} == families


def test_a_manifest_that_is_not_utf8_is_refused(tmp_path):
    (tmp_path / "manifest.csv").write_bytes("name,source\na,Université".encode("cp1252"))
    with pytest.raises(InputError, match="UTF-8"):
        folder_sources(tmp_path)


def test_a_folder_without_tables_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no table"):
        folder_sources(tmp_path)


@pytest.fixture
def cluster(tmp_path, request):
    """A real scheduler and up to two workers on loopback, the workers with a home that they can't use."""
    workers = getattr(request, "param", 2)
    address_file, processes = tmp_path / "scheduler.json", []

    def start(*arguments):
        common = ["--scheduler-file", address_file, "--host", "127.0.0.1", "--no-dashboard"]
        command = [sys.executable, "-m", "dask", *arguments, *common, "--dashboard-address", "127.0.0.1:0"]
        environment = os.environ | {"ADVISOR_HOME": os.devnull}
        processes.append(subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL, start_new_session=True))

    try:
        start("scheduler", "--port", "0")
        for nanny in ("--no-nanny", "--nanny")[:workers]:  # a nanny would restart the one that gets killed
            start("worker", "--nthreads", "1", nanny, "--local-directory", tmp_path)
        give_up = time.monotonic() + 60
        while not (address_file.exists() and address_file.read_text().endswith("}")) and time.monotonic() < give_up:
            time.sleep(0.1)
        address = json.loads(address_file.read_text())["address"]
        if workers:
            with pytest.importorskip("distributed").Client(address) as client:
                client.wait_for_workers(workers, timeout=60)
        yield address, processes[1:]
    finally:
        for process in processes:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


@pytest.mark.skipif(sys.platform == "win32", reason="process groups")
def test_a_cluster_that_loses_a_worker_gives_the_local_scores(folder, reference, home, cluster):
    address, workers = cluster
    killed_at = []

    def kill_one(stage, done, total):
        if stage == "Measuring" and done > total / 4 and not killed_at:
            killed_at.append(done / total)
            workers[0].kill()

    run(folder, home, kill_one, scheduler=address)
    assert killed_at[0] < 0.7
    np.testing.assert_equal(scores(home), scores(reference))
    assert len(KnowledgeBase(None, home).descriptions()) == TABLES * (2 * len(CHEAP) + 1)


@pytest.mark.parametrize("cluster", [1], indirect=True)
def test_a_cluster_of_one_thread_does_the_work_itself(cluster):
    address, (worker,) = cluster
    with run_tasks([lambda _: os.getpid()], n_jobs=1, scheduler=address) as results:
        assert list(results) == [worker.pid]
    dataset = make_dataset()
    with Evaluator(dataset, scheduler=address) as remote, Evaluator(dataset) as local:
        split = make_splits(dataset, 3, np.random.RandomState(0))[0]
        request = Request(Candidate.of(ALGORITHMS["knn"], Shape.of(dataset)), {}, split)
        assert remote.evaluate(request).scores["auc"] == local.evaluate(request).scores["auc"]


@pytest.mark.parametrize("cluster", [0], indirect=True)
def test_a_scheduler_without_workers_is_refused(folder, home, cluster, monkeypatch):
    monkeypatch.setattr("advisor.trials.cluster.CONNECT_SECONDS", 2)
    with pytest.raises(InputError, match="has no workers"):
        run(folder, home, scheduler=cluster[0])


def test_a_regression_table_is_measured_by_its_own_algorithms(tmp_path, home):
    make_prices().to_csv(tmp_path / "prices.csv", index=False)
    run(tmp_path, home)
    (measurement,) = KnowledgeBase(None, home).measurements()
    assert (measurement.algorithm, set(measurement.scores)) == ("knn_regressor", {"rmse", "mae", "r2"})
