"""Builds the HTTP service."""

import logging
from functools import cache, partial
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from advisor.errors import AdvisorError
from advisor.knowledge.base import KnowledgeBase
from advisor.service import advice_routes, learning_routes, page_routes, status_routes
from advisor.service.middleware import RequestMiddleware
from advisor.service.problems import Problem, answer_with_problem
from advisor.service.settings import Settings, read_settings
from advisor.service.state import Service


def _schema(app: FastAPI) -> dict[str, Any]:
    """FastAPI's own, with our Problem in place of its validation error, which no route here can raise."""
    schema = get_openapi(title=app.title, version=app.version, description=app.description, routes=app.routes)
    models = schema["components"]["schemas"]
    models["Problem"] = Problem.model_json_schema()
    for name in ("HTTPValidationError", "ValidationError"):
        models.pop(name, None)
    for operation in (operation for path in schema["paths"].values() for operation in path.values()):
        if "application/json" in operation["responses"].get("422", {}).get("content", {}):
            del operation["responses"]["422"]
    return schema


def create_app(settings: Settings | None = None, knowledge: KnowledgeBase | None = None) -> FastAPI:
    """By default, the settings and the store are those that the environment names."""
    service = Service(settings or read_settings(), knowledge or KnowledgeBase.default())
    app = FastAPI(
        title="tune-advisor",
        version=version("tune-advisor"),
        description="Says in seconds whether tuning a model's hyper-parameters will pay on your table.",
        lifespan=service.lifespan,
        docs_url=None,  # FastAPI's two references load their scripts from elsewhere
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    # The middleware logs each request itself, without the query and without the names and job ids in its path.
    logging.getLogger("uvicorn.access").addFilter(lambda _: False)
    app.state.service = service
    app.openapi = cache(partial(_schema, app))  # type: ignore[method-assign]
    app.add_middleware(RequestMiddleware, metrics=service.metrics)
    app.add_exception_handler(AdvisorError, answer_with_problem)
    app.add_exception_handler(HTTPException, answer_with_problem)
    for routes in (advice_routes, learning_routes, status_routes, page_routes):
        app.include_router(routes.router)
    app.mount("/static/viewer", StaticFiles(packages=[("fastapi_offline", "static")]))
    app.mount("/static", StaticFiles(packages=[("advisor.service", "static"), ("advisor.reports", "static")]))
    return app
