"""Jobs as a client sees them, and the advice jobs, which live in memory alone."""

import asyncio
from collections.abc import Coroutine
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from fastapi.responses import Response
from pydantic import BaseModel, Field, ValidationError

from advisor.advice.result import Advice, Frozen
from advisor.collection.accept import Accepted
from advisor.collection.learn import Learning
from advisor.collection.learning_jobs import new_job_id
from advisor.service.problems import Problem, as_problem
from advisor.service.settings import Settings

MAX_FINISHED_JOBS = 500


class Progress(BaseModel):
    stage: str = Field(examples=["Probing"])
    done: float
    total: float


class Job(Frozen):
    id: str = Field(description="Unguessable.", examples=["9f1c2b7e54a04d0c8e3b6a1d7c5f2e90"])
    kind: Literal["advice", "learning"]
    status: Literal["queued", "running", "done", "failed"]
    progress: Progress | None = None
    dataset: Accepted | None = Field(default=None, description="The table being learned, and its estimated cost.")
    result: Advice | Learning | None = None
    error: Problem | None = None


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


class AdviceJobs:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._unfinished: dict[str, tuple[asyncio.Task[None], ProgressFile]] = {}
        self._finished: dict[str, Job] = {}

    def start(self, work: Coroutine[Any, Any, Advice], progress: ProgressFile, admission: ExitStack) -> Job:
        """The job takes over the request's place in the queue, and its folder."""
        job = Job(id=new_job_id(), kind="advice", status="queued")
        self._unfinished[job.id] = asyncio.create_task(self._run(job, work, admission)), progress
        return job

    def get(self, job_id: str) -> Job | None:
        if job_id not in self._unfinished:
            return self._finished.get(job_id)
        progress = self._unfinished[job_id][1].read()
        return Job(id=job_id, kind="advice", status="running" if progress else "queued", progress=progress)

    async def close(self) -> None:
        tasks = [task for task, _ in self._unfinished.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _run(self, job: Job, work: Coroutine[Any, Any, Advice], admission: ExitStack) -> None:
        with admission:
            try:
                self._finished[job.id] = job.model_copy(update={"status": "done", "result": await work})
            except Exception as error:
                self._finished[job.id] = job.model_copy(update={"status": "failed", "error": as_problem(error)})
        del self._unfinished[job.id]
        if len(self._finished) > MAX_FINISHED_JOBS:
            del self._finished[next(iter(self._finished))]
        asyncio.get_running_loop().call_later(self._settings.job_seconds, self._finished.pop, job.id, None)
