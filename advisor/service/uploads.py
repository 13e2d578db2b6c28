"""Streams an upload to disk, within a size and a time."""

import asyncio
import shutil
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fastapi import Request
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect

from advisor.errors import InputError
from advisor.service.options import Form
from advisor.service.settings import Settings

FILE_FIELD = "file"
MAX_FIELDS = 5000  # the page sends one for each column whose role was changed
_HOW = "Send the table as the body, or as a multipart file named 'file'."
_EXAMPLE = "age,plan,churned\n" + "".join(f"{20 + row * 7 % 45},{'AB'[row % 2]},{row % 3 // 2}\n" for row in range(40))


@dataclass(frozen=True)
class Upload:
    path: Path  # our own name, in a folder of its own
    file_name: str
    options: list[tuple[str, str]]


async def _next_chunk(stream: AsyncIterator[bytes], idle_seconds: float) -> bytes:
    """Empty at the end of the body."""
    try:
        async with asyncio.timeout(idle_seconds):
            return await anext(stream, b"")
    except TimeoutError:
        message = f"The upload stalled: nothing arrived for {idle_seconds:g} s. Send it again."
        raise InputError("upload_too_slow", message) from None


async def _chunks(request: Request, settings: Settings) -> AsyncGenerator[bytes]:
    max_mb = settings.max_upload_mb
    message = f"The upload is over this service's limit of {max_mb:g} MB. Gzip it, or send a random sample of its rows."
    declared, size = request.headers.get("content-length", ""), 0
    if declared.isdecimal() and int(declared) > max_mb * 1e6:
        raise InputError("upload_too_large", message)
    async with aclosing(request.stream()) as stream:
        while chunk := await _next_chunk(stream, settings.upload_idle_seconds):
            size += len(chunk)
            if size > max_mb * 1e6:
                raise InputError("upload_too_large", message)
            yield chunk


async def _save_multipart(request: Request, chunks: AsyncGenerator[bytes], path: Path) -> Upload:
    try:
        form = await MultiPartParser(request.headers, chunks, max_files=1, max_fields=MAX_FIELDS).parse()
    except MultiPartException as error:
        raise InputError("bad_upload", f"{error.message} {_HOW}") from None
    try:
        file = form.get(FILE_FIELD)
        if not isinstance(file, UploadFile):
            raise InputError("bad_upload", f"The form has no file named 'file'. {_HOW}")
        with path.open("wb") as out:
            await asyncio.to_thread(shutil.copyfileobj, file.file, out)
        fields = [(name, value) for name, value in form.multi_items() if isinstance(value, str)]
        name = (file.filename or "").replace("%22", '"')  # as the HTML standard has browsers send a quote
        return Upload(path, name, [*request.query_params.multi_items(), *fields])
    finally:
        await form.close()


async def receive_upload(request: Request, folder: Path, settings: Settings) -> Upload:
    """Any body but a multipart form is the table itself: `curl --data-binary` calls a CSV a form, for one."""
    path, chunks = folder / "table", _chunks(request, settings)
    try:
        async with asyncio.timeout(settings.upload_seconds):
            if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
                return await _save_multipart(request, chunks, path)
            with path.open("wb") as out:
                async for chunk in chunks:
                    await asyncio.to_thread(out.write, chunk)
            return Upload(path, "", request.query_params.multi_items())
    except TimeoutError:
        message = f"The upload took over {settings.upload_seconds:g} s. Gzip it, or send a random sample of its rows."
        raise InputError("upload_too_slow", message) from None
    except ClientDisconnect:
        raise InputError("bad_upload", "The upload was broken off.") from None
    finally:
        await chunks.aclose()


def upload_schema(form: type[Form]) -> dict[str, Any]:
    """The OpenAPI entry of an operation that takes a table, since FastAPI can't infer one from a streamed body."""
    options = form.model_json_schema()["properties"]
    file = {"type": "string", "format": "binary", "description": "CSV, TSV, Parquet, xlsx or ARFF, gzipped or not."}
    fields = {"type": "object", "properties": {FILE_FIELD: file, **options}, "required": [FILE_FIELD]}
    return {
        "parameters": [
            {"name": name, "in": "query", "description": schema["description"], "schema": schema}
            for name, schema in options.items()
        ],
        "requestBody": {
            "required": True,
            "content": {
                "multipart/form-data": {"schema": fields | {"additionalProperties": False}},
                "text/csv": {"schema": {"type": "string"}, "example": _EXAMPLE},
                "application/octet-stream": {"schema": file},
            },
        },
    }
