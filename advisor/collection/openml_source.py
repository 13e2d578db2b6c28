"""OpenML as a source, through the `openml` package. It has no time-outs, so it only ever runs in a worker."""

import hashlib
import json
import logging
import os
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any
from urllib.parse import quote

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from advisor.collection.openml_arff import read_openml_arff
from advisor.collection.sources import Source
from advisor.errors import InputError
from advisor.files.limits import check_shape
from advisor.knowledge.files import replace_file
from advisor.knowledge.locations import home_folder
from advisor.knowledge.records import Provenance
from advisor.tables import Dataset, TableOptions, load_dataset
from advisor.text import quoted
from advisor.trials.trial import describe_failure
from advisor.trials.worker import Worker, WorkerLost

DEFAULT_SERVER = "https://www.openml.org/api/v1/xml"
SERVER_VARIABLE = "ADVISOR_OPENML_SERVER"
REQUEST_TRIES = 3
PAGE_SIZE = 1000
SKIP_PARQUET = "OPENML_SKIP_PARQUET"
FACTS = "openml-2"  # their key in a cached table; one with an older key was read differently, and is fetched again


_RANGE_FILTERS = {"rows": "number_instances", "features": "number_features", "classes": "number_classes"}
_CLASSES_OF_TASK = {"classification": "2..200", "regression": "0"}


@contextmanager
def _client(server: str) -> Iterator[ModuleType]:
    """With an empty cache, since the package keeps a corrupt download for ever. Whole tables go to our own cache."""
    import openml

    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        logging.disable(logging.WARNING)  # it warns of every reply that is not compressed
        stack.callback(logging.disable, logging.NOTSET)
        openml.config.set_root_cache_directory(folder)
        if server != openml.config.server:
            openml.config.server, openml.config.apikey = server, ""  # the user's key is for their usual server
        openml.config.set_retry_policy("human", REQUEST_TRIES)
        yield openml


def _ask[T](request: Callable[[], T]) -> T:
    """The package retries most faults itself, but stumbles over an error page in well-formed HTML."""
    for attempt in range(REQUEST_TRIES):
        time.sleep(attempt / 2)
        try:
            return request()
        except KeyError as error:
            if error.args != ("oml:error",):
                raise
    raise InputError("openml_failed", f"OpenML answered with a server error {REQUEST_TRIES} times.")


@contextmanager
def _without_parquet() -> Iterator[None]:
    """The package's only switch for it is this variable."""
    earlier, os.environ[SKIP_PARQUET] = os.environ.get(SKIP_PARQUET, "false"), "true"
    try:
        yield
    finally:
        os.environ[SKIP_PARQUET] = earlier


def _read_data(openml: ModuleType, dataset_id: int) -> tuple[pd.DataFrame, set[str]]:
    """The table and its nominal attributes. The package downloads Parquet where there is one, or else ARFF."""
    remote = _ask(lambda: openml.datasets.get_dataset(dataset_id, download_data=True))
    if remote.parquet_file is None:
        frame = read_openml_arff(Path(remote.data_file))
        return frame, set(frame.select_dtypes("category"))
    metadata = pq.read_metadata(remote.parquet_file)
    check_shape(metadata.num_rows, metadata.num_columns)
    frame = pd.read_parquet(remote.parquet_file)
    # Parquet gives a category of numbers back as plain numbers.
    declared = _ask(lambda: remote.features).values()
    return frame, {each.name for each in declared if each.data_type == "nominal"} | set(frame.select_dtypes("category"))


def _read_any_form(openml: ModuleType, dataset_id: int) -> tuple[pd.DataFrame, set[str]]:
    try:
        return _read_data(openml, dataset_id)
    except InputError, MemoryError, openml.exceptions.OpenMLHashException:
        raise  # the ARFF would fare no better
    except Exception:  # Parquet comes with no checksum, so a bad download shows only when it is read
        with _without_parquet():
            return _read_data(openml, dataset_id)


