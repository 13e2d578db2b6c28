import logging
import os
import socket
import sys
import tempfile
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from advisor.service.scratch import scratch_folder, sweep_scratch_folders
from tests.service.serving import CHEAP, TABLE, refusal, wait_for
from tests.service.tasks import misbehave

ASYNC = {"Prefer": "respond-async"}


@pytest.fixture(autouse=True)
def temporary(app, tmp_path, monkeypatch):
    """Whatever a test here does, the service must end up with no temporary file and no place taken."""
    folder = tmp_path / "temporary"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setattr("advisor.service.tasks.advise_on_file", misbehave)
    yield folder
    wait_for(lambda: app.state.service.workers.admitted == 0)
    assert list(folder.iterdir()) == []


def post(client, content, **arguments):
    return client.post("/v1/advice", content=content, params=CHEAP, **arguments)


def send_by_hand(client, body, length):
    connection = socket.create_connection((client.base_url.host, client.base_url.port))
    connection.sendall(b"POST /v1/advice HTTP/1.1\r\nHost: test\r\nContent-Length: %d\r\n\r\n%s" % (length, body))
    return connection


def test_full_queue_is_refused_while_health_answers(client, settings, tmp_path, monkeypatch):
    monkeypatch.setattr(settings, "queue_size", 1)
    jobs = [post(client, f"hold {tmp_path / 'go'}", headers=ASYNC).headers["location"] for _ in range(2)]
    refused = post(client, TABLE)
    assert refusal(refused) == (429, "queue_full")
    assert int(refused.headers["retry-after"]) > 0
    assert client.get("/healthz").json() == {"status": "ok"}
    wait_for(lambda: [client.get(job).json()["status"] for job in jobs] == ["running", "queued"])
    assert refusal(client.get(f"{jobs[0]}/report")) == (409, "no_report")
    (tmp_path / "go").touch()
    wait_for(lambda: all(client.get(job).json()["status"] == "done" for job in jobs))


def test_cancelling_frees_the_place_and_the_worker(client, app, temporary, monkeypatch):
    monkeypatch.setattr("advisor.service.workers.ABANDONED_SECONDS", 0.2)
    running, queued = (post(client, "hold never", headers=ASYNC).headers["location"] for _ in range(2))
    wait_for(lambda: list(temporary.glob("*/tmp*")))
    assert client.delete(queued).json()["status"] == "cancelled"
    assert (client.get(running).json()["status"], app.state.service.workers.admitted) == ("running", 1)
    with ThreadPoolExecutor(3) as threads:
        assert {reply.json()["status"] for reply in threads.map(client.delete, [running] * 3)} == {"cancelled"}
    assert (app.state.service.workers.admitted, list(temporary.iterdir())) == (0, [])
    assert client.get(running).json()["status"] == "cancelled"
    assert refusal(client.get(f"{running}/report")) == (409, "no_report")
    assert post(client, TABLE).status_code == 200


def test_only_a_job_with_a_lease_is_cancelled_when_nobody_reads_it(client, app, tmp_path):
    unleased = post(client, f"hold {tmp_path / 'go'}", headers=ASYNC).headers["location"]
    leased = post(client, TABLE, headers={"Prefer": "respond-async, lease=1"})
    assert leased.headers["preference-applied"] == "respond-async, lease=1"
    wait_for(lambda: app.state.service.workers.admitted == 1)
    assert client.get(leased.headers["location"]).json()["status"] == "cancelled"
    (tmp_path / "go").touch()
    wait_for(lambda: client.get(unleased).json()["status"] == "done")


def test_worker_that_dies_costs_one_request(client):
    assert refusal(post(client, "die")) == (503, "worker_lost")
    assert post(client, TABLE).status_code == 200


def test_worker_killed_while_idle_costs_no_request(client, app):
    assert post(client, TABLE).status_code == 200
    (worker,) = app.state.service.workers._all
    psutil.Process(worker.call(os.getpid, wall_seconds=60)).kill()
    wait_for(lambda: not worker.is_alive)
    assert post(client, TABLE).status_code == 200


