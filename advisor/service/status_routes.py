"""The service's health, metrics and model."""

from typing import Literal

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel

from advisor.advice.registry import model_damage
from advisor.service.model_info import ModelInfo, model_info
from advisor.service.problems import MEDIA_TYPE, Problem, problem_responses
from advisor.service.state import Running

router = APIRouter()


class Health(BaseModel):
    status: Literal["ok"]


@router.get("/v1/model")
def get_model(service: Running) -> ModelInfo:
    """The model that answers, and the shipped model's track record."""
    return model_info(service.knowledge.home)


@router.get(
    "/healthz", response_model=Health, responses={503: problem_responses(503)[503] | {"description": "model_damaged"}}
)
def health(service: Running) -> Health | Response:
    """Answers once the workers are warm, however busy they are. 503 while another model stands in for a damaged one."""
    if damage := model_damage(service.knowledge.home):
        detail = " ".join(each.message for each in damage)
        problem = Problem(title="Service Unavailable", status=503, code="model_damaged", detail=detail)
        return Response(problem.model_dump_json(), problem.status, media_type=MEDIA_TYPE)
    return Health(status="ok")


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(service: Running) -> PlainTextResponse:
    """Prometheus metrics."""
    service.metrics.learning_jobs.set(len(await service.learner.pending()))
    return PlainTextResponse(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)
