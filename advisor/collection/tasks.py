"""The units of work of a collection run. Each takes all it needs as arguments, so a worker needs no shared disk."""

import io
import time
from dataclasses import dataclass

import numpy as np

from advisor.algorithms import Algorithm, Shape
from advisor.collection.families import row_sketch
from advisor.collection.sources import Candidate
from advisor.errors import AdvisorError
from advisor.features.describe import describe
from advisor.features.description import FEATURE_VERSION, Portfolio
from advisor.knowledge.records import TABLE_PART, DatasetRecord, DescriptionRecord, Record, Reject
from advisor.tables import Dataset
from advisor.trials.fitting import describe_failure
from advisor.trials.measure import OutOfTime, measure
from advisor.trials.sandbox import Sandbox, WorkerLost

FETCH_WALL_SECONDS = 600
DESCRIBE_WALL_SECONDS = 1800


@dataclass(frozen=True)
class Outcome:
    records: tuple[Record, ...]
    estimated_seconds: float = 1.0  # its weight in the progress bar
    predictions: bytes = b""  # an .npz file


def _reject(name: str, error: Exception) -> Reject:
    return Reject(name, str(error) if isinstance(error, AdvisorError) else describe_failure(error))


def _fetch_record(candidate: Candidate) -> DatasetRecord | Reject:
    try:
        provenance, dataset = candidate.fetch()
    except Exception as error:  # caught in the worker, since not every library's errors can be pickled
        return _reject(candidate.name, error)
    return DatasetRecord(dataset.content_hash(), provenance, Shape.of(dataset), row_sketch(dataset))


def survey_task(
    candidate: Candidate, wall_seconds: float, sandbox: Sandbox
) -> tuple[Candidate, DatasetRecord | Reject]:
    try:
        return candidate, sandbox.call(_fetch_record, candidate, wall_seconds=wall_seconds)
    except WorkerLost as lost:
        return candidate, Reject(candidate.name, f"{lost.cause} while it was fetched")


def measure_task(
    record: DatasetRecord,
    dataset: Dataset,
    algorithm: Algorithm,
    estimated_seconds: float,
    sandbox: Sandbox,
    *,
    repeat: int,
    stop_at: float,  # seconds since the epoch, since the task may wait in a queue or run on another machine
    keep_predictions: bool,
) -> Outcome:
    try:
        measurement, predictions = measure(
            dataset,
            algorithm,
            sandbox,
            repeat=repeat,
            time_limit_seconds=stop_at - time.time(),
            keep_predictions=keep_predictions,
        )
    except OutOfTime:
        return Outcome((), 0)
    except Exception as error:  # the machine's or the install's fault, perhaps, so the next run tries again
        return Outcome((_reject(record.provenance.name, error),), estimated_seconds)
    archive = io.BytesIO()
    if predictions:
        np.savez(archive, allow_pickle=False, **predictions)
    return Outcome((record, measurement), estimated_seconds, archive.getvalue())


def describe_task(
    record: DatasetRecord, dataset: Dataset, algorithms: list[Algorithm], portfolio: Portfolio, sandbox: Sandbox
) -> Outcome:
    try:
        description = sandbox.call(describe, dataset, algorithms, portfolio, wall_seconds=DESCRIBE_WALL_SECONDS)
    except Exception as error:
        return Outcome((_reject(record.provenance.name, error),))
    parts = {TABLE_PART: description.table, **description.probes}
    return Outcome(
        tuple(
            DescriptionRecord(record.content_hash, FEATURE_VERSION, name, part.model_dump_json())
            for name, part in parts.items()
        )
    )
