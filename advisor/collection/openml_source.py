"""OpenML as a source, through the `openml` package. It has no time-outs, so it only ever runs in a sandbox."""

import hashlib
import json
import logging
import os
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar
from unittest.mock import patch

import numpy as np
import pandas as pd

from advisor.collection.sources import Candidate
from advisor.errors import InputError
from advisor.files.limits import check_shape
from advisor.knowledge.locations import home_folder
from advisor.knowledge.records import Provenance
from advisor.tables import Dataset, TableOptions, load_dataset
from advisor.trials.fitting import describe_failure
from advisor.trials.sandbox import Sandbox, WorkerLost

DEFAULT_SERVER = "https://www.openml.org/api/v1/xml"
SERVER_VARIABLE = "ADVISOR_OPENML_SERVER"
REQUEST_TRIES = 3
PAGE_SIZE = 1000

T = TypeVar("T")

_RANGE_FILTERS = {"rows": "number_instances", "features": "number_features", "classes": "number_classes"}
_DEFAULT_FILTERS = {"number_classes": "2..200", "status": "active"}


@contextmanager
def _client(server: str) -> Iterator[ModuleType]:
    """With an empty cache, since the package keeps a corrupt download for ever. Whole tables go to our own cache."""
    import openml

    logging.disable(logging.WARNING)  # it warns of every reply that is not compressed
    with tempfile.TemporaryDirectory() as folder:
        openml.config.set_root_cache_directory(folder)
        if server != openml.config.server:
            openml.config.server, openml.config.apikey = server, ""  # the user's key is for their usual server
        openml.config.set_retry_policy("human", REQUEST_TRIES)
        yield openml


def _ask(request: Callable[[], T]) -> T:
    """The package retries most faults itself, but stumbles over an error page in well-formed HTML."""
    for attempt in range(REQUEST_TRIES):
        time.sleep(attempt / 2)
        try:
            return request()
        except KeyError as error:
            if error.args != ("oml:error",):
                raise
    raise InputError("openml_failed", f"OpenML answered with a server error {REQUEST_TRIES} times.")


def _download(server: str, dataset_id: int) -> pd.DataFrame:
    factorize = pd.factorize
    # The package passes a list to pd.factorize when it reads sparse ARFF, which pandas 3 refuses.
    accepts_lists = patch.object(pd, "factorize", lambda values, **more: factorize(np.asarray(values), **more))
    with _client(server) as openml, accepts_lists:
        remote = _ask(lambda: openml.datasets.get_dataset(dataset_id))
        target = remote.default_target_attribute
        if not target or "," in target:
            raise InputError("no_target", "OpenML names no single target for it.")
        try:
            frame, _, is_nominal, _ = _ask(remote.get_data)  # less row ids and ignored attributes
        except Exception as error:  # the package wraps a corrupt file's error in a bare one that names only the path
            raise InputError(
                "openml_failed", f"Its data is unusable. {describe_failure(error.__cause__ or error)}"
            ) from None
    check_shape(*frame.shape)
    if remote.format.lower() == "sparse_arff":
        frame = pd.DataFrame(frame.to_numpy(dtype=float), columns=frame.columns)
    provenance = Provenance(
        name=remote.name,
        source=f"OpenML dataset {dataset_id}, version {remote.version}",
        licence=remote.licence or "",
        target_chosen_by="source",
        openml_id=dataset_id,
    )
    nominal = [name for name, flag in zip(frame.columns, is_nominal, strict=True) if flag and name != target]
    frame.attrs = {"openml": json.dumps({"provenance": asdict(provenance), "target": target, "nominal": nominal})}
    return frame


def _fetch(server: str, dataset_id: int, cached: Path) -> tuple[Provenance, Dataset]:
    if not cached.exists():
        frame, unfinished = _download(server, dataset_id), cached.with_suffix(f".{os.getpid()}.part")
        cached.parent.mkdir(parents=True, exist_ok=True)
        frame.to_parquet(unfinished, index=False)
        unfinished.replace(cached)
    frame = pd.read_parquet(cached)
    facts = json.loads(frame.attrs.pop("openml"))
    options = TableOptions(target=facts["target"], categorical=tuple(facts["nominal"]))
    return Provenance(**facts["provenance"]), load_dataset(frame, options)


def _parse_filters(filters: list[str]) -> dict[str, Any]:
    parsed: dict[str, Any] = dict(_DEFAULT_FILTERS)
    for text in filters:
        name, _, value = (part.strip() for part in text.partition("="))
        if name in _RANGE_FILTERS and re.fullmatch(r"\d+(\.\.\d+)?", value):
            parsed[_RANGE_FILTERS[name]] = value
        elif name == "tag" and re.fullmatch(r"\w[\w.-]*", value):
            parsed["tag"] = value
        elif name == "limit" and re.fullmatch(r"[1-9]\d*", value):
            parsed["size"] = int(value)
        else:
            known = "rows=500..5000, features=2..100, classes=2, tag=NAME or limit=50"
            raise InputError("bad_option", f"Can't read the filter {text!r}. Write it like {known}.")
    return parsed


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


def openml_candidates(*, ids: list[int], suite: int | None, filters: list[str], wall_seconds: float) -> list[Candidate]:
    server = os.environ.get(SERVER_VARIABLE, DEFAULT_SERVER).rstrip("/")
    if not ids:
        wanted = _parse_filters(filters)
        try:
            with Sandbox() as sandbox:
                ids = sandbox.call(_list_ids, server, suite, wanted, PAGE_SIZE, wall_seconds=wall_seconds)
        except WorkerLost as lost:
            raise InputError("openml_failed", f"{server} gave no list of datasets: {lost.cause}.") from None
        if not ids:
            raise InputError("no_tables", "OpenML lists no dataset for that suite or those filters.")
    cache = home_folder() / "openml" / hashlib.sha256(server.encode()).hexdigest()[:12]
    return [
        Candidate(f"OpenML {dataset_id}", partial(_fetch, server, dataset_id, cache / f"{dataset_id}.parquet"))
        for dataset_id in dict.fromkeys(ids)
    ]
