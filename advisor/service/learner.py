"""Runs the stored learning jobs one at a time, in a process of their own that gives way to advice."""

import asyncio
import time
from contextlib import suppress
from functools import partial

from advisor.advice.registry import is_outdated
from advisor.collection.accept import Accepted
from advisor.collection.learn import Learning, LearnOptions, learn
from advisor.collection.learning_jobs import LearningJob, LearningJobs
from advisor.collection.privacy import make_store_private
from advisor.errors import AdvisorError
from advisor.knowledge.base import KnowledgeBase
from advisor.service import tasks
from advisor.service.jobs import Job, ProgressFile
from advisor.service.problems import as_problem, log
from advisor.service.scratch import scratch_folder
from advisor.service.settings import Settings
from advisor.service.workers import START_SECONDS, call_guarded
from advisor.trials.cluster import MEMORY_LIMIT_BYTES
from advisor.trials.worker import Worker

NICENESS = 15
MAX_WORKERS_LOST = 3
BACKSTOP_SECONDS = 86400  # beyond a job's own time limit, which starts only once the store is free
PAUSE_AFTER_FAULT_SECONDS = 30


class Learner:
    def __init__(self, settings: Settings, knowledge: KnowledgeBase) -> None:
        self._settings, self._knowledge = settings, knowledge
        self._jobs = LearningJobs(knowledge.store.home)
        self._running: dict[str, ProgressFile] = {}
        self._more = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    async def start(self) -> None:
        self._task = asyncio.create_task(self._work())

    async def close(self) -> None:
        """A job that is cut short stays pending, and resumes at the next start."""
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def pending(self) -> list[LearningJob]:
        return await asyncio.to_thread(self._jobs.pending)

    async def submit(
        self, dataset: Accepted | None = None, algorithms: tuple[str, ...] = (), seconds: float | None = None
    ) -> Job:
        limit = self._settings.learning_seconds
        job = LearningJob(dataset=dataset, algorithms=algorithms, time_limit_seconds=min(limit, seconds or limit))
        await asyncio.to_thread(self._jobs.add, job)
        self._more.set()
        return self._view(job)

    async def get(self, job_id: str) -> Job | None:
        job = await asyncio.to_thread(self._jobs.get, job_id)
        return self._view(job) if job else None

    def _view(self, job: LearningJob) -> Job:
        view = Job(id=job.id, kind="learning", status="queued", dataset=job.dataset)
        if job.result:
            return view.model_copy(update={"status": "done", "result": job.result})
        if job.error:
            return view.model_copy(update={"status": "failed", "error": as_problem(AdvisorError(*job.error))})
        if progress := self._running.get(job.id):
            return view.model_copy(update={"status": "running", "progress": progress.read()})
        return view

    async def _work(self) -> None:
        with suppress(AdvisorError, OSError):  # requests report a damaged store
            await asyncio.to_thread(make_store_private, self._knowledge.store.home)
            if await asyncio.to_thread(is_outdated, self._knowledge.home) and not await self.pending():
                await self.submit()
        while True:
            self._more.clear()
            try:
                for job in await self.pending():
                    await self._run(job)
                if await self.pending():
                    continue
            except Exception as error:  # a full disk, say; the jobs are still there when it has passed
                log.error("Learning is paused: %s", as_problem(error).detail)
                await asyncio.sleep(PAUSE_AFTER_FAULT_SECONDS)
            else:
                await self._more.wait()

    async def _run(self, job: LearningJob) -> None:
        if not await asyncio.to_thread(self._jobs.get, job.id):
            return  # forgotten while it waited
        try:
            changes: dict[str, object] = {"result": await self._learn(job), "finished_at": time.time()}
        except AdvisorError as error:
            # A signal to the whole process group ends the worker just before the service, and that is no failure.
            if error.code == "worker_lost" and job.workers_lost + 1 < MAX_WORKERS_LOST:
                changes = {"workers_lost": job.workers_lost + 1}
            else:
                changes = {"error": (error.code, error.message), "finished_at": time.time()}
        await asyncio.to_thread(self._jobs.update, job, **changes)
        await asyncio.to_thread(self._jobs.prune)
        self._running.clear()

    async def _learn(self, job: LearningJob) -> Learning:
        options = LearnOptions(algorithms=job.algorithms, time_limit_seconds=job.time_limit_seconds)
        worker, seconds = Worker(memory_bytes=MEMORY_LIMIT_BYTES), job.time_limit_seconds + BACKSTOP_SECONDS
        with scratch_folder() as folder:
            progress = self._running[job.id] = ProgressFile(folder)
            work = partial(learn, self._knowledge, job.content_hashes, options, progress)
            try:
                await asyncio.to_thread(call_guarded, worker, START_SECONDS, tasks.settle_in, None, NICENESS)
                return await asyncio.to_thread(call_guarded, worker, seconds, work, folder)
            finally:
                await asyncio.to_thread(worker.close)
