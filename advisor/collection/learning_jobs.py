"""Learning that the service has promised to do: a file for each job, so that jobs survive a restart."""

import secrets
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from advisor.collection.accept import Accepted
from advisor.collection.learn import Learning
from advisor.knowledge.files import locked, replace_file

FINISHED_JOB_SECONDS = 7 * 86400
_LOCK = "jobs"


def new_job_id() -> str:
    return secrets.token_hex(16)


class LearningJob(BaseModel):
    id: str = Field(default_factory=new_job_id)
    dataset: Accepted | None = None  # none where the job only retrains
    algorithms: tuple[str, ...] = ()
    time_limit_seconds: float
    created_at: float = Field(default_factory=time.time)
    finished_at: float | None = None
    workers_lost: int = 0
    result: Learning | None = None
    error: tuple[str, str] | None = None  # its code and message

    @property
    def content_hashes(self) -> list[str]:
        return [self.dataset.content_hash] if self.dataset else []

    @property
    def expired(self) -> bool:
        return self.finished_at is not None and time.time() > self.finished_at + FINISHED_JOB_SECONDS


class LearningJobs:
    def __init__(self, home: Path) -> None:
        self._home, self._folder = home, home / "jobs"

    def _path(self, job_id: str) -> Path:
        return self._folder / f"{job_id}.json"

    def add(self, job: LearningJob) -> None:
        with locked(self._home, _LOCK):
            replace_file(self._path(job.id), job.model_dump_json().encode())

    def update(self, job: LearningJob, **changes: Any) -> None:
        """A job that was forgotten meanwhile stays forgotten."""
        with locked(self._home, _LOCK):
            if self._path(job.id).exists():
                replace_file(self._path(job.id), job.model_copy(update=changes).model_dump_json().encode())

    def get(self, job_id: str) -> LearningJob | None:
        with suppress(OSError, ValidationError):  # no such job, or one from a version that this one can't read
            if job_id.isalnum():
                job = LearningJob.model_validate_json(self._path(job_id).read_bytes())
                return None if job.expired else job
        return None

    def _all(self) -> list[LearningJob]:
        return [job for path in self._folder.glob("*.json") if (job := self.get(path.stem))]

    def pending(self) -> list[LearningJob]:
        return sorted((job for job in self._all() if job.finished_at is None), key=lambda job: job.created_at)

    def prune(self, forgotten: dict[str, str] | None = None) -> None:
        """Remove expired and half-written jobs, and those that mention a forgotten dataset (its hash and name)."""
        gone = forgotten or {}
        with locked(self._home, _LOCK):
            wanted = {
                self._path(job.id)
                for job in self._all()
                if gone.keys().isdisjoint(job.content_hashes)
                and not (job.result and job.result.unreadable.keys() & gone.values())
            }
            for path in set(self._folder.glob("*")) - wanted:
                path.unlink()
