"""Jobs as a client sees them, and the advice jobs, which live in memory alone."""

import asyncio
from collections.abc import Coroutine
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

from fastapi.responses import Response
from pydantic import BaseModel, Field, InstanceOf, ValidationError
from pydantic.json_schema import SkipJsonSchema

from advisor.advice.result import Advice, Frozen
from advisor.collection.accept import Accepted
from advisor.collection.learn import Learning
from advisor.collection.learning_jobs import new_job_id
from advisor.reports.origin import Origin
from advisor.service.problems import Problem, as_problem
from advisor.service.settings import Settings

MAX_FINISHED_JOBS = 500


class Progress(BaseModel):
    stage: str = Field(examples=["Probing"])
    done: float
    total: float


@dataclass(frozen=True)
class Answer:
    advice: Advice
    origin: Origin


class Job(Frozen):
    id: str = Field(description="Unguessable.", examples=["9f1c2b7e54a04d0c8e3b6a1d7c5f2e90"])
    kind: Literal["advice", "learning"]
    status: Literal["queued", "running", "done", "failed", "cancelled"]
    progress: Progress | None = None
    dataset: Accepted | None = Field(default=None, description="The table being learned, and its estimated cost.")
    result: Advice | Learning | None = None
    error: Problem | None = None
    origin: SkipJsonSchema[InstanceOf[Origin] | None] = Field(default=None, exclude=True)  # for the report alone


def job_accepted(job: Job, headers: dict[str, str] | None = None) -> Response:
    headers = {"Location": f"/v1/jobs/{job.id}", **(headers or {})}
    return Response(job.model_dump_json(), 202, headers, "application/json")


@dataclass(frozen=True)
class ProgressFile:
    """An `on_progress` that crosses from a worker to the service."""

    folder: Path

    def __call__(self, stage: str, done: float, total: float) -> None:
        unfinished = self.folder / "progress.part"
        with suppress(OSError):  # progress is not worth failing for
            unfinished.write_text(Progress(stage=stage, done=done, total=total).model_dump_json())
            unfinished.replace(self.folder / "progress.json")

    def read(self) -> Progress | None:
        with suppress(OSError, ValidationError):
            return Progress.model_validate_json((self.folder / "progress.json").read_bytes())
        return None


@dataclass
class _UnfinishedJob:
    task: asyncio.Task[Answer]
    progress: ProgressFile
    lease_seconds: float | None
    lease: asyncio.TimerHandle | None = None

    def cancel(self) -> None:
        if not self.task.cancelling():  # a second time would interrupt the worker's release
            self.task.cancel()

    def renew_lease(self) -> None:
        self.end_lease()
        if self.lease_seconds:
            self.lease = asyncio.get_running_loop().call_later(self.lease_seconds, self.cancel)

    def end_lease(self) -> None:
        if self.lease:
            self.lease.cancel()


class AdviceJobs:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._unfinished: dict[str, _UnfinishedJob] = {}
        self._finished: dict[str, Job] = {}

    def start(
        self,
        work: Coroutine[Any, Any, Answer],
        progress: ProgressFile,
        admission: ExitStack,
        lease_seconds: float | None = None,
    ) -> Job:
        """The job takes over the request's place and folder. It is cancelled if nobody reads it for `lease_seconds`."""
        job = Job(id=new_job_id(), kind="advice", status="queued")
        self._unfinished[job.id] = unfinished = _UnfinishedJob(asyncio.create_task(work), progress, lease_seconds)
        # A callback, since a task that is cancelled before its first step runs none of its own code.
        unfinished.task.add_done_callback(partial(self._finish, job, admission))
        unfinished.renew_lease()
        return job

    def get(self, job_id: str) -> Job | None:
        if not (unfinished := self._unfinished.get(job_id)):
            return self._finished.get(job_id)
        unfinished.renew_lease()
        progress = unfinished.progress.read()
        return Job(id=job_id, kind="advice", status="running" if progress else "queued", progress=progress)

    async def cancel(self, job_id: str) -> Job | None:
        """Returns once the job's place is free. A job that has ended stays as it is."""
        if unfinished := self._unfinished.get(job_id):
            unfinished.cancel()
            await asyncio.wait([unfinished.task])
        return self._finished.get(job_id)

    async def close(self) -> None:
        await asyncio.gather(*map(self.cancel, self._unfinished))

    def _finish(self, job: Job, admission: ExitStack, task: asyncio.Task[Answer]) -> None:
        with admission:
            self._unfinished.pop(job.id).end_lease()
            self._finished[job.id] = job.model_copy(update=_ending(task))
            self._forget_oldest(self._finished[job.id].status == "cancelled")
            asyncio.get_running_loop().call_later(self._settings.job_seconds, self._finished.pop, job.id, None)

    def _forget_oldest(self, cancelled: bool) -> None:
        """Cancelled jobs are counted apart: they cost nothing to make, and would push out unread results."""
        alike = [job.id for job in self._finished.values() if (job.status == "cancelled") == cancelled]
        if len(alike) > MAX_FINISHED_JOBS:
            del self._finished[alike[0]]


def _ending(task: asyncio.Task[Answer]) -> dict[str, Any]:
    try:
        answer = task.result()
        return {"status": "done", "result": answer.advice, "origin": answer.origin}
    except asyncio.CancelledError:
        return {"status": "cancelled"}
    except Exception as error:
        return {"status": "failed", "error": as_problem(error)}
