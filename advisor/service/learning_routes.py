"""Everything that writes or lists stored data. All of it needs the token."""

import asyncio

from fastapi import APIRouter, Depends, Request
from fastapi.responses import Response
from pydantic import BaseModel, Field

from advisor.algorithms import ALGORITHMS, select_algorithms
from advisor.collection.accept import Accepted, name_of_file
from advisor.collection.forget import Forgotten, forget, roll_back_model
from advisor.durations import parse_seconds
from advisor.errors import AdvisorError
from advisor.knowledge.base import KnowledgeBase
from advisor.knowledge.kept_tables import own_datasets
from advisor.service import tasks
from advisor.service.access import require_token
from advisor.service.jobs import Job, job_accepted
from advisor.service.options import LearningForm
from advisor.service.problems import UPLOAD_PROBLEMS, problem_responses
from advisor.service.state import Running
from advisor.service.uploads import receive_upload, upload_schema
from advisor.trials.measurement import Measurement

router = APIRouter(prefix="/v1", dependencies=[Depends(require_token)], responses=problem_responses(401, 403))


class StoredDataset(BaseModel):
    name: str = Field(examples=["churn"])
    family: str
    content_hash: str
    rows: int
    measured: list[str] = Field(description="The algorithms measured on it in this store so far.")
    outdated: list[str] = Field(
        description="Those whose measurement is kept but not used. Learning it again mends that."
    )
    damage: list[str] = Field(description="Its records that can't be read, each with the way out.")


class Removal(Forgotten):
    job: Job | None = Field(description="The retraining on the remaining datasets, if they need it.")


class Rollback(BaseModel):
    model_version: str = Field(description="Of the model that answers now.")


@router.post(
    "/datasets",
    status_code=202,
    response_model=Job,
    responses={200: {"model": Accepted, "description": "The estimate of a dry run."}, **UPLOAD_PROBLEMS},
    openapi_extra=upload_schema(LearningForm),
)
async def add_dataset(request: Request, service: Running) -> Response:
    """Keep a table, measure it and retrain. Once this answers 202, the table and the job survive a restart."""
    if len(await service.learner.pending()) >= service.settings.learning_queue_size:
        raise AdvisorError("queue_full", "Too many datasets are waiting to be learned. Try again later.")
    with service.workers.admit() as folder:
        upload = await receive_upload(request, folder, service.settings)
        form = LearningForm.parse(upload.options)
        select_algorithms(form.algorithm)
        seconds = parse_seconds(form.time_limit or None, "time limit")
        name = form.name or name_of_file(upload.file_name)
        accepted = await service.workers.run(folder, tasks.accept_file, upload.path, name, form, service.knowledge)
    if form.dry_run:
        return Response(accepted.model_dump_json(), media_type="application/json")
    return job_accepted(await service.learner.submit(accepted, form.algorithm, seconds))


@router.get("/datasets")
def list_datasets(service: Running) -> list[StoredDataset]:
    """The datasets in this service's own store."""
    home = service.knowledge.store.home
    knowledge = KnowledgeBase(None, home)
    current, ever = knowledge.measurements(), knowledge.all_measurements()

    def names(measurements: list[Measurement], content_hash: str) -> set[str]:
        return {ALGORITHMS[m.algorithm].name for m in measurements if m.gives_labels and m.dataset == content_hash}

    own, damage = own_datasets(home), service.knowledge.store.damage()

    def damage_of(content_hash: str) -> list[str]:
        return [each.message for each in damage if each.dataset == content_hash]

    nameless = [
        StoredDataset(name=key, family="", content_hash=key, rows=0, measured=[], outdated=[], damage=damage_of(key))
        for key in sorted({each.dataset for each in damage} - {record.content_hash for record in own})
    ]
    return nameless + [
        StoredDataset(
            name=record.provenance.name,
            family=record.provenance.family,
            content_hash=record.content_hash,
            rows=record.shape.rows,
            measured=sorted(names(current, record.content_hash)),
            outdated=sorted(names(ever, record.content_hash) - names(current, record.content_hash)),
            damage=damage_of(record.content_hash),
        )
        for record in own
    ]


@router.delete("/datasets/{name:path}", responses=problem_responses(404, 409, 422))
async def forget_dataset(name: str, service: Running) -> Removal:
    """Remove a table, its measurements, its jobs, and every model that was trained on it.

    `name` is its exact name or its content hash.
    """
    forgotten = await asyncio.to_thread(forget, service.knowledge, name)
    return Removal(**forgotten.model_dump(), job=await service.learner.submit() if forgotten.needs_retraining else None)


@router.post("/model/rollback", responses=problem_responses(409))
def roll_back(service: Running) -> Rollback:
    """Go back to the model that answered before the last promotion. Retraining then leaves out what that added."""
    return Rollback(model_version=roll_back_model(service.knowledge))
