"""Notes each finished fit in a file. A run that was killed then makes the same choices again, without fitting."""

import hashlib
import json
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from advisor.knowledge.locations import home_folder
from advisor.tables import Dataset
from advisor.trials.evaluator import Deadline, Evaluator
from advisor.trials.trial import Request, Trial
from advisor.tuning.options import TuningOptions

_FIGURES = ("training_scores", "trees", "fit_seconds", "predict_seconds", "prepare_seconds")


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:24]


class Journal:
    """It holds scores and times, and nothing of the table. A disk that can't take it costs no run."""

    def __init__(self, path: Path, *, resume: bool) -> None:
        self.path, self.trials, self._lock = path, dict[str, Trial](), Lock()
        if not resume:
            self.delete()
        with suppress(OSError):
            for line in path.read_bytes().splitlines() if resume else ():
                with suppress(ValueError):  # the line that was being written
                    key, scores, figures = json.loads(line)
                    self.trials[key] = Trial(scores={name: np.array(own) for name, own in scores.items()}, **figures)

    @classmethod
    def of(cls, dataset: Dataset, options: TuningOptions, *, resume: bool) -> Journal:
        """A run may go on with another budget, length or number of cores."""
        asked = replace(options, budget_seconds=0, trials=None, n_jobs=None, scheduler=None)
        name = _digest((dataset.content_hash(), asked, version("tune-advisor"), version("scikit-learn")))
        return cls(home_folder() / "tuning" / f"{name}.jsonl", resume=resume)

    def add(self, key: str, trial: Trial) -> None:
        scores = {name: own.tolist() for name, own in trial.scores.items()}
        line = json.dumps([key, scores, {name: getattr(trial, name) for name in _FIGURES}])
        with self._lock, suppress(OSError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("a") as file:
                file.write(f"\n{line}")  # the break comes first, to end a line that was cut short

    def delete(self) -> None:
        with suppress(OSError):
            self.path.unlink()


class JournalledEvaluator(Evaluator):
    def __init__(self, dataset: Dataset, journal: Journal, **options: Any) -> None:
        super().__init__(dataset, **options)
        self._journal = journal

    def _run(self, request: Request, deadline: Deadline) -> Trial:
        if known := self._journal.trials.get(key := _digest(request.key)):
            return known
        trial = super()._run(request, deadline)
        if not trial.failure and trial.predictions is None:
            self._journal.add(key, trial)
        return trial
