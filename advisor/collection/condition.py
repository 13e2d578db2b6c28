"""What in the user's store is damaged or out of use."""

from pathlib import Path

from pydantic import BaseModel

from advisor.advice.registry import model_damage, models_set_aside, rolled_back
from advisor.collection.learning_jobs import LearningJobs
from advisor.errors import StoreError
from advisor.knowledge.damage import Damage
from advisor.knowledge.kept_tables import hashes_on_disk, load_table, own_datasets, table_path
from advisor.knowledge.user_store import UserStore


class Condition(BaseModel):
    damage: list[Damage]
    rolled_back: list[str] = []  # the datasets' names
    models_set_aside: list[str] = []  # their files


def _table_damage(home: Path, content_hash: str, is_recorded: bool) -> Damage | None:
    path = table_path(home, content_hash)
    if not is_recorded:
        way_out = f"Restore that, learn the table's file again, or run `advisor forget {content_hash}`."
        return Damage(
            str(path), f"The kept table {path} has no record in {UserStore(home).path}. {way_out}", content_hash
        )
    try:
        load_table(home, content_hash)
    except StoreError as error:
        return Damage(str(path), error.message, content_hash)
    return None


def store_condition(home: Path) -> Condition:
    names = {record.content_hash: record.provenance.name for record in own_datasets(home)}
    damage = UserStore(home).damage()
    recorded = names.keys() | {each.dataset for each in damage}
    damage += filter(None, (_table_damage(home, key, key in recorded) for key in hashes_on_disk(home)))
    damage += model_damage(home) + LearningJobs(home).damage()
    try:
        return Condition(
            damage=damage,
            rolled_back=[names.get(content_hash, content_hash) for content_hash in rolled_back(home)],
            models_set_aside=list(map(str, models_set_aside(home))),
        )
    except StoreError:  # the list of models is among the damage
        return Condition(damage=damage)
