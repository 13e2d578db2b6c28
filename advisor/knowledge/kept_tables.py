"""The tables that a user has added, kept so that a later feature version can describe them again.

Only numbers are kept: no column name, class name or category's text.
"""

import io
import zipfile
from pathlib import Path

import numpy as np

from advisor.errors import StoreError
from advisor.knowledge.base import KnowledgeBase
from advisor.knowledge.files import replace_file
from advisor.knowledge.records import DatasetRecord
from advisor.tables import Dataset

_OPTIONAL = ("groups", "times", "weights")  # the content hash covers these too


def _path(home: Path, content_hash: str) -> Path:
    return home / "tables" / f"{content_hash}.npz"


def save_table(home: Path, dataset: Dataset) -> None:
    buffer = io.BytesIO()
    optional = {name: array for name in _OPTIONAL if (array := getattr(dataset, name)) is not None}
    np.savez(buffer, values=dataset.values, categorical=dataset.categorical, labels=dataset.labels, **optional)
    replace_file(_path(home, dataset.content_hash()), buffer.getvalue())


def load_table(home: Path, content_hash: str) -> Dataset:
    path = _path(home, content_hash)
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            values, categorical, labels = arrays["values"], arrays["categorical"], arrays["labels"]
            optional = {name: arrays[name] for name in _OPTIONAL if name in arrays}
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise StoreError("table_unreadable", f"Can't read the kept table {path}. Learn its file again.") from error
    return Dataset(
        values=values,
        categorical=categorical,
        labels=labels,
        class_names=tuple(map(str, range(labels.max() + 1))),
        feature_names=tuple(map(str, range(values.shape[1]))),
        target="y",
        **optional,
    )


def own_datasets(home: Path) -> list[DatasetRecord]:
    """Learned or collected."""
    return sorted(KnowledgeBase(None, home).datasets().values(), key=lambda record: record.provenance.name)


def kept_datasets(home: Path) -> list[DatasetRecord]:
    return [record for record in own_datasets(home) if _path(home, record.content_hash).exists()]


def keep_only_tables(home: Path, content_hashes: set[str]) -> None:
    """Every other file goes, those of an interrupted write too."""
    for path in set((home / "tables").glob("*")) - {_path(home, content_hash) for content_hash in content_hashes}:
        path.unlink()
