"""What every request gets: safe headers, the log line, the metrics, and a last resort for errors."""

import asyncio
import time
from contextlib import suppress

from fastapi import Request
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from advisor.reports.html import content_policy
from advisor.service.metrics import Metrics
from advisor.service.problems import answer_with_problem, log

DRAIN_SECONDS = 5
UNLOGGED = ("GET /healthz", "GET /metrics")


def page_policy(frame_ancestors: str = "'none'") -> str:
    """The content policy of every reply that sets none itself."""
    return content_policy("'self'") + f"; frame-ancestors {frame_ancestors}"


def _route(scope: Scope) -> str:
    """The template, never the path: that may hold a job's id or a dataset's name."""
    route = scope.get("route")
    return f"{scope['method']} {route.path}" if scope["method"] in getattr(route, "methods", ()) and route else "other"


def _cuts_off_upload(scope: Scope) -> bool:
    """An early answer closes such a connection under the client, which then sees a reset in place of our reason."""
    headers = Headers(scope=scope)
    return headers.get("connection", "").lower() == "close" and "expect" not in headers


class RequestMiddleware:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics
        self._headers = {
            "Content-Security-Policy": page_policy(),
            "X-Content-Type-Options": "nosniff",
            "Referrer-Policy": "no-referrer",
            "Cache-Control": "no-store",
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status, unread = time.perf_counter(), 0, True

        async def receive_and_note() -> Message:
            nonlocal unread
            message = await receive()
            unread = message.get("more_body", False)
            return message

        async def send_and_note(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                headers = MutableHeaders(scope=message)
                for name, value in self._headers.items():
                    headers.setdefault(name, value)
                if status >= 400 and _cuts_off_upload(scope):
                    with suppress(TimeoutError):
                        async with asyncio.timeout(DRAIN_SECONDS):
                            while unread:
                                await receive_and_note()
            await send(message)

        try:
            await self._app(scope, receive_and_note, send_and_note)
        except Exception as error:  # not passed on, since the server would log its message
            response = await answer_with_problem(Request(scope), error)
            if not status:
                await response(scope, receive, send_and_note)
        route, seconds = _route(scope), time.perf_counter() - started
        self._metrics.requests.labels(route, status).inc()
        self._metrics.seconds.labels(route).observe(seconds)
        if route not in UNLOGGED and status != 429:  # the metrics count these, which would flood the log
            log.info("%s %d %.3f s", route, status, seconds)
