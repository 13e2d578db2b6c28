"""The service's health, metrics and model."""

from typing import Literal

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel

from advisor.service.model_info import ModelInfo, model_info
from advisor.service.state import Running

router = APIRouter()


class Health(BaseModel):
    status: Literal["ok"]


@router.get("/v1/model")
def get_model(service: Running) -> ModelInfo:
    """The model that answers, and the shipped model's track record."""
    return model_info(service.knowledge.home)


@router.get("/healthz")
async def health() -> Health:
    """Answers once the workers are warm, however busy they are."""
    return Health(status="ok")


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(service: Running) -> PlainTextResponse:
    """Prometheus metrics."""
    service.metrics.learning_jobs.set(len(await service.learner.pending()))
    return PlainTextResponse(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)
