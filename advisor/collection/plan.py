"""Decides what to measure next, so that the base is balanced whenever a run is stopped."""

import hashlib
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from advisor.algorithms import Algorithm
from advisor.knowledge.records import DatasetRecord
from advisor.trials.measure import estimate_seconds
from advisor.trials.measurement import Measurement

GOAL_ROWS = (0, 2_000, 10_000)  # the lower ends of Algorithm.coverage_goal's three counts


@dataclass(frozen=True)
class Job:
    dataset: DatasetRecord
    algorithm: Algorithm
    estimated_seconds: float
    progress: float  # the share of the goal for this algorithm and size that is met once the job is done


def _stratum(record: DatasetRecord) -> int:
    return bisect_right(GOAL_ROWS, record.shape.rows) - 1


def _spread_over_families(records: Iterable[DatasetRecord]) -> list[DatasetRecord]:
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
) -> tuple[list[Job], list[Job]]:
    """The jobs still to run, in order, and those too costly to run."""
    settled = {(m.dataset, m.algorithm) for m in measurements if m.status != "skipped"}
    counts = Counter((m.algorithm, _stratum(known[m.dataset])) for m in measurements if m.status == "ok")
    jobs: list[Job] = []
    too_costly: list[Job] = []
    for record in _spread_over_families(wanted):
        stratum = _stratum(record)
        for algorithm in algorithms:
            if (record.content_hash, algorithm.name) in settled:
                continue
            seconds = estimate_seconds(algorithm, record.shape)
            affordable = seconds <= max_seconds
            counts[algorithm.name, stratum] += affordable
            at_least = (*algorithm.coverage_goal, 0)
            progress = counts[algorithm.name, stratum] / (at_least[stratum] - at_least[stratum + 1])
            (jobs if affordable else too_costly).append(Job(record, algorithm, seconds, progress))
    return sorted(jobs, key=lambda job: job.progress), too_costly
