"""Advice, previews and jobs."""

import asyncio
import re
from collections.abc import Coroutine
from contextlib import ExitStack
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, Request
from fastapi.responses import HTMLResponse, Response

from advisor.advice.result import Advice
from advisor.errors import InputError
from advisor.reports.html import render_document
from advisor.service import tasks
from advisor.service.access import Credentials, allow_advice, require_token
from advisor.service.example_advice import EXAMPLE_ADVICE
from advisor.service.jobs import Job, ProgressFile, job_accepted
from advisor.service.options import AdviceForm, TableForm
from advisor.service.problems import UPLOAD_PROBLEMS, problem_responses
from advisor.service.state import Running
from advisor.service.uploads import receive_upload, upload_schema
from advisor.tables import TablePreview, preview_table

router = APIRouter(prefix="/v1", dependencies=[Depends(allow_advice)])

_TOKEN_IS_OPTIONAL: dict[str, Any] = {"security": [{}]}
_PREFER = "`respond-async` asks for a job. With `lease=120` beside it, a job that nobody reads for 120 s is cancelled."


def _abandoned() -> InputError:
    return InputError("abandoned", "The client left before the answer was ready.")


def _lease_seconds(preferences: list[str]) -> int | None:
    """A preference that is not understood is passed over, as RFC 7240 asks."""
    leases = (re.fullmatch(r"lease=([1-9][0-9]{0,5})", preference) for preference in preferences)
    return next((int(lease[1]) for lease in leases if lease), None)


async def _unless_abandoned[T](request: Request, work: Coroutine[Any, Any, T]) -> T:
    """Once the body is read, the only message left to receive is that the client has gone."""
    working, gone = asyncio.create_task(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([working, gone], return_when=asyncio.FIRST_COMPLETED)
    finally:
        gone.cancel()
        working.cancel()
        await asyncio.wait([working])
    if working.cancelled():
        raise _abandoned()
    return working.result()


@router.post(
    "/advice",
    response_model=Advice,
    responses={
        200: {"content": {"application/json": {"example": EXAMPLE_ADVICE.model_dump(mode="json")}}},
        202: {"model": Job, "description": "A job, if one was preferred."},
        **UPLOAD_PROBLEMS,
    },
    openapi_extra=upload_schema(AdviceForm) | _TOKEN_IS_OPTIONAL,
)
async def advise(
    request: Request,
    service: Running,
    prefer: Annotated[str, Header(description=_PREFER, examples=["respond-async"])] = "",
) -> Advice | Response:
    """Say for each algorithm whether tuning will pay on a table. The table is not kept."""
    with ExitStack() as admission:
        folder = admission.enter_context(service.workers.admit())
        upload = await receive_upload(request, folder, service.settings)
        if await request.is_disconnected():  # nobody would learn a job's id, so nobody could cancel it
            raise _abandoned()
        form, progress = AdviceForm.parse(upload.options), ProgressFile(folder)
        question = upload.path, upload.file_name, form.table_options(), form.advice_options()
        on_start = partial(progress, "Reading", 0, 1)
        work = service.workers.run(
            folder,
            tasks.advise_on_file,
            *question,
            service.knowledge.home,
            progress,
            service.workers.fair_jobs,
            on_start=on_start,
        )
        preferences = re.split(r"[\s,;]+", prefer.lower())
        if "respond-async" not in preferences:
            return (await _unless_abandoned(request, work)).advice
        lease = _lease_seconds(preferences)
        job = service.advice_jobs.start(work, progress, admission.pop_all(), lease)
        return job_accepted(job, {"Preference-Applied": f"respond-async, lease={lease}" if lease else "respond-async"})


@router.post("/preview", responses=UPLOAD_PROBLEMS, openapi_extra=upload_schema(TableForm) | _TOKEN_IS_OPTIONAL)
async def preview(request: Request, service: Running) -> TablePreview:
    """Show how each column of a table will be read. The table is not kept."""
    with service.workers.admit() as folder:
        upload = await receive_upload(request, folder, service.settings)
        options = TableForm.parse(upload.options).table_options()
        return await _unless_abandoned(request, service.workers.run(folder, preview_table, upload.path, options))


@router.get("/jobs/{id}", responses=problem_responses(401, 403, 404), openapi_extra=_TOKEN_IS_OPTIONAL)
async def get_job(id: str, service: Running, credentials: Credentials) -> Job:
    """A job's progress, and then its result. A learning job needs the token."""
    if job := service.advice_jobs.get(id):
        return job
    if job := await service.learner.get(id):
        await require_token(service, credentials)
        return job
    raise InputError("no_such_job", "There is no such job. It may have expired: send the request again.")


@router.delete("/jobs/{id}", responses=problem_responses(401, 403, 404, 409), openapi_extra=_TOKEN_IS_OPTIONAL)
async def cancel_job(job: Annotated[Job, Depends(get_job)], service: Running) -> Job:
    """Cancel an advice job. Answers once its place is free and its table deleted. One that has ended stays as it is."""
    if job.kind != "advice":
        raise InputError("not_cancellable", "Only an advice job can be cancelled. Learning ends at its time_limit.")
    return await service.advice_jobs.cancel(job.id) or job


@router.get(
    "/jobs/{id}/report",
    response_class=HTMLResponse,
    responses=problem_responses(401, 403, 404, 409),
    openapi_extra=_TOKEN_IS_OPTIONAL,
)
async def get_report(job: Annotated[Job, Depends(get_job)]) -> str:
    """A finished advice job as one HTML file."""
    if not (isinstance(job.result, Advice) and job.origin):
        raise InputError("no_report", "Only an advice job that is done has a report.")
    return await asyncio.to_thread(render_document, job.result, job.origin)
