import asyncio
from contextlib import ExitStack

import pytest

from advisor.service.jobs import AdviceJobs, Answer, Job, ProgressFile
from tests.service.serving import BEARER, CHEAP, TABLE, refusal, wait_for


def start(client, content):
    return client.post("/v1/advice", content=content, params=CHEAP, headers={"Prefer": "wait=1, Respond-Async"})


def finished(client, response):
    def poll():
        job = client.get(response.headers["location"]).json()
        return job["status"] in ("done", "failed") and job

    return wait_for(poll)


def test_job_gives_the_advice_and_its_report(client, app):
    response = start(client, TABLE)
    assert (response.status_code, response.headers["preference-applied"]) == (202, "respond-async")
    assert len(bytes.fromhex(response.json()["id"])) == 16
    advice = finished(client, response)["result"]
    assert advice["dataset"]["rows"] == 150
    assert advice["summary"].partition(". ")[0] in client.get(f"{response.headers['location']}/report").text
    assert [path for path in app.state.service.knowledge.home.rglob("*") if path.suffix != ".lock"] == []


def test_failed_job_carries_the_refusal(client):
    assert finished(client, start(client, b"a,b\n"))["error"] == client.post("/v1/advice", content=b"a,b\n").json()


def test_job_expires(client, settings, monkeypatch):
    monkeypatch.setattr(settings, "job_seconds", 0.01)
    location = start(client, TABLE).headers["location"]
    wait_for(lambda: client.get(location).status_code != 200)
    assert refusal(client.get(location)) == (404, "no_such_job")


def test_cancelling_leaves_a_finished_job_as_it_is(client):
    response = start(client, TABLE)
    job = finished(client, response)
    assert client.delete(response.headers["location"]).json() == job == finished(client, response)
    assert refusal(client.delete("/v1/jobs/unknown")) == (404, "no_such_job")


def test_learning_job_is_not_cancelled(client, app, monkeypatch):
    async def get(job_id):
        return Job(id=job_id, kind="learning", status="running")

    monkeypatch.setattr(app.state.service.learner, "get", get)
    assert refusal(client.delete("/v1/jobs/abc")) == (401, "unauthorized")
    assert refusal(client.delete("/v1/jobs/abc", headers=BEARER)) == (409, "not_cancellable")


def test_jobs_cancelled_before_their_start_free_their_places_and_push_out_no_result(settings, tmp_path, monkeypatch):
    monkeypatch.setattr("advisor.service.jobs.MAX_FINISHED_JOBS", 2)
    jobs, freed = AdviceJobs(settings), []

    def submit():
        admission = ExitStack()
        admission.callback(freed.append, True)
        return jobs.start(asyncio.sleep(0, Answer(None, None)), ProgressFile(tmp_path), admission).id

    async def cancel_three():
        done = submit()
        while not freed:
            await asyncio.sleep(0)
        return [done, *[(await jobs.cancel(submit())).id for _ in range(3)]]

    kept = [jobs.get(job_id) for job_id in asyncio.run(cancel_three())]
    assert [job and job.status for job in kept] == ["done", None, "cancelled", "cancelled"]
    assert len(freed) == 4


def test_reading_a_job_renews_its_lease(settings, tmp_path):
    async def statuses():
        loop, jobs = asyncio.get_running_loop(), AdviceJobs(settings)
        loop.time = lambda: now
        now, seen = 0, []
        job = jobs.start(asyncio.Event().wait(), ProgressFile(tmp_path), ExitStack(), lease_seconds=10)
        for silence in (8, 8, 12):
            now += silence
            for _ in range(5):
                await asyncio.sleep(0)
            seen.append(jobs.get(job.id).status)
        return seen

    assert asyncio.run(statuses()) == ["queued", "queued", "cancelled"]


def test_dry_run_answers_with_the_cost(client):
    estimate = client.post("/v1/datasets?dry_run=true&name=churn", content=TABLE, headers=BEARER).json()
    assert (estimate["name"], estimate["estimated_seconds"] > 0) == ("churn", True)
    assert client.get("/v1/datasets", headers=BEARER).json() == []


@pytest.mark.parametrize(("content", "query"), [(b"a,b\n", ""), (TABLE, "time_limit=soon"), (TABLE, "name=a%0Ab")])
def test_refused_dataset_is_not_kept(client, content, query):
    assert refusal(client.post(f"/v1/datasets?{query}", content=content, headers=BEARER))[0] == 422
    assert client.get("/v1/datasets", headers=BEARER).json() == []


def test_learning_queue_is_bounded(client, settings, monkeypatch):
    monkeypatch.setattr(settings, "learning_queue_size", 0)
    assert refusal(client.post("/v1/datasets", content=TABLE, headers=BEARER)) == (429, "queue_full")