def worker_and_its_helpers(client, app):
    assert client.post("/v1/advice", content=TABLE, params={"algorithm": "naive_bayes"}).status_code == 200
    (worker,) = app.state.service.workers._all
    process = psutil.Process(worker.call(os.getpid, wall_seconds=60))
    assert process.children()
    return process, process.children()


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_busy_processes_for_fits_end_with_their_worker(client, app, tmp_path, monkeypatch):
    monkeypatch.setattr("advisor.service.workers.ABANDONED_SECONDS", 0)
    worker, _ = worker_and_its_helpers(client, app)
    job = post(client, f"fit {tmp_path / 'started'}", headers=ASYNC).headers["location"]
    wait_for((tmp_path / "started").exists)
    processes = [worker, *worker.children()]
    assert client.delete(job).json()["status"] == "cancelled"
    wait_for(lambda: all(map(has_ended, processes)))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits a worker's memory")
def test_memory_limit_holds_in_the_processes_for_fits(client, app, settings):
    _, helpers = worker_and_its_helpers(client, app)
    assert {helper.rlimit(psutil.RLIMIT_DATA)[0] for helper in helpers} == {settings.worker_memory_mb * 2**20}


def test_work_past_the_deadline_is_ended(client, settings, monkeypatch):
    monkeypatch.setattr(settings, "deadline_seconds", 0.2)
    assert refusal(post(client, "hold never")) == (504, "deadline_exceeded")


def test_abandoned_work_is_ended(client, app, temporary, monkeypatch):
    monkeypatch.setattr("advisor.service.workers.ABANDONED_SECONDS", 0)
    workers = app.state.service.workers
    replaced = workers.replaced
    with send_by_hand(client, b"hold never", 10):
        wait_for(lambda: list(temporary.glob("*/tmp*")))
    wait_for(lambda: workers.admitted == 0)
    assert workers.replaced == replaced + 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits a worker's memory")
def test_memory_limit_is_a_refusal(client, settings):
    assert refusal(post(client, f"allocate {settings.worker_memory_mb * 2**20}")) == (422, "out_of_memory")


def test_broken_off_upload_frees_its_place(client, temporary):
    with send_by_hand(client, TABLE[:100], len(TABLE)):
        assert wait_for(lambda: list(temporary.glob("*/table")))


@pytest.mark.parametrize("limit", ["upload_seconds", "upload_idle_seconds"])
def test_stalled_upload_is_refused(client, settings, monkeypatch, limit):
    monkeypatch.setattr(settings, limit, 0.1)
    with send_by_hand(client, TABLE[:100], len(TABLE)) as connection:
        assert connection.recv(12) == b"HTTP/1.1 408"


@pytest.mark.parametrize("how", ["declared", "chunked", "form"])
def test_upload_past_the_limit_is_refused(client, settings, monkeypatch, how):
    monkeypatch.setattr(settings, "max_upload_mb", 0.001)
    sent = {"declared": {"content": TABLE}, "chunked": {"content": iter([TABLE])}, "form": {"files": {"file": TABLE}}}
    assert refusal(client.post("/v1/advice", **sent[how])) == (413, "upload_too_large")


def test_client_without_keep_alive_sees_the_refusal(client, settings, monkeypatch):
    monkeypatch.setattr(settings, "max_upload_mb", 1)
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError, match="413") as caught:
        opener.open(str(client.base_url.join("/v1/advice")), b"0" * 20_000_000)
    caught.value.close()


def test_neither_log_nor_metrics_hold_a_users_text(client, caplog):
    caplog.set_level(logging.INFO, "uvicorn.error")
    response = client.post("/v1/advice", files={"file": ("secret.csv", b"raise secret")}, params={"target": "secret"})
    client.get("/v1/jobs/secret")
    client.get("/secret")
    assert refusal(response) == (500, "internal_error")
    wait_for(lambda: "other 404" in caplog.text)
    metrics = client.get("/metrics").text
    assert "ValueError" in caplog.text
    assert 'advisor_requests_total{route="POST /v1/advice",status="500"}' in metrics
    assert "secret" not in (caplog.text + metrics + response.text).lower()


def test_sweep_removes_only_what_a_killed_service_left(temporary):
    left = temporary / "advisor-request-left"
    left.mkdir()
    (left / "in-use.lock").touch()
    with scratch_folder() as in_use:
        sweep_scratch_folders()
        assert list(temporary.iterdir()) == [in_use]
