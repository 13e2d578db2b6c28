"""Where datasets come from. Nothing is read until a source is fetched."""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from advisor.errors import InputError
from advisor.knowledge.records import Provenance
from advisor.tables import Dataset, TableOptions, load_dataset

MANIFEST = "manifest.csv"
TABLE_SUFFIXES = {".parquet", ".pq", ".csv", ".tsv", ".gz", ".xlsx", ".arff"}


@dataclass(frozen=True)
class Source:
    """`fetch` is picklable: its first call is made in a worker that can be killed."""

    name: str
    fetch: Callable[[], tuple[Provenance, Dataset]]


def _fetch_file(path: Path, name: str, entry: dict[str, str]) -> tuple[Provenance, Dataset]:
    location = (entry.get(column) for column in ("source", "source_repo", "source_ref", "source_path"))
    provenance = Provenance(
        name=name,
        family=entry.get("family", ""),
        source=" ".join(filter(None, location)),
        licence=entry.get("licence", ""),
        kind=entry.get("kind", ""),
        target_chosen_by=entry.get("target_chosen_by", ""),
        openml_id=int(entry["openml_id"]) if entry.get("openml_id") else None,
    )
    options: dict[str, Any] = {name: entry.get(name) or None for name in ("target", "task", "group", "time")}
    return provenance, load_dataset(path, TableOptions(**options))


def _read_manifest(path: Path) -> dict[str, dict[str, str]]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            return {entry["name"].strip(): entry for entry in csv.DictReader(file, restval="")}
    except KeyError, UnicodeDecodeError:
        raise InputError("bad_manifest", f"{path} must be UTF-8, with commas and a column called 'name'.") from None


def folder_sources(folder: Path) -> list[Source]:
    """Every table in a folder. An optional manifest.csv gives each one's family, options and source, by `name`."""
    if not folder.is_dir():
        raise InputError("no_such_folder", f"{folder} is not a folder.")
    entries = _read_manifest(folder / MANIFEST) if (folder / MANIFEST).exists() else {}
    paths = [path for path in sorted(folder.absolute().iterdir()) if path.suffix.lower() in TABLE_SUFFIXES]
    names = {path: Path(path.name.removesuffix(".gz")).stem for path in paths if path.name != MANIFEST}
    if not names:
        raise InputError("no_tables", f"{folder} holds no table ({', '.join(sorted(TABLE_SUFFIXES))}).")
    return [
        Source(name, partial(_fetch_file, path, name, entries.get(path.name) or entries.get(name, {})))
        for path, name in names.items()
    ]
