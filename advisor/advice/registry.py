"""Which model answers: the one promoted last from the user's store, or else the shipped one.

Whoever changes the list of models holds the store's learning lock.
"""

import json
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from advisor.advice.model import Model, load_model, save_model
from advisor.errors import InputError, StoreError
from advisor.knowledge.damage import Damage, warn_once
from advisor.knowledge.files import files_named, remove_files, replace_file, unfinished_writes
from advisor.knowledge.locations import home_folder, shipped_folder

MODEL_FILE = "model.npz"
MODELS_KEPT = 5
_MODEL_NAME = r"[0-9a-f]{12}\.npz"

Learned = dict[str, list[str]]  # beyond the shipped base: each dataset's content hash, and its algorithms


class Promoted(BaseModel):
    version: str = Field(pattern=r"^\w+$")  # it names a file
    learned: Learned


class _History(BaseModel):
    """A user's models, oldest first. They count only while the shipped model they build on is installed."""

    shipped_version: str
    models: list[Promoted]
    set_aside: list[Promoted] = []  # outdated or damaged; listed so that `forget` knows what they learned
    rolled_back: Learned = {}

    @property
    def listed(self) -> list[Promoted]:
        return self.models + self.set_aside


def shipped_model() -> Model:
    return _load(shipped_folder() / MODEL_FILE, "Install tune-advisor again.")


def _load(path: Path, way_out: str) -> Model:
    try:
        return load_model(path)
    except MemoryError:
        raise
    except Exception as error:  # which one depends on the byte that was hit
        if isinstance(error, StoreError) and error.code != "model_unreadable":
            raise
        raise StoreError("model_unreadable", f"Can't read the model {path}. {way_out}") from error


def _history_path(home: Path | None) -> Path:
    return (home or home_folder()) / "models" / "promoted.json"


def _model_path(model: Promoted, home: Path | None) -> Path:
    return _history_path(home).with_name(f"{model.version}.npz")


def _stored_history(home: Path | None) -> _History:
    path = _history_path(home)
    try:
        return _History.model_validate_json(path.read_bytes())
    except FileNotFoundError, NotADirectoryError:
        return _History(shipped_version=shipped_model().card.version, models=[])
    except (OSError, ValidationError) as error:
        message = f"Can't read {path}, the list of your models. Restore it, or delete it and run `advisor train`."
        raise StoreError("model_unreadable", message) from error


def _history(home: Path | None) -> _History:
    history, version = _stored_history(home), shipped_model().card.version
    if history.shipped_version == version:
        return history
    return _History(shipped_version=version, models=[], set_aside=history.listed, rolled_back=history.rolled_back)


def _unfinished_writes(home: Path | None) -> list[Path]:
    return unfinished_writes(_history_path(home).parent, rf"{_MODEL_NAME}|promoted\.json")


def _write(history: _History, home: Path | None) -> None:
    """One atomic write switches every reader. Then the files go that it took off the list."""
    stored = _stored_history(home)
    if history != stored:
        replace_file(_history_path(home), history.model_dump_json().encode())
    before, after = ({_model_path(model, home) for model in each.listed} for each in (stored, history))
    remove_files(*(before - after), *_unfinished_writes(home))


def is_outdated(home: Path | None = None) -> bool:
    """Whether an upgrade has set the user's models aside, and no retraining has followed."""
    with suppress(StoreError):  # `active_model` reports it
        history = _stored_history(home)
        return bool(history.models and history.shipped_version != shipped_model().card.version)
    return False


def finish_upgrade(home: Path | None = None) -> None:
    _write(_history(home), home)


def promoted(home: Path | None = None) -> list[Promoted]:
    return _history(home).models


def promote(model: Model, learned: Learned, home: Path | None = None) -> None:
    history, entry = _history(home), Promoted(version=model.card.version, learned=learned)
    save_model(model, _model_path(entry, home))
    history.models = [*(other for other in history.models if other.version != entry.version), entry][-MODELS_KEPT:]
    history.set_aside = [other for other in history.set_aside if other.version != entry.version]
    _write(history, home)


