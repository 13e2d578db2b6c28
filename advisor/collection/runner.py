"""A collection run: survey the sources, measure what is missing, describe what is measured.

Only this process writes, one finished task to a transaction, so a run can be killed and started again at any moment.
"""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Literal

from advisor.algorithms import select_algorithms
from advisor.collection.plan import Job, plan_jobs
from advisor.collection.sources import Source
from advisor.collection.tasks import FETCH_WALL_SECONDS, Findings, describe_task, measure_task, survey_task
from advisor.errors import InputError
from advisor.features.describe import OnProgress
from advisor.knowledge.base import KnowledgeBase
from advisor.knowledge.families import drawn_in, with_family
from advisor.knowledge.locations import read_portfolio
from advisor.knowledge.records import DatasetRecord, Reject
from advisor.tables import Dataset
from advisor.trials.candidate import fingerprint
from advisor.trials.cluster import run_tasks
from advisor.trials.measurement import Measurement, Sampler
from advisor.trials.worker import Workers

DEFAULT_MAX_SECONDS = 900
MEASURING_SHARE = 0.9  # of a time limit; the rest is for describing

Work = Callable[[Workers], Findings]


@dataclass(frozen=True, kw_only=True)
class CollectOptions:
    algorithms: tuple[str, ...] = ()
    workers: int = 1
    scheduler: str | None = None
    time_limit_seconds: float = math.inf
    max_seconds: float = DEFAULT_MAX_SECONDS  # a measurement estimated to cost more is skipped
    up_to_goals: bool = False
    repeat: int = 0
    sampler: Sampler = "fixed"
    only: Literal["measure", "describe"] | None = None
    predictions: Path | None = None
    fetch_seconds: float = FETCH_WALL_SECONDS


