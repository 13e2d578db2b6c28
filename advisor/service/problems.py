"""Every refusal as problem+json (RFC 9457), with the words and the code that the command line gives."""

import logging
import traceback
from http import HTTPStatus
from http.client import responses
from typing import Any

from fastapi import Request
from fastapi.responses import Response
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from advisor.errors import AdvisorError, InputError

MEDIA_TYPE = "application/problem+json"
RETRY_AFTER = {"Retry-After": "2"}

# Under uvicorn's general logger, whose handler and level it takes however the app is started.
log = logging.getLogger("uvicorn.error.advisor")

# Any other InputError is 422, and any other error 500.
_STATUSES = {
    "bad_upload": 400,
    "unauthorized": 401,
    "learning_off": 403,
    "no_such_job": 404,
    "no_such_dataset": 404,
    "upload_too_slow": 408,
    "store_busy": 409,
    "nothing_to_roll_back": 409,
    "no_report": 409,
    "not_cancellable": 409,
    "upload_too_large": 413,
    "queue_full": 429,
    "abandoned": 499,
    "worker_lost": 503,
    "deadline_exceeded": 504,
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: RETRY_AFTER, 503: RETRY_AFTER}


class Problem(BaseModel):
    title: str = Field(examples=["Unprocessable Entity"])
    status: int = Field(examples=[422])
    code: str = Field(description="Stable, for programs.", examples=["unknown_option"])
    detail: str = Field(description="The cause and the fix.", examples=["Unknown option 'metrc'. Did you mean metric?"])


def unexpected(error: BaseException) -> tuple[AdvisorError, str]:
    """The error to show, and a log entry without the exception's message, which may quote a cell."""
    trace = "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__
    return AdvisorError("internal_error", "The service failed on this request. Its log says where."), trace


def as_problem(error: Exception) -> Problem:
    if isinstance(error, HTTPException):
        status = HTTPStatus(error.status_code)
        return Problem(title=status.phrase, status=status, code=status.name.lower(), detail=f"{status.description}.")
    if not isinstance(error, AdvisorError):
        error, trace = unexpected(error)
        log.error("Unexpected error\n%s", trace)
    number = _STATUSES.get(error.code, 422 if isinstance(error, InputError) else 500)
    return Problem(
        title=responses.get(number, "Client Closed Request"), status=number, code=error.code, detail=error.message
    )


async def answer_with_problem(_: Request, error: Exception) -> Response:
    problem = as_problem(error)
    headers = error.headers if isinstance(error, HTTPException) else _HEADERS.get(problem.status)
    return Response(problem.model_dump_json(), problem.status, headers, MEDIA_TYPE)


def problem_responses(*statuses: int) -> dict[int | str, dict[str, Any]]:
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    codes = {status: [code for code in _STATUSES if _STATUSES[code] == status] for status in statuses}
    refused = "the table or an option is refused"
    return {status: {"description": " or ".join(codes[status]) or refused, "content": content} for status in statuses}


UPLOAD_PROBLEMS = problem_responses(400, 401, 408, 413, 422, 429, 503, 504)
