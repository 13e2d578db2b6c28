"""Which model answers: the one that the user trained last, or else the shipped one."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from advisor.advice.model import Model, load_model, replace_file, save_model
from advisor.errors import StoreError
from advisor.knowledge.locations import home_folder, shipped_folder

MODEL_FILE = "model.npz"
MODELS_KEPT = 5


class _Promotions(BaseModel):
    """A user's models, oldest first. They count only while the shipped model they build on is installed."""

    shipped_version: str
    versions: list[str]


def shipped_model() -> Model:
    return load_model(shipped_folder() / MODEL_FILE)


def _folder(home: Path | None) -> Path:
    return (home or home_folder()) / "models"


def promoted_versions(home: Path | None = None) -> list[str]:
    path = _folder(home) / "promoted.json"
    if not path.exists():
        return []
    try:
        promotions = _Promotions.model_validate_json(path.read_bytes())
    except (OSError, ValidationError) as error:
        raise StoreError("model_unreadable", f"Can't read {path}. Delete it and run `advisor train`.") from error
    return promotions.versions if promotions.shipped_version == shipped_model().card.version else []


def set_promoted_versions(versions: list[str], home: Path | None = None) -> None:
    """One atomic write switches every reader to the last of `versions`, or to the shipped model if there is none."""
    promotions = _Promotions(shipped_version=shipped_model().card.version, versions=versions[-MODELS_KEPT:])
    replace_file(_folder(home) / "promoted.json", promotions.model_dump_json().encode())
    for path in _folder(home).glob("*.npz"):
        if path.stem not in promotions.versions:
            path.unlink()


def promote(model: Model, home: Path | None = None) -> None:
    version = model.card.version
    save_model(model, _folder(home) / f"{version}.npz")
    set_promoted_versions([*(other for other in promoted_versions(home) if other != version), version], home)


def active_model(home: Path | None = None) -> Model:
    versions = promoted_versions(home)
    return load_model(_folder(home) / f"{versions[-1]}.npz") if versions else shipped_model()
