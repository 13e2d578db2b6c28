"""Builds the HTTP service."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request
from starlette.exceptions import HTTPException

from advisor.advice.result import Advice
from advisor.errors import AdvisorError
from advisor.knowledge.base import KnowledgeBase
from advisor.service import tasks
from advisor.service.options import AdviceForm
from advisor.service.problems import answer_with_problem
from advisor.service.settings import Settings, read_settings
from advisor.service.uploads import receive_upload, upload_schema
from advisor.service.workers import Workers


def create_app(settings: Settings | None = None, knowledge: KnowledgeBase | None = None) -> FastAPI:
    settings, home = settings or read_settings(), (knowledge or KnowledgeBase.default()).home
    workers = Workers(settings, home)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        await workers.start()
        yield
        await workers.close()

    app = FastAPI(title="tune-advisor", lifespan=lifespan)
    app.add_exception_handler(AdvisorError, answer_with_problem)
    app.add_exception_handler(HTTPException, answer_with_problem)

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.post("/v1/advice", openapi_extra=upload_schema(AdviceForm))
    async def advice(request: Request) -> Advice:
        with workers.admit() as folder:
            upload = await receive_upload(request, folder, settings)
            form = AdviceForm.parse(upload.options)
            arguments = upload.path, form.table_options(), form.advice_options(), home, None
            return await workers.run(folder, tasks.advise_on_file, *arguments)

    return app
