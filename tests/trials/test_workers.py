import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest

from advisor.algorithms import ALGORITHMS, Shape
from advisor.trials.candidate import Candidate
from advisor.trials.evaluator import Evaluator
from advisor.trials.splits import make_splits
from advisor.trials.trial import Request
from advisor.trials.worker import Worker, WorkerClosed, WorkerLost, Workers
from tests.samples import make_dataset


def test_a_worker_is_started_again_after_it_hangs_or_crashes():
    with Worker() as worker:
        with pytest.raises(WorkerLost, match="timeout"):
            worker.call(time.sleep, 600, wall_seconds=0.2)
        with pytest.raises(WorkerLost, match="exit code 3"):
            worker.call(os._exit, 3, wall_seconds=60)
        with pytest.raises(ZeroDivisionError):
            worker.call(lambda: 1 / 0, wall_seconds=60)
        assert worker.call(lambda: print("noise") or 1, wall_seconds=60) == 1


def test_closing_ends_a_call_under_way():
    with ThreadPoolExecutor() as pool, Worker() as worker:
        worker.call(abs, 1, wall_seconds=60)
        call = pool.submit(worker.call, time.sleep, 600, wall_seconds=600)
        time.sleep(0.1)
        worker.close()
        assert isinstance(call.exception(timeout=30), WorkerClosed)


def test_a_busy_worker_leaves_with_a_parent_that_is_killed():
    script = (
        "import os, time; from advisor.trials.worker import Worker; w = Worker(); "
        "print(w.call(os.getpid, wall_seconds=60), flush=True); w.call(time.sleep, 600, wall_seconds=600)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    give_up = time.monotonic() + 30
    while (alive := worker.is_running() and worker.status() != psutil.STATUS_ZOMBIE) and time.monotonic() < give_up:
        time.sleep(0.05)
    assert not alive


def test_a_trial_runs_once_and_its_rows_are_forgotten_afterwards():
    dataset = make_dataset()
    candidate, split = (
        Candidate.of(ALGORITHMS["knn"], Shape.of(dataset)),
        make_splits(dataset, 3, np.random.RandomState(0))[0],
    )

    def matrices_held():
        return len(sys.modules["advisor.trials.fitting"]._matrices), os.getpid()

    with Evaluator(dataset) as evaluator:
        assert evaluator.evaluate(Request(candidate, {}, split)) is evaluator.evaluate(Request(candidate, {}, split))
        held, process = evaluator.call(matrices_held).result()
    with Workers() as workers:
        assert (held, workers.call(matrices_held, wall_seconds=60)) == (1, (0, process))
