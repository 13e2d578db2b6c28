"""Decides what to measure next, so that the base is balanced whenever a run is stopped."""

import hashlib
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from advisor.algorithms import ALGORITHMS, Algorithm
from advisor.knowledge.records import DatasetRecord
from advisor.trials.measure import estimate_seconds
from advisor.trials.measurement import Measurement, Sampler

GOAL_ROWS = (0, 2_000, 10_000, 50_001)  # the lower ends of the sizes in Algorithm.coverage_goal
STUDY_GOAL = (1, 2, 5, 4)  # for each booster and task


@dataclass(frozen=True)
class Job:
    dataset: DatasetRecord
    algorithm: Algorithm
    sampler: Sampler
    earlier: Measurement | None  # to be lengthened
    estimated_seconds: float
    progress: float  # the share of the goal for this algorithm and size that is met once the job is done


def _stratum(record: DatasetRecord) -> int:
    return bisect_right(GOAL_ROWS, record.shape.rows) - 1


def spread_over_families(records: Iterable[DatasetRecord]) -> list[DatasetRecord]:
    """A fixed shuffle, blind to cost and shared by all algorithms, with each family's first table before any second."""
    seen: Counter[str] = Counter()
    turns = []
    for record in sorted(records, key=lambda record: hashlib.sha256(record.provenance.name.encode()).digest()):
        turns.append((seen[record.provenance.family], record))
        seen[record.provenance.family] += 1
    return [record for _, record in sorted(turns, key=lambda turn: turn[0])]


def plan_jobs(
    wanted: Iterable[DatasetRecord],
    algorithms: list[Algorithm],
    known: dict[str, DatasetRecord],
    measurements: list[Measurement],
    max_seconds: float,
    sampler: Sampler = "fixed",
) -> tuple[list[Job], list[Job]]:
    """The jobs still to run, in order, and those too costly to run."""
    started = {(m.dataset, m.algorithm): m for m in measurements if m.status != "skipped" and m.sampler == sampler}

    def seconds_left(record: DatasetRecord, algorithm: Algorithm) -> float:
        earlier = started.get((record.content_hash, algorithm.key))
        if earlier and earlier.status == "failed":
            return 0
        return estimate_seconds(algorithm, record.shape, sampler, earlier.n_trials if earlier else 0)

    counts = Counter(
        (key, _stratum(known[dataset]))
        for (dataset, key), m in started.items()
        if m.status == "ok" and not seconds_left(known[dataset], ALGORITHMS[key])
    )
    pairs = [
        (record, algorithm)
        for record in spread_over_families(wanted)
        for algorithm in algorithms
        if algorithm.task == record.task and (sampler == "fixed" or algorithm.boosting)
    ]
    pairs.sort(key=lambda pair: (pair[0].content_hash, pair[1].key) not in started)  # what was begun is finished first
    jobs: list[Job] = []
    too_costly: list[Job] = []
    for record, algorithm in pairs:
        if seconds := seconds_left(record, algorithm):
            stratum, affordable = _stratum(record), seconds <= max_seconds
            counts[algorithm.key, stratum] += affordable
            goal = (algorithm.coverage_goal if sampler == "fixed" else STUDY_GOAL)[stratum]
            progress = counts[algorithm.key, stratum] / (goal or 0.5)
            job = Job(record, algorithm, sampler, started.get((record.content_hash, algorithm.key)), seconds, progress)
            (jobs if affordable else too_costly).append(job)
    return sorted(jobs, key=lambda job: job.progress), too_costly
