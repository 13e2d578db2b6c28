"""Which model answers: the one promoted last from the user's store, or else the shipped one."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from advisor.advice.model import Model, load_model, save_model
from advisor.errors import InputError, StoreError
from advisor.knowledge.files import replace_file
from advisor.knowledge.locations import home_folder, shipped_folder

MODEL_FILE = "model.npz"
MODELS_KEPT = 5

Learned = dict[str, list[str]]  # beyond the shipped base: each dataset's content hash, and its algorithms


class Promoted(BaseModel):
    version: str
    learned: Learned


class _History(BaseModel):
    """A user's models, oldest first. They count only while the shipped model they build on is installed."""

    shipped_version: str
    models: list[Promoted]


def shipped_model() -> Model:
    return load_model(shipped_folder() / MODEL_FILE)


def _history_path(home: Path | None) -> Path:
    return (home or home_folder()) / "models" / "promoted.json"


def _model_path(version: str, home: Path | None) -> Path:
    return _history_path(home).with_name(f"{version}.npz")


def _read_history(home: Path | None) -> _History | None:
    path = _history_path(home)
    try:
        return _History.model_validate_json(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValidationError) as error:
        raise StoreError("model_unreadable", f"Can't read {path}. Delete it and run `advisor train`.") from error


def is_outdated(home: Path | None = None) -> bool:
    """Whether an upgrade has set the user's models aside."""
    history = _read_history(home)
    return bool(history and history.models and history.shipped_version != shipped_model().card.version)


def promoted(home: Path | None = None) -> list[Promoted]:
    history = _read_history(home)
    return history.models if history and history.shipped_version == shipped_model().card.version else []


def set_promoted(models: list[Promoted], home: Path | None = None) -> None:
    """One atomic write switches every reader to the last of `models`, or to the shipped model if there is none.

    Every other file goes, those of an interrupted promotion too. The caller holds the store's learning lock.
    """
    path, history = _history_path(home), _History(shipped_version=shipped_model().card.version, models=models)
    replace_file(path, history.model_dump_json().encode())
    for other in set(path.parent.iterdir()) - {path, *(_model_path(model.version, home) for model in models)}:
        other.unlink()


def promote(model: Model, learned: Learned, home: Path | None = None) -> None:
    version = model.card.version
    save_model(model, _model_path(version, home))
    earlier = [other for other in promoted(home) if other.version != version]
    set_promoted([*earlier, Promoted(version=version, learned=learned)][-MODELS_KEPT:], home)


def roll_back(home: Path | None = None) -> None:
    if not (models := promoted(home)):
        raise InputError("nothing_to_roll_back", "The shipped model answers already, so there is nothing to roll back.")
    set_promoted(models[:-1], home)


def _last_of(models: list[Promoted], home: Path | None) -> Model:
    return load_model(_model_path(models[-1].version, home)) if models else shipped_model()


def active_model(home: Path | None = None) -> Model:
    try:
        return _last_of(promoted(home), home)
    except StoreError:  # a rollback may have removed the file since the list was read
        return _last_of(promoted(home), home)


def newest_model_without(content_hash: str, home: Path | None = None) -> Model:
    return _last_of([model for model in promoted(home) if content_hash not in model.learned], home)
