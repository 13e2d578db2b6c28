"""The tables that a user has added, kept so that a later feature version can describe them again.

Only numbers are kept: no column name, class name or category's text.
"""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np

from advisor.errors import StoreError
from advisor.knowledge.base import KnowledgeBase
from advisor.knowledge.files import files_named, remove_files, replace_file, unfinished_writes
from advisor.knowledge.records import DatasetRecord
from advisor.tables import Dataset
from advisor.tables.copies import find_copies

_FOLDER = "tables"
_CONTENT_HASH = "[0-9a-f]{20}"
_OPTIONAL = ("groups", "times", "weights")  # the content hash covers these too


def _to_arrays(dataset: Dataset) -> dict[str, np.ndarray]:
    """What a kept table holds. `_from_arrays` must also read what earlier versions kept."""
    optional = {name: array for name in _OPTIONAL if (array := getattr(dataset, name)) is not None}
    return {"values": dataset.values, "categorical": dataset.categorical, "labels": dataset.labels} | optional


def _from_arrays(arrays: dict[str, Any]) -> Dataset:
    has_classes = arrays["labels"].dtype.kind != "f"
    return Dataset(
        task="classification" if has_classes else "regression",
        copies=find_copies(arrays["values"]),
        values=arrays["values"],
        categorical=arrays["categorical"],
        labels=arrays["labels"],
        class_names=tuple(map(str, range(arrays["labels"].max() + 1))) if has_classes else (),
        feature_names=tuple(map(str, range(arrays["values"].shape[1]))),
        target="y",
        **{name: arrays[name] for name in _OPTIONAL if name in arrays},
    )


def table_path(home: Path, content_hash: str) -> Path:
    return home / _FOLDER / f"{content_hash}.npz"


def save_table(home: Path, dataset: Dataset) -> None:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **_to_arrays(dataset))
    replace_file(table_path(home, dataset.content_hash()), buffer.getvalue())


def load_table(home: Path, content_hash: str) -> Dataset:
    path = table_path(home, content_hash)
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            return _from_arrays(dict(arrays))
    except MemoryError:
        raise
    except Exception as error:  # which one depends on the byte that was hit
        message = f"Can't read the kept table {path}. Learn its file again, or run `advisor forget {content_hash}`."
        raise StoreError("table_unreadable", message) from error


def table_files(home: Path, content_hash: str) -> list[Path]:
    """The table, and what interrupted writes left of it."""
    name = re.escape(table_path(home, content_hash).name)
    return files_named(home / _FOLDER, name) + unfinished_writes(home / _FOLDER, name)


def remove_table(home: Path, content_hash: str) -> None:
    remove_files(*table_files(home, content_hash))


def hashes_on_disk(home: Path) -> list[str]:
    """Of the files that are named as kept tables are, whether or not the database knows them."""
    return [path.stem for path in files_named(home / _FOLDER, rf"{_CONTENT_HASH}\.npz")]


def own_datasets(home: Path) -> list[DatasetRecord]:
    """Learned or collected."""
    return sorted(KnowledgeBase(None, home).datasets().values(), key=lambda record: record.provenance.name)


def kept_datasets(home: Path) -> list[DatasetRecord]:
    return [record for record in own_datasets(home) if table_path(home, record.content_hash).exists()]
