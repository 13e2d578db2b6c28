"""Learning in a real service, whose learner is a process of its own."""

from advisor.advice.registry import shipped_model
from advisor.knowledge.base import KnowledgeBase
from advisor.service.app import create_app
from advisor.service.settings import Settings
from tests.learning.bases import ALGORITHM, ship
from tests.service.serving import BEARER, CHEAP, TABLE, TOKEN, refusal, serving, wait_for
from tests.service.tasks import stay_cold


def test_job_survives_a_restart_and_its_model_answers(maker, home, tmp_path, monkeypatch):
    monkeypatch.setattr("advisor.service.tasks.warm", stay_cold)
    # Large enough for one real table not to sway the gate.
    knowledge = KnowledgeBase(ship(tmp_path / "shipped", maker.records("shipped", 90)), home)

    def service():
        return serving(create_app(Settings(workers=1, token=TOKEN), knowledge))

    def answering():
        return client.post("/v1/advice", content=TABLE, params=CHEAP).raise_for_status().json()["model_version"]

    def job():
        return client.get(accepted.headers["location"], headers=BEARER).json()

    with service() as client:
        upload = {"files": {"file": ("churn.csv", TABLE)}, "data": {"algorithm": ALGORITHM}}
        accepted = client.post("/v1/datasets", headers=BEARER, **upload)
        assert accepted.status_code == 202
        assert accepted.json()["dataset"]["estimated_seconds"] > 0
        assert refusal(client.get(accepted.headers["location"])) == (401, "unauthorized")
        wait_for(lambda: job()["status"] == "running")
        assert answering() == shipped_model().card.version

    with service() as client:
        wait_for(lambda: job()["status"] in ("done", "failed"))
        result = job()["result"]
        assert result["datasets"][0]["algorithms"][0]["measured"]["default_score"] > 0.5
        assert answering() == client.get("/v1/model").json()["model_version"] == result["model"]["model_version"]
        assert result["model"]["outcome"] == "promoted"
        assert [(d["name"], d["measured"]) for d in client.get("/v1/datasets", headers=BEARER).json()] == [
            ("churn", [ALGORITHM])
        ]

        assert client.post("/v1/model/rollback", headers=BEARER).json()["model_version"] == answering()
        assert answering() == shipped_model().card.version
        assert client.delete("/v1/datasets/churn", headers=BEARER).json()["job"] is None
        assert job()["code"] == "no_such_job"
        assert not any(b"churn" in path.read_bytes() for path in home.rglob("*") if path.is_file())
