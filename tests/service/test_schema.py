import json
import os
import subprocess
import sys
from pathlib import Path

from tests.service.serving import TOKEN
from tests.service.tasks import estimate_only

COMMITTED = Path(__file__).parents[2] / "api" / "openapi.json"
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_committed_schema_is_current(client):
    assert client.get("/openapi.json").json() == json.loads(COMMITTED.read_text()), "run scripts/write_openapi.py"


def test_schemathesis_finds_no_fault(client, tmp_path, monkeypatch):
    # The schema's example table is valid, and learning it for real would take a minute.
    monkeypatch.setattr("advisor.service.tasks.accept_file", estimate_only)
    monkeypatch.setattr("advisor.collection.learning_jobs.LearningJobs.add", lambda *_: None)
    command = [sys.executable, "-c", "from schemathesis.cli import schemathesis; schemathesis()", "run", COMMITTED]
    command += ["--url", str(client.base_url), "--header", f"Authorization: Bearer {TOKEN}", "--checks", CHECKS]
    command += ["--phases", "examples,fuzzing", "--max-examples", "8"]
    command += ["--seed", "1"]  # with some seeds Schemathesis 4.32 fails on the file field that it generated itself
    run = subprocess.run(command, cwd=tmp_path, env=os.environ | {"no_proxy": "*"}, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
