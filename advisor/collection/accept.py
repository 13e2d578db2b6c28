"""Takes a user's table into their store. From then on it can't be lost, whatever happens to the learning."""

import hashlib
from dataclasses import replace
from itertools import count
from pathlib import Path

from pydantic import BaseModel, Field

from advisor.algorithms import select_algorithms
from advisor.collection.plan import plan_jobs
from advisor.collection.runner import DEFAULT_MAX_SECONDS
from advisor.errors import InputError
from advisor.knowledge.base import KnowledgeBase
from advisor.knowledge.families import dataset_record, drawn_in, with_family
from advisor.knowledge.files import locked
from advisor.knowledge.kept_tables import kept_datasets, own_datasets, save_table
from advisor.knowledge.records import DatasetRecord, Provenance
from advisor.tables import Dataset, Notice
from advisor.text import quoted

TABLES_LOCK = "tables"  # held briefly, so that a table can be accepted while another is being learned
MAX_NAME_LENGTH = 200


class Accepted(BaseModel):
    name: str = Field(description="What `advisor forget` takes.")
    family: str
    content_hash: str
    rows: int
    already_kept: bool
    estimated_seconds: float = Field(description="The CPU time that measuring will take, roughly.")
    too_costly: list[str] = Field(description="Algorithms that will be skipped on a table of this size.")
    warnings: list[Notice]


def name_of_file(file_name: str) -> str:
    return Path(file_name.replace("\\", "/").removesuffix(".gz")).stem[:MAX_NAME_LENGTH] or "dataset"


def _check_name(option: str, name: str) -> None:
    if len(name) > MAX_NAME_LENGTH or not name.isprintable():
        message = f"The {option} {quoted(name)} must be one line of at most {MAX_NAME_LENGTH} characters."
        raise InputError("bad_option", message)


def _record(knowledge: KnowledgeBase, dataset: Dataset, name: str, family: str) -> DatasetRecord:
    known, content_hash = knowledge.datasets(), dataset.content_hash()
    own = {record.content_hash: record.provenance.name for record in own_datasets(knowledge.store.home)}
    numbered = (name if number == 1 else f"{name}-{number}" for number in count(1))
    name = own.get(content_hash) or next(free for free in numbered if free not in own.values())
    if content_hash in known:
        family = family or known[content_hash].provenance.family
    record = dataset_record(dataset, Provenance(name=name, family=family))
    family = family or _family_of(record, list(known.values()))
    provenance = known[content_hash].provenance if content_hash in known else record.provenance
    return replace(record, provenance=replace(provenance, name=name, family=family))


def _family_of(record: DatasetRecord, known: list[DatasetRecord]) -> str:
    family = with_family(record, known).provenance.family
    if any(other.provenance.family == family for other in known):
        return family
    # Not named after the table, whose relatives would carry the name on after it is forgotten.
    return f"own-{hashlib.sha256(record.content_hash.encode()).hexdigest()[:8]}"


def accept(
    knowledge: KnowledgeBase,
    dataset: Dataset,
    name: str,
    *,
    family: str = "",
    algorithms: tuple[str, ...] = (),
    dry_run: bool = False,
) -> Accepted:
    """The same content twice is one dataset, under its first name. Other content under a taken name gets a number."""
    home, selected = knowledge.store.home, select_algorithms(algorithms, dataset.task)
    _check_name("name", name)
    _check_name("family", family)
    kept_before = {record.content_hash for record in kept_datasets(home)}
    if dry_run:
        record = _record(knowledge, dataset, name, family)
    else:
        with locked(home, TABLES_LOCK):
            record = _record(knowledge, dataset, name, family)
            shipped = {other.provenance.family for other in knowledge.shipped_datasets().values()}
            relatives = drawn_in(record, knowledge.datasets().values(), shipped)
            knowledge.store.add(*relatives, record)  # first, so that a table on disk always has a name to forget it by
            save_table(home, dataset)
    measured = [m for m in knowledge.measurements({record.content_hash: record}) if not m.repeat]
    jobs, too_costly = plan_jobs([record], selected, {record.content_hash: record}, measured, DEFAULT_MAX_SECONDS)
    return Accepted(
        name=record.provenance.name,
        family=record.provenance.family,
        content_hash=record.content_hash,
        rows=dataset.n_rows,
        already_kept=record.content_hash in kept_before,
        estimated_seconds=round(sum(job.estimated_seconds for job in jobs), 1),
        too_costly=list(dict.fromkeys(job.algorithm.name for job in too_costly)),
        warnings=list(dataset.notices),
    )
