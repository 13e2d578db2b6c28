"""Install a wheel or git URL into a clean environment, and check from outside the checkout that it advises.

Usage: python scripts/checks/install.py REQUIREMENT [PIP OPTION]...
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import venv
from pathlib import Path
from typing import Any

EXAMPLE = Path(__file__).parents[2] / "examples" / "breast_cancer.csv"


def without_seconds(fields: dict[str, Any]) -> dict[str, Any]:
    """A summary may name a time too."""
    return {name: value for name, value in fields.items() if "seconds" not in name and name != "summary"}


def main(pip_arguments: list[str]) -> None:
    with tempfile.TemporaryDirectory() as name, socket.socket() as free:
        folder = Path(name)
        venv.create(folder / "env", with_pip=True)
        subprocess.run([folder / "env/bin/pip", "install", "--quiet", *pip_arguments], check=True)
        shutil.copy(EXAMPLE, folder / "table.csv")
        outside: dict[str, Any] = {"cwd": folder, "env": os.environ | {"ADVISOR_HOME": name, "PYTHONPATH": ""}}
        advisor = str(folder / "env/bin/advisor")
        printed = subprocess.check_output(
            [advisor, "advise", "table.csv", "--target", "diagnosis", "--json"], **outside
        )
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
        free.close()
        with subprocess.Popen([advisor, "serve", "--port", str(port)], **outside) as server:
            try:
                curl = ["curl", "-sf", "--noproxy", "*", "--retry", "30", "--retry-delay", "1", "--retry-connrefused"]
                form = ["-F", "file=@table.csv", "-F", "target=diagnosis", f"127.0.0.1:{port}/v1/advice"]
                served = subprocess.check_output([*curl, *form], **outside)
                subprocess.check_output([*curl, f"127.0.0.1:{port}/"], **outside)
            finally:
                server.terminate()
    advice = json.loads(printed, object_hook=without_seconds)
    assert [row["status"] for row in advice["advice"]] == ["ok"] * 9, advice
    assert advice == json.loads(served, object_hook=without_seconds), "the command line and HTTP disagree"
    print(f"The command line and HTTP agree on all nine algorithms, with model {advice['model_version']}.")


if __name__ == "__main__":
    main(sys.argv[1:])
