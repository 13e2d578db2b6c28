"""What runs in a worker process."""

import contextlib
import multiprocessing
import os
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from advisor.advice.advise import advise_dataset
from advisor.advice.options import AdviceOptions
from advisor.advice.registry import active_model
from advisor.advice.result import Advice
from advisor.algorithms import ALGORITHMS
from advisor.collection.accept import Accepted, accept
from advisor.errors import AdvisorError, InputError
from advisor.features.describe import OnProgress
from advisor.knowledge.base import KnowledgeBase
from advisor.service.options import LearningForm
from advisor.service.problems import unexpected
from advisor.tables import TableOptions, load_dataset
from advisor.text import addressing
from advisor.trials.fitting import warm_up

T = TypeVar("T")


class TaskCrashed(Exception):
    """Carries the error to show and the entry for the service's log."""


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def settle_in(niceness: int) -> None:
    """Give way to the event loop, and don't outlive a service that is killed."""
    if hasattr(os, "nice"):
        os.nice(niceness)
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def warm(home: Path | None) -> None:
    """Pay for the imports and the model now. A fault is left for a request to report."""
    for name in ALGORITHMS:
        with contextlib.suppress(Exception):
            warm_up(name)
    rows = np.random.default_rng(0).normal(size=(40, 3))
    with contextlib.suppress(Exception):
        dataset = load_dataset(rows, TableOptions(), np.arange(40) % 2)
        advise_dataset(dataset, AdviceOptions(effort="quick"), model=active_model(home), threads=1)


def guarded(function: Callable[..., T], scratch: Path | None, *args: Any) -> T:
    """Temporary files go to `scratch`, which the service removes even if this process is killed."""
    tempfile.tempdir = str(scratch) if scratch else None
    try:
        with addressing("http"):
            return function(*args)
    except AdvisorError:
        raise
    except MemoryError:
        message = "The table needs more memory than this service allows. Send a random sample of its rows."
        raise InputError("out_of_memory", message) from None
    except Exception as error:
        raise TaskCrashed(*unexpected(error)) from None
    finally:
        tempfile.tempdir = None


def advise_on_file(
    path: Path,
    table_options: TableOptions,
    options: AdviceOptions,
    home: Path | None,
    on_progress: OnProgress | None,
    threads: int,
) -> Advice:
    dataset = load_dataset(path, table_options)
    return advise_dataset(dataset, options, model=active_model(home), threads=threads, on_progress=on_progress)


def accept_file(path: Path, name: str, form: LearningForm, knowledge: KnowledgeBase) -> Accepted:
    dataset = load_dataset(path, form.table_options())
    return accept(knowledge, dataset, name, family=form.family, algorithms=form.algorithm, dry_run=form.dry_run)
