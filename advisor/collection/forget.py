"""Undoes learning: all of one dataset, or the last promotion."""

from pydantic import BaseModel, Field

from advisor.advice.registry import active_model, promoted, roll_back, set_promoted
from advisor.collection.accept import TABLES_LOCK, name_of_file
from advisor.collection.learn import LEARNING_LOCK
from advisor.collection.learning_jobs import LearningJobs
from advisor.errors import InputError
from advisor.knowledge.base import KnowledgeBase
from advisor.knowledge.files import locked
from advisor.knowledge.kept_tables import keep_only_tables, own_datasets
from advisor.knowledge.records import DatasetRecord, DescriptionRecord, Reject
from advisor.text import listed_names, quoted
from advisor.trials.measurement import Measurement

WAIT_SECONDS = 2


class Forgotten(BaseModel):
    name: str
    models_removed: int
    model_version: str = Field(description="Of the model that answers now.")
    needs_retraining: bool = Field(description="Whether that model lacks other datasets of the store.")


def _find(own: list[DatasetRecord], name: str) -> list[DatasetRecord]:
    for spelling in (name, name_of_file(name)):
        if found := [record for record in own if spelling in (record.provenance.name, record.content_hash)]:
            return found
    held = f"It holds {listed_names(record.provenance.name for record in own)}." if own else "It is empty."
    raise InputError("no_such_dataset", f"Your store has no dataset {quoted(name)}. {held}")


def forget(knowledge: KnowledgeBase, name: str) -> Forgotten:
    """The dataset's record goes last, so that a run which is cut short can be repeated."""
    store, home = knowledge.store, knowledge.store.home
    _find(own_datasets(home), name)  # before the locks, so that a mistyped name creates nothing
    with locked(home, LEARNING_LOCK, WAIT_SECONDS), locked(home, TABLES_LOCK):
        own, models = own_datasets(home), promoted(home)
        records = _find(own, name)
        gone = {record.content_hash: record.provenance.name for record in records}
        clean = [model for model in models if gone.keys().isdisjoint(model.learned)]
        set_promoted(clean, home)
        LearningJobs(home).prune(gone)
        keep_only_tables(home, {record.content_hash for record in own} - gone.keys())
        derived = [
            record
            for record in (*store.read("measurements"), *store.read("descriptions"))
            if isinstance(record, Measurement | DescriptionRecord) and record.dataset in gone
        ]
        store.remove(*records, *derived, *(Reject(known_as, "") for known_as in gone.values()))
        store.compact()
        still_learned = clean[-1].learned if clean else {}
        others = {m.dataset for m in KnowledgeBase(None, home).measurements() if m.status == "ok"}
        return Forgotten(
            name=records[0].provenance.name,
            models_removed=len(models) - len(clean),
            model_version=active_model(home).card.version,
            needs_retraining=bool(others - still_learned.keys()),
        )


def roll_back_model(knowledge: KnowledgeBase) -> str:
    """Returns the version that answers now."""
    home = knowledge.store.home
    with locked(home, LEARNING_LOCK, WAIT_SECONDS):
        roll_back(home)
        return active_model(home).card.version
