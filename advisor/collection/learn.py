"""Measures kept tables and retrains. Every step keeps what it finishes, so running it again resumes."""

import math
import time
import warnings
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pydantic import BaseModel, Field

from advisor.advice.registry import active_model, finish_upgrade, readmit
from advisor.collection.lessons import Lesson, lesson
from advisor.collection.runner import Collection, CollectOptions
from advisor.collection.sources import Source
from advisor.features.describe import OnProgress
from advisor.knowledge.base import KnowledgeBase
from advisor.knowledge.files import locked
from advisor.knowledge.kept_tables import kept_datasets, load_table, own_datasets
from advisor.knowledge.records import DatasetRecord, Provenance
from advisor.metalearning.examples import Examples, build_examples
from advisor.metalearning.promotion import Retraining, retrain
from advisor.tables import Dataset
from advisor.trials.measure import OutOfTime

LEARNING_LOCK = "learning"  # held by whatever changes measurements or models


@dataclass(frozen=True, kw_only=True)
class LearnOptions:
    algorithms: tuple[str, ...] = ()
    time_limit_seconds: float = math.inf
    workers: int = 1
    include_rolled_back: bool = False


class Learning(BaseModel):
    datasets: list[Lesson]
    model: Retraining
    unreadable: dict[str, str] = Field(description="Datasets that were wholly or partly left out, with the cause.")


def _fetch(home: Path, record: DatasetRecord) -> tuple[Provenance, Dataset]:
    return record.provenance, load_table(home, record.content_hash)


def _collect(
    knowledge: KnowledgeBase, records: list[DatasetRecord], options: CollectOptions, on_progress: OnProgress
) -> dict[str, str]:
    if not records or options.time_limit_seconds <= 0:
        return {}
    collection, home = Collection(knowledge, options, on_progress), knowledge.store.home
    collection.survey([Source(record.provenance.name, partial(_fetch, home, record)) for record in records])
    collection.run()
    return {reject.name: reject.cause for reject in collection.rejects}


def _retrain_in_time(
    knowledge: KnowledgeBase, examples: Examples, threads: int, stop_at: float, on_progress: OnProgress
) -> Retraining:
    def watch_clock(stage: str, done: float, total: float) -> None:
        if time.monotonic() > stop_at:
            raise OutOfTime
        on_progress(stage, done, total)

    with warnings.catch_warnings(action="ignore"):  # joblib warns of the fits that the time limit leaves unused
        try:
            return retrain(knowledge, examples, threads=threads, on_progress=watch_clock)
        except OutOfTime:
            version = active_model(knowledge.home).card.version
    message = f"The time limit came before a new model was ready, so {version} still answers. `advisor train` resumes."
    return Retraining(outcome="postponed", message=message, model_version=version)


def learn(
    knowledge: KnowledgeBase,
    content_hashes: list[str],
    options: LearnOptions,
    on_progress: OnProgress = lambda *_: None,
) -> Learning:
    """With no datasets, only bring the model up to date with the store. Waits for any other learning to finish.

    Naming a dataset undoes its rollback.
    """
    home = knowledge.store.home
    on_progress("Waiting for the store", 0, 1)
    with locked(home, LEARNING_LOCK):
        stop_at, kept = time.monotonic() + options.time_limit_seconds, kept_datasets(home)
        readmit(None if options.include_rolled_back else content_hashes, home)
        wanted = [record for record in kept if record.content_hash in content_hashes]
        measuring = CollectOptions(
            algorithms=options.algorithms, workers=options.workers, time_limit_seconds=options.time_limit_seconds
        )
        unreadable = _collect(knowledge, wanted, measuring, on_progress)

        undescribed, left = knowledge.undescribed().keys() - content_hashes, stop_at - time.monotonic()
        describing = CollectOptions(only="describe", workers=options.workers, time_limit_seconds=left)
        # Reading a table of an earlier format again tells which of its measurements still hold.
        behind = [r for r in kept_datasets(home) if r.content_hash in undescribed or not r.splitting]
        unreadable |= _collect(knowledge, behind, describing, on_progress)

        examples = build_examples(knowledge)
        retraining = _retrain_in_time(knowledge, examples, options.workers, stop_at, on_progress)
        if retraining.outcome != "postponed":
            finish_upgrade(home)  # even if no new model came of it
        names = {record.content_hash: record.provenance.name for record in own_datasets(home)}
        unreadable |= {names.get(damage.dataset, damage.dataset): damage.message for damage in knowledge.store.damage()}
        lessons = [lesson(knowledge, examples, record, options.algorithms) for record in wanted]
    return Learning(datasets=lessons, model=retraining, unreadable=unreadable)
