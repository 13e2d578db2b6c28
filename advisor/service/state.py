"""The parts of a running service, which every route reaches through the request."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Annotated

from fastapi import Depends, FastAPI, Request

from advisor.knowledge.base import KnowledgeBase
from advisor.service.jobs import AdviceJobs
from advisor.service.learner import Learner
from advisor.service.metrics import Metrics
from advisor.service.scratch import sweep_scratch_folders
from advisor.service.settings import Settings
from advisor.service.workers import RequestWorkers


class Service:
    def __init__(self, settings: Settings, knowledge: KnowledgeBase) -> None:
        self.settings = settings
        self.knowledge = knowledge
        self.workers = RequestWorkers(settings, knowledge.home)
        self.advice_jobs = AdviceJobs(settings)
        self.learner = Learner(settings, knowledge)
        self.metrics = Metrics(self.workers)

    @asynccontextmanager
    async def lifespan(self, _: FastAPI) -> AsyncIterator[None]:
        sweep_scratch_folders()
        async with AsyncExitStack() as stack:
            for close in (self.workers.close, self.advice_jobs.close, self.learner.close):
                stack.push_async_callback(close)
            await self.workers.start()
            if self.settings.token:  # without one, the service never writes to the store
                await self.learner.start()
            yield


async def _service(request: Request) -> Service:
    return request.app.state.service


Running = Annotated[Service, Depends(_service)]
