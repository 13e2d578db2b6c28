"""The real client against a stand-in on loopback. The live service is never called."""

from contextlib import ExitStack

import numpy as np
import pandas as pd
import pytest

from advisor.collection import openml_arff, openml_source
from advisor.collection.openml_source import openml_sources
from advisor.collection.runner import Collection, CollectOptions
from advisor.collection.tasks import survey_task
from advisor.errors import InputError
from advisor.knowledge.base import KnowledgeBase
from advisor.tables import TableOptions, load_dataset
from advisor.trials.worker import Workers, close_warm_workers
from tests.collection.openml_stand_in import SUITE, Remote, serving
from tests.samples import make_dataset, make_frame


@pytest.fixture(scope="module", autouse=True)
def isolated_client(tmp_path_factory):
    folder = str(tmp_path_factory.mktemp("openml"))
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {"OPENML_CACHE_DIR": folder, "XDG_CONFIG_HOME": folder, "no_proxy": "*"}.items():
            patch.setenv(name, value)
        close_warm_workers()  # they have the environment that they were started in
        yield


@pytest.fixture(scope="module")
def worker(isolated_client):
    with Workers() as workers:
        yield workers


@pytest.fixture
def serve(monkeypatch):
    with ExitStack() as stack:

        def start(datasets):
            server = stack.enter_context(serving(datasets))
            monkeypatch.setenv(openml_source.SERVER_VARIABLE, server.address)
            return server

        yield start


def candidates(ids=(), suite=None, filters=()):
    return openml_sources(ids=list(ids), suite=suite, filters=list(filters), wall_seconds=60)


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
    assert fetched.content_hash() == expected.content_hash()


def fetch(remote, serve, worker):
    serve({1: remote})
    return worker.call(candidates([1])[0].fetch, wall_seconds=60)[1]


def awkward_tables():
    frame = make_frame(600)
    ending_in_zeros = frame.copy()
    ending_in_zeros.loc[590:] = [0, 0, 0, "blue", "class0"]
    days = (pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(600) * 7 % 400, "D")).strftime("%Y-%m-%d")
    return {
        "last rows all zero": (ending_in_zeros, {}),
        "last column all zero": (frame.assign(nothing=0.0), {}),
        "text": (frame, {"kind": "string"}),
        "many labels": (frame.assign(shop=[f"s{row % 150:03d}" for row in range(600)]), {}),
        "dates": (frame.assign(day=days), {"day": 'DATE "yyyy-MM-dd"'}),
        "fractions declared whole": (frame, {"a": "integer"}),
    }


@pytest.mark.parametrize("form", ["arff", "sparse"])
@pytest.mark.parametrize("case", awkward_tables())
def test_arff_gives_the_same_dataset_as_the_frame(case, form, serve, worker):
    frame, declared = awkward_tables()[case]
    remote = Remote("toy", frame, form, declared=declared)
    nominal = tuple(name for name in frame if remote.is_nominal(name) and name != "y")
    fetched, expected = fetch(remote, serve, worker), load_dataset(frame, TableOptions(target="y", categorical=nominal))
    assert (fetched.n_rows, fetched.roles) == (600, expected.roles)
    assert fetched.content_hash() == expected.content_hash()


def test_arff_is_read_the_same_in_any_number_of_pieces(tmp_path, monkeypatch, rng):
    frame = make_frame().assign(word=rng.choice(["one", "two", None], 120))
    (tmp_path / "data").write_text(Remote("toy", frame, "sparse", declared={"word": "string"}).arff())
    for cells in (1, 50, 10**6):
        monkeypatch.setattr(openml_arff, "CELLS_AT_A_TIME", cells)
        read = openml_arff.read_openml_arff(tmp_path / "data")
        pd.testing.assert_frame_equal(read, frame.astype({"kind": "category", "y": "category"}))


@pytest.mark.parametrize("form", ["arff", "sparse", "parquet"])
@pytest.mark.parametrize(("kind", "task"), [("category", "classification"), (float, "regression")])
def test_the_targets_declared_type_gives_the_task(form, kind, task, serve, worker):
    frame = make_frame().assign(y=pd.Series(np.arange(120) % 12).astype(kind))
    assert fetch(Remote("toy", frame, form), serve, worker).task == task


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


def test_corrupt_parquet_gives_way_to_the_arff(serve, worker):
    remote = Remote("toy", make_frame(), "parquet", fault="corrupt")
    assert fetch(remote, serve, worker).content_hash() == make_dataset().content_hash()
    server = serve({2: Remote("toy", make_frame(), "parquet")})
    assert survey(2, worker).shape.rows == 120
    assert "/arff/2" not in server.paths


@pytest.mark.parametrize("content", [b"half a file", make_frame(50).to_parquet()], ids=["damaged", "older"])
def test_an_unusable_cached_table_is_fetched_again(serve, worker, home, content):
    serve({1: Remote("toy", make_frame())})
    first = survey(1, worker)
    (cached,) = home.rglob("*.parquet")
    cached.write_bytes(content)
    assert survey(1, worker) == first


def test_a_corrupt_download_is_not_cached(serve, worker):
    server = serve({1: Remote("toy", make_frame(), "parquet", fault="garbled")})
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


def test_a_listing_is_filtered_by_task_and_by_any_tag(serve):
    tag, amounts = "Machine Learning / R&D?", make_frame().assign(y=0.5)
    serve({1: Remote("a", make_frame(), labelled=tag), 2: Remote("b", amounts, labelled=tag), 3: Remote("c", amounts)})
    assert [c.name for c in candidates(filters=[f"tag={tag}"])] == ["OpenML 1"]
    assert [c.name for c in candidates(filters=["task=regression"])] == ["OpenML 2", "OpenML 3"]
    with pytest.raises(InputError, match="has no classes"):
        candidates(filters=["classes=2", "task=regression"])


def test_an_unknown_suite_or_filter_is_refused(serve):
    serve({})
    with pytest.raises(InputError, match="Study does not exist"):
        candidates(suite=7)
    with pytest.raises(InputError, match="Write it like rows="):
        candidates(filters=["rows=many"])


def test_a_suite_is_measured_with_versions_in_one_family(serve, home):
    serve({1: Remote("Toy_Data", make_frame(3000)), 2: Remote("toy-data_v2", make_frame(3000, seed=1), version=2)})
    knowledge = KnowledgeBase(None, home)
    collection = Collection(knowledge, CollectOptions(algorithms=("naive_bayes",), only="measure"))
    collection.survey(candidates(suite=SUITE))
    collection.run()
    assert [m.status for m in knowledge.measurements()] == ["ok", "ok"]
    assert [record.provenance.family for record in knowledge.datasets().values()] == ["toy-data"] * 2
