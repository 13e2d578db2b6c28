"""What runs in a worker process."""

import contextlib
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from advisor.advice.advise import Question, advise_dataset
from advisor.advice.options import AdviceOptions
from advisor.collection.accept import Accepted, accept
from advisor.errors import AdvisorError, InputError
from advisor.features.describe import OnProgress
from advisor.knowledge.base import KnowledgeBase
from advisor.reports.origin import Origin
from advisor.service.jobs import Answer
from advisor.service.options import LearningForm, require_plain_values
from advisor.service.problems import unexpected
from advisor.tables import TableOptions, load_dataset
from advisor.text import addressing


class TaskCrashed(Exception):
    """Carries the error to show and the entry for the service's log."""


def settle_in(niceness: int) -> None:
    """Give way to the event loop."""
    if hasattr(os, "nice"):
        os.nice(niceness)


def warm(home: Path | None) -> None:
    """Pay for the imports, the model and a worker for the fits now. A fault is left for a request to report."""
    rows = np.random.default_rng(0).normal(size=(40, 3))
    with contextlib.suppress(Exception):
        dataset = load_dataset(rows, TableOptions(), np.arange(40) % 2)
        advise_dataset(dataset, AdviceOptions(algorithms=("lightgbm", "xgboost")), home=home, n_jobs=1)


def guarded[T](function: Callable[..., T], scratch: Path | None, *args: Any) -> T:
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
    file_name: str,
    table_options: TableOptions,
    options: AdviceOptions,
    home: Path | None,
    on_progress: OnProgress | None,
    n_jobs: int,
) -> Answer:
    dataset = load_dataset(path, table_options)
    require_plain_values(Question.of(dataset, options).baseline)
    advice = advise_dataset(dataset, options, home=home, n_jobs=n_jobs, on_progress=on_progress)
    return Answer(advice, Origin.of(file_name, dataset, table_options))


def accept_file(path: Path, name: str, form: LearningForm, knowledge: KnowledgeBase) -> Accepted:
    dataset = load_dataset(path, form.table_options())
    return accept(knowledge, dataset, name, family=form.family, algorithms=form.algorithm, dry_run=form.dry_run)
