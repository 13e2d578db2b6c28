import pytest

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
