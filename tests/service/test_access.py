import pytest

from advisor.errors import InputError
from advisor.service.settings import read_settings
from tests.service.serving import BEARER, CHEAP, TABLE, TOKEN, refusal

STORED = ["POST /v1/datasets", "GET /v1/datasets", "DELETE /v1/datasets/churn", "POST /v1/model/rollback"]
ADVICE = ["POST /v1/advice", "POST /v1/preview", "GET /v1/jobs/abc", "DELETE /v1/jobs/abc", "GET /v1/jobs/abc/report"]


@pytest.mark.parametrize("route", STORED)
def test_stored_data_needs_the_token(client, route):
    for given in (None, b"Bearer wrong", b"Bearer", f"Basic {TOKEN}".encode(), "Bearer é".encode()):
        response = client.request(*route.split(), headers={"Authorization": given} if given else {})
        assert refusal(response) == (401, "unauthorized")
        assert response.headers["www-authenticate"] == "Bearer"


@pytest.mark.parametrize("route", STORED)
def test_stored_data_is_closed_without_a_token(client, settings, monkeypatch, route):
    monkeypatch.setattr(settings, "token", None)
    assert refusal(client.request(*route.split(), headers=BEARER)) == (403, "learning_off")


def test_setting_puts_advice_behind_the_token(client, settings, monkeypatch):
    monkeypatch.setattr(settings, "protect_advice", True)
    assert {refusal(client.request(*route.split())) for route in ADVICE} == {(401, "unauthorized")}
    assert client.post("/v1/advice", content=TABLE, params=CHEAP, headers=BEARER).status_code == 200
    assert client.get("/healthz").status_code == 200


def test_empty_token_is_no_token(monkeypatch):
    monkeypatch.setenv("ADVISOR_TOKEN", "")
    monkeypatch.setenv("ADVISOR_QUEUE_SIZE", "3")
    assert (read_settings().token, read_settings().queue_size) == (None, 3)


@pytest.mark.parametrize(("name", "value"), [("ADVISOR_WORKERS", "none"), ("ADVISOR_PROTECT_ADVICE", "true")])
def test_bad_setting_is_named(monkeypatch, name, value):
    monkeypatch.delenv("ADVISOR_TOKEN", raising=False)
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=name):
        read_settings()
