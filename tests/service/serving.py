"""A real server on a loopback port, in a thread of the test process."""

import socket
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import uvicorn

TOKEN = "test-token"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
INPUTS = Path(__file__).parents[1] / "tables" / "inputs"
TABLE = (INPUTS / "clean.csv").read_bytes()
CHEAP = {"algorithm": "naive_bayes", "effort": "quick"}
PATIENCE_SECONDS = 180


def wait_for(condition):
    give_up = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.15)
    return found


def refusal(response):
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json()["status"] == response.status_code
    return response.status_code, response.json()["code"]


@contextmanager
def serving(app):
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            wait_for(lambda: server.started or not thread.is_alive())
            with httpx.Client(base_url=address, timeout=PATIENCE_SECONDS, trust_env=False) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()
