"""Stand-ins for the tasks that run in the worker."""

import os
import signal
import tempfile
import time
from pathlib import Path

from advisor.service.tasks import accept_file, advise_on_file
from advisor.trials.worker import Workers


def estimate_only(path, name, form, knowledge):
    return accept_file(path, name, form.model_copy(update={"dry_run": True}), knowledge)


def fit_for_ever(started):
    Path(started).touch()
    while True:
        time.sleep(1)


def misbehave(path, *arguments):
    """The upload says how."""
    order, _, detail = path.read_bytes().partition(b" ")
    tempfile.mkstemp()
    if order == b"die":
        os.kill(os.getpid(), signal.SIGTERM)
    if order == b"raise":
        raise ValueError(f"could not convert {detail.decode()}")
    if order == b"allocate":
        bytearray(int(detail))
    if order == b"fit":
        Workers().call(fit_for_ever, detail.decode(), wall_seconds=600)
    while order == b"hold" and not Path(detail.decode()).exists():
        time.sleep(0.02)
    path.write_bytes((Path(__file__).parents[1] / "tables/inputs/clean.csv").read_bytes())
    return advise_on_file(path, *arguments)


def stay_cold(_):
    pass
