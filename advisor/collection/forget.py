"""Undoes learning: all of one dataset, or the last promotion."""

from pydantic import BaseModel, Field

from advisor.advice.registry import active_model, forget_models, promoted, roll_back, rolled_back
from advisor.collection.accept import TABLES_LOCK
from advisor.collection.finding import find_dataset
from advisor.collection.learn import LEARNING_LOCK
from advisor.collection.learning_jobs import LearningJobs
from advisor.collection.privacy import make_store_private
from advisor.knowledge.base import KnowledgeBase
from advisor.knowledge.files import locked
from advisor.knowledge.kept_tables import remove_table
from advisor.tables import TableOptions

WAIT_SECONDS = 2


class Forgotten(BaseModel):
    name: str
    models_removed: int
    model_version: str = Field(description="Of the model that answers now.")
    needs_retraining: bool = Field(description="Whether that model lacks other datasets of the store.")


def forget(knowledge: KnowledgeBase, name: str, *, file_options: TableOptions | None = None) -> Forgotten:
    """The dataset's records go last, so that a run which is cut short can be repeated."""
    home = knowledge.store.home
    content_hash, _ = find_dataset(home, name, file_options)  # before the locks, so a mistyped name creates nothing
    with locked(home, LEARNING_LOCK, WAIT_SECONDS), locked(home, TABLES_LOCK):
        content_hash, name = find_dataset(home, content_hash)  # another request may have removed it meanwhile
        make_store_private(home)
        withheld = rolled_back(home)  # if the list of models is damaged, this refuses while nothing is removed
        remove_table(home, content_hash)  # first, since on a full disk the rest needs its room
        models_removed = forget_models(content_hash, home)
        LearningJobs(home).forget(content_hash, name)
        knowledge.store.erase_dataset(content_hash, name)
        models = promoted(home)
        others = {m.dataset for m in KnowledgeBase(None, home).all_measurements() if m.status == "ok"}
        return Forgotten(
            name=name,
            models_removed=models_removed,
            model_version=active_model(home).card.version,
            needs_retraining=bool(others.difference(withheld, models[-1].learned if models else ())),
        )


def roll_back_model(knowledge: KnowledgeBase) -> str:
    """Returns the version that answers now."""
    home = knowledge.store.home
    with locked(home, LEARNING_LOCK, WAIT_SECONDS):
        make_store_private(home)
        roll_back(home)
        return active_model(home).card.version