@dataclass
class Collection:
    """Call `survey`, read the plan if you wish, then `run`. Surveying writes nothing."""

    knowledge: KnowledgeBase
    options: CollectOptions
    on_progress: OnProgress = lambda *_: None
    jobs: list[Job] = field(default_factory=list)
    too_costly: list[Job] = field(default_factory=list)
    rejects: list[Reject] = field(default_factory=list)
    measured: Counter[str] = field(default_factory=Counter)  # by status
    _found: dict[str, tuple[DatasetRecord, Source]] = field(default_factory=dict)
    _revised: list[DatasetRecord] = field(default_factory=list)
    _started: float = field(default_factory=time.monotonic)

    @property
    def datasets(self) -> list[DatasetRecord]:
        """Those that the survey found."""
        return [record for record, _ in self._found.values()]

    def _seconds_left(self, share: float = 1.0) -> float:
        return self._started + share * self.options.time_limit_seconds - time.monotonic()

    def survey(self, sources: list[Source]) -> None:
        algorithms = select_algorithms(self.options.algorithms)
        tasks = (
            partial(survey_task, source, min(self.options.fetch_seconds, left))
            for source in sources
            if (left := self._seconds_left()) > 0
        )
        surveyed = []
        with run_tasks(tasks, n_jobs=self.options.workers) as results:
            for result in results:
                surveyed.append(result)
                self.on_progress("Reading", len(surveyed), len(sources))
        surveyed.sort(key=lambda result: result[0].name)
        self.rejects += [record for _, record in surveyed if isinstance(record, Reject)]
        known = self._register([(record, c) for c, record in surveyed if isinstance(record, DatasetRecord)])
        if self.options.only != "describe":
            done = [m for m in self.knowledge.measurements(known) if m.repeat == self.options.repeat]
            jobs, self.too_costly = plan_jobs(
                self.datasets, algorithms, known, done, self.options.max_seconds, self.options.sampler
            )
            self.jobs = [job for job in jobs if job.progress <= 1 or not self.options.up_to_goals]

    def _register(self, found: list[tuple[DatasetRecord, Source]]) -> dict[str, DatasetRecord]:
        """Give each dataset its family, declared ones first. Returns every dataset known."""
        stored, shipped = self.knowledge.datasets(), self.knowledge.shipped_datasets()
        known = dict(stored)
        sources: dict[str, Source] = {}
        fixed = {record.provenance.family for record in (*shipped.values(), *(record for record, _ in found))}
        for record, source in sorted(found, key=lambda pair: not pair[0].provenance.family):
            key = record.content_hash
            if record.provenance.family and key not in shipped and key not in sources:
                known[key] = record
            elif key not in known:
                known[key] = with_family(record, known.values())
                known |= {other.content_hash: other for other in drawn_in(known[key], known.values(), fixed)}
            known[key] = replace(record, provenance=known[key].provenance)  # its shape is as this version reads it
            sources.setdefault(key, source)
        self._found = {key: (known[key], source) for key, source in sources.items()}
        self._revised = [known[key] for key, record in stored.items() if known[key] != record]
        return known

    def run(self) -> None:
        store = self.knowledge.store
        names = {name for record, source in self._found.values() for name in (record.provenance.name, source.name)}
        store.remove(*(Reject(name, "") for name in names))
        skips = [self._skip(job) for job in self.too_costly if not job.earlier]
        store.add(*self._revised, *self.rejects, *(job.dataset for job in self.too_costly), *skips)
        self._execute("Measuring", self._measuring_tasks(), sum(job.estimated_seconds for job in self.jobs))
        if self.options.only != "measure":
            missing = {key: own for key, own in self.knowledge.undescribed().items() if key in self._found}
            self._execute("Describing", self._describing_tasks(missing), len(missing))

    def require_a_usable_dataset(self) -> None:
        if self.rejects and not self._found:
            raise InputError("no_tables", "None of the datasets could be read.")

    def _skip(self, job: Job) -> Measurement:
        return Measurement(
            dataset=job.dataset.content_hash,
            algorithm=job.algorithm.key,
            fingerprint=fingerprint(job.algorithm, job.dataset.shape, job.dataset.splitting),
            sampler=job.sampler,
            repeat=self.options.repeat,
            status="skipped",
            cause=f"estimated at {job.estimated_seconds:.0f} s, over the cap of {self.options.max_seconds:.0f} s",
        )

    def _load(self, content_hash: str) -> Dataset | None:
        _, source = self._found[content_hash]
        try:
            dataset = source.fetch()[1]
            if dataset.content_hash() == content_hash:
                return dataset
            cause = "it changed during the run"
        except Exception as error:
            cause = f"it could no longer be read: {error}"
        self._keep(Findings((Reject(source.name, cause),)))
        return None

    def _measuring_tasks(self) -> Iterator[Work]:
        for job in self.jobs:
            left = self._seconds_left(1.0 if self.options.only else MEASURING_SHARE)
            if job.estimated_seconds < left and (dataset := self._load(job.dataset.content_hash)):
                yield partial(
                    measure_task,
                    job,
                    dataset,
                    repeat=self.options.repeat,
                    stop_at=time.time() + left,
                    keep_predictions=self.options.predictions is not None,
                )

    def _describing_tasks(self, missing: dict[str, list[Measurement]]) -> Iterator[Work]:
        portfolio = read_portfolio()
        for content_hash, measurements in missing.items():
            if self._seconds_left() > 0 and (dataset := self._load(content_hash)):
                yield partial(describe_task, self._found[content_hash][0], dataset, measurements, portfolio)

    def _keep(self, findings: Findings) -> None:
        self.knowledge.store.add(*findings.records)
        for record in findings.records:
            if isinstance(record, Reject):
                self.rejects.append(record)
            elif isinstance(record, Measurement):
                self.measured[record.status] += 1
                if self.options.predictions and findings.predictions:
                    name = f"{record.dataset}-{record.algorithm}-{record.repeat}.npz"
                    (self.options.predictions / name).write_bytes(findings.predictions)

    def _execute(self, stage: str, tasks: Iterable[Work], total: float) -> None:
        if not total:
            return
        done = 0.0
        self.on_progress(stage, done, total)
        with run_tasks(tasks, n_jobs=self.options.workers, scheduler=self.options.scheduler) as results:
            for findings in results:
                self._keep(findings)
                done += findings.estimated_seconds
                self.on_progress(stage, done, total)