def roll_back(home: Path | None = None) -> None:
    """What the last model added to the one before stays out of later models, until `readmit`."""
    history = _history(home)
    if not history.models:
        raise InputError("nothing_to_roll_back", "The shipped model answers already, so there is nothing to roll back.")
    undone = history.models.pop()
    still_learned = history.models[-1].learned if history.models else {}
    for dataset, algorithms in undone.learned.items():
        if added := set(algorithms).difference(still_learned.get(dataset, ())):
            history.rolled_back[dataset] = sorted(added.union(history.rolled_back.get(dataset, ())))
    _write(history, home)


def rolled_back(home: Path | None = None) -> Learned:
    return _history(home).rolled_back


def readmit(content_hashes: Collection[str] | None, home: Path | None = None) -> None:
    """None stands for all that were rolled back."""
    history = _stored_history(home)
    for content_hash in list(history.rolled_back) if content_hashes is None else content_hashes:
        history.rolled_back.pop(content_hash, None)
    _write(history, home)


def _is_own_model(path: Path) -> bool:
    """Whether the card inside gives the file's name, whatever the model's format."""
    with suppress(Exception), path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
        return json.loads(arrays["card"].tobytes())["version"] == path.stem
    return False


def _unlisted(history: _History, home: Path | None) -> list[Path]:
    """Models of a promotion that was killed, or of a list that was lost. What they learned is unknown."""
    listed = {_model_path(model, home) for model in history.listed}
    named_alike = files_named(_history_path(home).parent, _MODEL_NAME)
    return [path for path in named_alike if path not in listed and _is_own_model(path)]


def models_set_aside(home: Path | None = None) -> list[Path]:
    history = _history(home)
    paths = [_model_path(model, home) for model in history.set_aside]
    return [path for path in paths if path.exists()] + _unlisted(history, home)


def model_files(home: Path | None = None) -> list[Path]:
    """Every file that is known to be ours."""
    try:
        history, paths = _stored_history(home), [_history_path(home)]
    except StoreError:
        history, paths = _History(shipped_version="", models=[]), []
    paths += [_model_path(model, home) for model in history.listed]
    return paths + _unlisted(history, home) + _unfinished_writes(home)


def forget_models(content_hash: str, home: Path | None = None) -> int:
    """Remove every model that was, or may have been, trained on a dataset. Returns their number."""
    history = _stored_history(home)
    count, unlisted = len(history.listed), _unlisted(history, home)
    history.models = [model for model in history.models if content_hash not in model.learned]
    history.set_aside = [model for model in history.set_aside if content_hash not in model.learned]
    history.rolled_back.pop(content_hash, None)
    _write(history, home)
    remove_files(*unlisted)
    return count - len(history.listed) + len(unlisted)


def _newest_sound(models: list[Promoted], home: Path | None) -> tuple[Model, list[Damage]]:
    damage: list[Damage] = []
    for path in (_model_path(model, home) for model in reversed(models)):
        try:
            return _load(path, "Restore it, or run `advisor train`."), damage
        except StoreError as error:
            damage.append(Damage(str(path), f"{error.message} Until then, an earlier model answers."))
    return shipped_model(), damage


def _answering(home: Path | None) -> tuple[Model, list[Damage]]:
    shipped = shipped_model()
    try:
        model, damage = _newest_sound(promoted(home), home)
        # A rollback may have removed a file since the list was read.
        return _newest_sound(promoted(home), home) if damage else (model, damage)
    except StoreError as error:
        return shipped, [Damage(str(_history_path(home)), f"{error.message} Until then, the shipped model answers.")]


def active_model(home: Path | None = None) -> Model:
    """The newest that can be read. `model_damage` tells of any that was passed over."""
    model, damage = _answering(home)
    for each in damage:
        warn_once(each)
    return model


def model_damage(home: Path | None = None) -> list[Damage]:
    return _answering(home)[1]


def set_aside_damaged(home: Path | None = None) -> None:
    """So that training replaces them."""
    history = _history(home)
    if damage := _newest_sound(history.models, home)[1]:
        history.set_aside += history.models[-len(damage) :]
        del history.models[-len(damage) :]
        _write(history, home)


def newest_model_without(content_hash: str, home: Path | None = None) -> Model:
    return _newest_sound([model for model in promoted(home) if content_hash not in model.learned], home)[0]
