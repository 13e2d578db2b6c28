"""Learning that the service has promised to do: a file for each job, so that jobs survive a restart."""

import re
import secrets
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from advisor.collection.accept import Accepted
from advisor.collection.learn import Learning
from advisor.errors import StoreError
from advisor.knowledge.damage import Damage, warn_once
from advisor.knowledge.files import files_named, locked, remove_files, replace_file, unfinished_writes

FINISHED_JOB_SECONDS = 7 * 86400
_LOCK = "jobs"
_JOB_ID = "[0-9a-f]{32}"
_JOB_FILE = rf"{_JOB_ID}\.json"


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

    def _read(self, path: Path) -> LearningJob | Damage | None:
        try:
            job = LearningJob.model_validate_json(path.read_bytes())
        except FileNotFoundError, NotADirectoryError:
            return None
        except OSError, ValidationError:
            job = None
        if job and job.id == path.stem:
            return job
        return Damage(str(path), f"Can't read the job {path}. Delete it, and send its table again if it is unmeasured.")

    def get(self, job_id: str) -> LearningJob | None:
        job = self._read(self._path(job_id)) if re.fullmatch(_JOB_ID, job_id) else None
        if isinstance(job, Damage):
            raise StoreError("job_unreadable", job.message)
        return None if job is None or job.expired else job

    def _all(self) -> list[LearningJob | Damage | None]:
        return [self._read(path) for path in files_named(self._folder, _JOB_FILE)]

    def _sound(self) -> list[LearningJob]:
        return [job for job in self._all() if isinstance(job, LearningJob)]

    def damage(self) -> list[Damage]:
        return [damage for damage in self._all() if isinstance(damage, Damage)]

    def files(self) -> list[Path]:
        return [*(self._path(job.id) for job in self._sound()), *unfinished_writes(self._folder, _JOB_FILE)]

    def pending(self) -> list[LearningJob]:
        for damage in self.damage():
            warn_once(damage)
        return sorted((job for job in self._sound() if job.finished_at is None), key=lambda job: job.created_at)

    def prune(self) -> None:
        """Remove expired and half-written jobs."""
        with locked(self._home, _LOCK):
            expired = [self._path(job.id) for job in self._sound() if job.expired]
            remove_files(*expired, *unfinished_writes(self._folder, _JOB_FILE))

    def forget(self, content_hash: str, name: str) -> None:
        """Remove the jobs that mention a dataset, damaged ones too."""
        self.prune()
        with locked(self._home, _LOCK):
            for job in self._sound():
                if content_hash in job.content_hashes or (job.result and name in job.result.unreadable):
                    remove_files(self._path(job.id))
            for path in (Path(damage.path) for damage in self.damage()):
                with suppress(OSError):
                    if f'"content_hash":"{content_hash}"'.encode() in path.read_bytes():
                        remove_files(path)