def _download(server: str, dataset_id: int) -> pd.DataFrame:
    with _client(server) as openml:
        remote = _ask(lambda: openml.datasets.get_dataset(dataset_id))
        target = remote.default_target_attribute
        if not target or "," in target:
            raise InputError("no_target", "OpenML names no single target for it.")
        try:
            frame, nominal = _read_any_form(openml, dataset_id)
        except InputError:
            raise
        except Exception as error:
            raise InputError("openml_failed", f"Its data is unusable. {describe_failure(error)}") from None
    if target not in frame:
        raise InputError("no_target", f"OpenML names {quoted(target)} as its target, but it has no such column.")
    frame = frame.drop(
        columns=list({remote.row_id_attribute, *(remote.ignore_attribute or ())} & set(frame) - {target})
    )
    provenance = Provenance(
        name=remote.name,
        source=f"OpenML dataset {dataset_id}, version {remote.version}",
        licence=remote.licence or "",
        target_chosen_by="source",
        openml_id=dataset_id,
    )
    facts = {
        "provenance": asdict(provenance),
        "target": target,
        "task": "regression" if target not in nominal and frame[target].dtype.kind in "iuf" else "classification",
        "nominal": [name for name in frame if name in nominal and name != target],
    }
    frame.attrs = {FACTS: json.dumps(facts)}
    return frame


def _read_cache(path: Path) -> pd.DataFrame | None:
    with suppress(OSError, pa.ArrowException):  # not there yet, or damaged
        if FACTS in (frame := pd.read_parquet(path)).attrs:
            return frame
    return None


def _fetch(server: str, dataset_id: int, cached: Path) -> tuple[Provenance, Dataset]:
    if (frame := _read_cache(cached)) is None:
        replace_file(cached, _download(server, dataset_id).to_parquet(index=False))
        frame = pd.read_parquet(cached)  # so that the first answer is the same as the later ones
    facts = json.loads(frame.attrs.pop(FACTS))
    options = TableOptions(target=facts["target"], task=facts["task"], categorical=tuple(facts["nominal"]))
    return Provenance(**facts["provenance"]), load_dataset(frame, options)


def _parse_filters(filters: list[str]) -> dict[str, Any]:
    parsed: dict[str, Any] = {"status": "active"}
    task = "classification"
    for text in filters:
        name, _, value = (part.strip() for part in text.partition("="))
        if name in _RANGE_FILTERS and re.fullmatch(r"\d+(\.\.\d+)?", value):
            parsed[_RANGE_FILTERS[name]] = value
        elif name == "task" and value in _CLASSES_OF_TASK:
            task = value
        elif name == "tag" and value.strip("."):
            parsed["tag"] = quote(value, safe="")  # the package puts it into the address as it is
        elif name == "limit" and re.fullmatch(r"[1-9]\d*", value):
            parsed["size"] = int(value)
        else:
            known = "rows=500..5000, features=2..100, classes=2, task=regression, tag=NAME or limit=50"
            raise InputError("bad_option", f"Can't read the filter {text!r}. Write it like {known}.")
    if task == "regression" and "number_classes" in parsed:
        raise InputError("bad_option", "A regression dataset has no classes. Give task=regression or classes=.")
    return {"number_classes": _CLASSES_OF_TASK[task]} | parsed


def _list_ids(server: str, suite: int | None, filters: dict[str, Any], page_size: int) -> list[int]:
    try:
        with _client(server) as openml:
            if suite is not None:
                return [int(dataset_id) for dataset_id in _ask(lambda: openml.study.get_suite(suite)).data or ()]
            listing = _ask(
                lambda: openml.datasets.list_datasets(output_format="dataframe", batch_size=page_size, **filters)
            )
            return [int(dataset_id) for dataset_id in listing.get("did", ())]
    except Exception as error:
        raise InputError("openml_failed", f"{server} gave no list of datasets. {describe_failure(error)}") from None


def openml_sources(*, ids: list[int], suite: int | None, filters: list[str], wall_seconds: float) -> list[Source]:
    server = os.environ.get(SERVER_VARIABLE, DEFAULT_SERVER).rstrip("/")
    if not ids:
        wanted = _parse_filters(filters)
        try:
            with Worker() as worker:
                ids = worker.call(_list_ids, server, suite, wanted, PAGE_SIZE, wall_seconds=wall_seconds)
        except WorkerLost as lost:
            raise InputError("openml_failed", f"{server} gave no list of datasets: {lost.cause}.") from None
        if not ids:
            raise InputError("no_tables", "OpenML lists no dataset for that suite or those filters.")
    cache = home_folder() / "openml" / hashlib.sha256(server.encode()).hexdigest()[:12]
    return [
        Source(f"OpenML {dataset_id}", partial(_fetch, server, dataset_id, cache / f"{dataset_id}.parquet"))
        for dataset_id in dict.fromkeys(ids)
    ]
