"""What the store of version 0.1.0 holds."""

import json
import shutil
from pathlib import Path

from typer.testing import CliRunner

from advisor.cli import app

FOLDER = Path(__file__).parent / "0.1.0"
CHURN, SENSORS = "e5780c5a8d4df059bfc6", "06047c252ec6b1443566"
ALGORITHMS = ["decision_tree", "lightgbm", "naive_bayes"]
MODEL_OF_CHURN, MODEL_OF_BOTH = "12fcc8b18417", "85b48316ba15"
JOB = "9044a4b06fb62bab8525ee72b7921cd9"


def unpack(home):
    shutil.copytree(FOLDER / "home", home)
    for path in (home, *home.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)


def contents(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file() and path.suffix != ".lock"}


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def status():
    return json.loads(run("status", "--json"))
