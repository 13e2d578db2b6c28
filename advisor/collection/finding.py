"""Which stored dataset the user means: the one with that exact name, content hash or file content."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from advisor.errors import InputError
from advisor.knowledge.kept_tables import hashes_on_disk, own_datasets
from advisor.knowledge.user_store import UserStore
from advisor.tables import Dataset, TableOptions, load_dataset, preview_table
from advisor.text import listed, listed_names, quoted

# Trying every column as the target reads the file once for each. A column costs as much as this many of its cells.
COLUMN_COST_IN_CELLS = 5_000
MAX_CELLS_READ = 50_000_000


def stored_names(home: Path) -> dict[str, str]:
    """By content hash, which also stands in for a name that is damaged or lost."""
    nameless = [*hashes_on_disk(home), *(damage.dataset for damage in UserStore(home).damage())]
    named = {record.content_hash: record.provenance.name for record in own_datasets(home)}
    return named | {content_hash: content_hash for content_hash in nameless if content_hash not in named}


def _hashes(dataset: Dataset) -> set[str]:
    """Version 0.1.0 kept no groups or times, so its hashes don't cover them."""
    return {dataset.content_hash(), replace(dataset, groups=None, times=None).content_hash()}


def _hashes_of_file(path: Path, options: TableOptions) -> set[str]:
    """Of the datasets that learning this file could have given."""
    if options.target is not None:
        return _hashes(load_dataset(path, options))
    preview, hashes = preview_table(path, options), set()
    columns = [column.name for column in preview.columns]
    affordable = len(columns) ** 2 * (preview.rows + COLUMN_COST_IN_CELLS) <= MAX_CELLS_READ
    for target in columns if affordable else [preview.target]:
        with suppress(InputError):  # that column can't be a target
            hashes |= _hashes(load_dataset(path, replace(options, target=target)))
    return hashes


def find_dataset(home: Path, name: str, file_options: TableOptions | None = None) -> tuple[str, str]:
    """Its content hash and its name. With `file_options`, `name` may be the path of a file."""
    stored = stored_names(home)
    found = {content_hash for content_hash in stored if name in (content_hash, stored[content_hash])}
    held = f"It holds {listed_names(stored.values())}." if stored else "It is empty."
    refusal = f"Your store has no dataset {quoted(name)}. {held}"
    if file_options is not None and stored and os.path.isfile(name):  # noqa: PTH113, since Path's raises on a long name
        try:
            found |= _hashes_of_file(Path(name), file_options) & stored.keys()
            fix = "Give a name, or the file with the options that it was learned with, --target included."
            refusal = f"Your store has no dataset with the content of {quoted(name)}. {held} {fix}"
        except InputError as error:
            refusal += f" The file of that name can't be read: {error.message}"
    if not found:
        raise InputError("no_such_dataset", refusal)
    if len(found) > 1:
        candidates = listed([f"{quoted(stored[content_hash])} ({content_hash})" for content_hash in sorted(found)])
        message = f"{quoted(name)} fits several datasets: {candidates}. Give the hash of one."
        raise InputError("ambiguous_dataset", message)
    (content_hash,) = found
    return content_hash, stored[content_hash]
