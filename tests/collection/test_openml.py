"""The real client against a stand-in on loopback. The live service is never called."""

from contextlib import ExitStack

import numpy as np
import pytest

from advisor.collection import openml_source
from advisor.collection.openml_source import openml_candidates
from advisor.collection.runner import Collection, CollectOptions
from advisor.collection.tasks import survey_task
from advisor.errors import InputError
from advisor.knowledge.base import KnowledgeBase
from advisor.trials.sandbox import Sandbox
from tests.collection.openml_stand_in import SUITE, Remote, serving
from tests.samples import make_dataset, make_frame


@pytest.fixture(scope="module", autouse=True)
def isolated_client(tmp_path_factory):
    folder = str(tmp_path_factory.mktemp("openml"))
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {"OPENML_CACHE_DIR": folder, "XDG_CONFIG_HOME": folder, "no_proxy": "*"}.items():
            patch.setenv(name, value)
        yield


@pytest.fixture(scope="module")
def worker(isolated_client):
    with Sandbox() as sandbox:
        yield sandbox


@pytest.fixture
def serve(monkeypatch):
    with ExitStack() as stack:

        def start(datasets):
            server = stack.enter_context(serving(datasets))
            monkeypatch.setenv(openml_source.SERVER_VARIABLE, server.address)
            return server

        yield start


def candidates(ids=(), suite=None, filters=()):
    return openml_candidates(ids=list(ids), suite=suite, filters=list(filters), wall_seconds=60)


def survey(number, worker, wall_seconds=60):
    return survey_task(candidates([number])[0], wall_seconds, worker)[1]


@pytest.mark.parametrize("form", ["arff", "sparse", "parquet"])
def test_every_form_gives_the_table_without_row_ids_and_ignored_attributes(form, serve, worker):
    frame = make_frame()
    frame.insert(0, "serial", np.linspace(0.5, 9.5, len(frame)))
    tags = {"default_target_attribute": "y", "row_id_attribute": "serial", "ignore_attribute": "leak"}
    serve({1: Remote("toy", frame.assign(leak=frame.y), form, tags=tags)})
    record = survey(1, worker)
    assert record.provenance.source == "OpenML dataset 1, version 1"
    fetched, expected = candidates([1])[0].fetch()[1], make_dataset()
    assert fetched.values == pytest.approx(expected.values, nan_ok=True, rel=1e-6)  # sparse data comes as float32
    assert fetched.categorical.tolist() == expected.categorical.tolist()
    assert fetched.labels.tolist() == expected.labels.tolist()


def test_a_passing_server_error_is_retried_and_a_table_is_fetched_once(serve, worker):
    server = serve({1: Remote("toy", make_frame(), fault="flaky")})
    first, requests = survey(1, worker), len(server.paths)
    assert first.shape.rows == 120
    assert survey(1, worker) == first
    assert len(server.paths) == requests


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("private", "No access"), ("missing", "Unknown dataset"), ("down", "server error"), ("checksum", "Checksum")],
)
def test_a_fault_is_recorded_with_its_cause(fault, cause, serve, worker):
    serve({} if fault == "missing" else {1: Remote("toy", make_frame(), fault=fault)})
    assert cause in survey(1, worker).cause


def test_a_corrupt_download_is_not_cached(serve, worker):
    server = serve({1: Remote("toy", make_frame(), "parquet", fault="corrupt")})
    assert survey(1, worker).cause.startswith("Its data is unusable")
    server.datasets[1].fault = ""
    assert survey(1, worker).shape.rows == 120


def test_a_dataset_with_two_targets_is_rejected(serve, worker):
    serve({1: Remote("toy", make_frame(), tags={"default_target_attribute": "y,kind"})})
    assert "no single target" in survey(1, worker).cause


def test_a_stalled_download_is_given_up(serve, worker):
    serve({1: Remote("toy", make_frame(), fault="stall")})
    assert "timeout" in survey(1, worker, wall_seconds=1).cause


def test_a_filtered_listing_is_read_page_by_page(serve, monkeypatch):
    server = serve({number: Remote(f"toy{number}", make_frame(rows=40 * number)) for number in range(1, 7)})
    monkeypatch.setattr(openml_source, "PAGE_SIZE", 2)
    assert [c.name for c in candidates(filters=["rows=80..200"])] == [f"OpenML {number}" for number in (2, 3, 4, 5)]
    assert len(server.paths) == 3


def test_an_unknown_suite_or_filter_is_refused(serve):
    serve({})
    with pytest.raises(InputError, match="Study does not exist"):
        candidates(suite=7)
    with pytest.raises(InputError, match="Write it like rows="):
        candidates(filters=["rows=many"])


def test_a_suite_is_measured_with_versions_in_one_family(serve, home):
    serve({1: Remote("Toy_Data", make_frame()), 2: Remote("toy-data_v2", make_frame(seed=1), version=2)})
    knowledge = KnowledgeBase(None, home)
    collection = Collection(knowledge, CollectOptions(algorithms=("naive_bayes",), only="measure"))
    collection.survey(candidates(suite=SUITE))
    collection.run()
    assert [m.status for m in knowledge.measurements()] == ["ok", "ok"]
    assert [record.provenance.family for record in knowledge.datasets().values()] == ["toy-data"] * 2
