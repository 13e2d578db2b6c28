"""The units of work of a collection run. Each takes all it needs as arguments, so a worker needs no shared disk."""

import io
import time
from dataclasses import dataclass

import numpy as np

from advisor.algorithms import ALGORITHMS
from advisor.collection.plan import Job
from advisor.collection.sources import Source
from advisor.errors import AdvisorError
from advisor.features.describe import describe
from advisor.features.description import FEATURE_VERSION, Portfolio
from advisor.knowledge.families import dataset_record
from advisor.knowledge.records import OWN_BASELINE, TABLE_PART, DatasetRecord, DescriptionRecord, Record, Reject
from advisor.tables import Dataset
from advisor.trials.evaluator import Evaluator
from advisor.trials.measure import OutOfTime, measure
from advisor.trials.measurement import Measurement
from advisor.trials.replay import stand_in_baseline
from advisor.trials.trial import describe_failure
from advisor.trials.worker import WorkerLost, Workers

FETCH_WALL_SECONDS = 600


@dataclass(frozen=True)
class Findings:
    records: tuple[Record, ...]
    estimated_seconds: float = 1.0  # its weight in the progress bar
    predictions: bytes = b""  # an .npz file


def _reject(name: str, error: Exception) -> Reject:
    return Reject(name, str(error) if isinstance(error, AdvisorError) else describe_failure(error))


def _fetch_record(source: Source) -> DatasetRecord | Reject:
    try:
        provenance, dataset = source.fetch()
    except Exception as error:
        return _reject(source.name, error)
    return dataset_record(dataset, provenance)


def survey_task(source: Source, wall_seconds: float, workers: Workers) -> tuple[Source, DatasetRecord | Reject]:
    try:
        return source, workers.call(_fetch_record, source, wall_seconds=wall_seconds)
    except WorkerLost as lost:
        return source, Reject(source.name, f"{lost.cause} while it was fetched")


def measure_task(
    job: Job,
    dataset: Dataset,
    workers: Workers,
    *,
    repeat: int,
    stop_at: float,  # seconds since the epoch, since the task may wait in a queue or run on another machine
    keep_predictions: bool,
) -> Findings:
    record, estimated_seconds = job.dataset, job.estimated_seconds
    try:
        with Evaluator(dataset, workers=workers) as evaluator:
            measurement, predictions = measure(
                evaluator,
                job.algorithm,
                repeat=repeat,
                sampler=job.sampler,
                earlier=job.earlier,
                time_limit_seconds=stop_at - time.time(),
                keep_predictions=keep_predictions,
            )
    except OutOfTime:
        return Findings((), 0)
    except Exception as error:  # the machine's or the install's fault, perhaps, so the next run tries again
        return Findings((_reject(record.provenance.name, error),), estimated_seconds)
    archive = io.BytesIO()
    if predictions:
        np.savez(archive, allow_pickle=False, **predictions)
    return Findings((record, measurement), estimated_seconds, archive.getvalue())


def describe_task(
    record: DatasetRecord, dataset: Dataset, measurements: list[Measurement], portfolio: Portfolio, workers: Workers
) -> Findings:
    algorithms = [ALGORITHMS[m.algorithm] for m in measurements]
    baselines = {m.algorithm: stand_in_baseline(m, record.shape)[1] for m in measurements}
    try:
        description = describe(dataset, algorithms, portfolio, other_baselines=baselines, workers=workers)
    except Exception as error:
        return Findings((_reject(record.provenance.name, error),))
    others = {key + OWN_BASELINE: probe for key, probe in description.other_probes.items()}
    parts = {TABLE_PART: description.table, **description.probes, **others}
    return Findings(
        tuple(
            DescriptionRecord(record.content_hash, FEATURE_VERSION, name, part.model_dump_json(exclude_defaults=True))
            for name, part in parts.items()
        )
    )
