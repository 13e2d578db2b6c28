"""Only what the user named goes, and only files that are ours."""

import os
import stat
from pathlib import Path

import pytest

from advisor.advice.registry import promoted
from advisor.collection.accept import accept
from advisor.collection.forget import forget, roll_back_model
from advisor.collection.learn import LearnOptions, learn
from advisor.collection.learning_jobs import LearningJob, LearningJobs
from advisor.errors import InputError
from advisor.knowledge.kept_tables import own_datasets
from advisor.tables import TableOptions, load_dataset
from tests.learning.bare_service import bare_service
from tests.samples import make_dataset, make_frame
from tests.service.serving import refusal

OTHER_FILES = [
    "models/churn_model.pkl",
    "models/0123456789ab.npz",
    "models/old/v1.npz",
    "models/download.1.part",
    "tables/customers.csv",
    "tables/0123456789abcdef0123.npz",
    "tables/2024/q1.csv",
    "jobs/nightly.sh",
    "jobs/nightly.json",
    f"jobs/{'a' * 32}.json",
    "jobs/logs/today.txt",
]
LIKE_AN_EXPIRED_JOB = '{"time_limit_seconds": 1, "finished_at": 0}'


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def keep(knowledge, file, seed=0, name="churn", **options):
    Path(file).parent.mkdir(exist_ok=True)
    make_frame(seed=seed).to_csv(file, index=False)
    return accept(knowledge, load_dataset(file, TableOptions(**options)), name).content_hash


def forget_file(knowledge, file, **options):
    return forget(knowledge, file, file_options=TableOptions(**options)).name


def names(home):
    return [record.provenance.name for record in own_datasets(home)]


def test_a_project_folder_keeps_its_files_and_ours_are_private(knowledge, maker, home):
    others = [home / name for name in OTHER_FILES]
    for path in others:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(LIKE_AN_EXPIRED_JOB)
    before = {path: path.stat().st_mode for path in (home, *home.rglob("*"))}
    LearningJobs(home).add(LearningJob(dataset=accept(knowledge, make_dataset(), "churn"), time_limit_seconds=1))
    knowledge.store.add(*maker.records("own", 1))
    learn(knowledge, [], LearnOptions())
    assert promoted()
    ours = [path for path in home.rglob("*") if path not in before and path.suffix != ".lock"]
    if os.name == "posix":
        assert [stat.S_IMODE(path.stat().st_mode) for path in ours] == [0o600] * 5

    roll_back_model(knowledge)
    forget(knowledge, "churn")
    assert {path: path.stat().st_mode for path in before} == before
    assert {path.read_text() for path in others} == {LIKE_AN_EXPIRED_JOB}
    assert {path.name for path in ours if path.exists()} == {"knowledge.sqlite", "promoted.json"}


def test_a_file_picks_the_dataset_with_its_content(knowledge, home):
    keep(knowledge, "jan/churn.csv", seed=1)
    keep(knowledge, "feb/churn.csv", seed=2)
    assert forget_file(knowledge, "feb/churn.csv") == "churn-2"
    with pytest.raises(InputError, match=r"content of 'feb/churn\.csv'\. It holds 'churn'"):
        forget_file(knowledge, "feb/churn.csv")
    assert names(home) == ["churn"]


@pytest.mark.parametrize("name", ["churn.csv", "data/churn", "Churn", "churn.gz", "", ".", "x" * 5000])
def test_a_near_name_is_refused(knowledge, home, name):
    keep(knowledge, "elsewhere.csv")
    with pytest.raises(InputError, match="It holds 'churn'"):
        forget_file(knowledge, name)
    assert names(home) == ["churn"]


def test_the_target_need_not_be_remembered_but_other_options_must(knowledge):
    keep(knowledge, "one.csv", seed=1, name="one", target="kind")
    keep(knowledge, "two.csv", seed=2, name="two", target="kind", ignore=("a",))
    assert forget_file(knowledge, "one.csv") == "one"
    with pytest.raises(InputError, match="with the options that it was learned with"):
        forget_file(knowledge, "two.csv")
    assert forget_file(knowledge, "two.csv", ignore=("a",)) == "two"


def test_a_file_too_large_to_search_needs_its_target(knowledge, monkeypatch):
    monkeypatch.setattr("advisor.collection.finding.MAX_CELLS_READ", 0)
    keep(knowledge, "churn.csv", target="kind")
    with pytest.raises(InputError, match="--target included"):
        forget_file(knowledge, "churn.csv")
    assert forget_file(knowledge, "churn.csv", target="kind") == "churn"


def test_a_file_learned_for_two_targets_is_ambiguous(knowledge, home):
    hashes = [keep(knowledge, "churn.csv", target=target) for target in ("y", "kind")]
    with pytest.raises(InputError, match="fits several datasets") as refused:
        forget_file(knowledge, "churn.csv")
    assert all(content_hash in refused.value.message for content_hash in hashes)
    assert forget_file(knowledge, "churn.csv", target="kind") == "churn-2"


def test_a_name_that_is_also_another_datasets_file_is_ambiguous(knowledge):
    keep(knowledge, "sales", seed=1, name="first")
    keep(knowledge, "other.csv", seed=2, name="sales")
    with pytest.raises(InputError, match="fits several datasets"):
        forget_file(knowledge, "sales")


def test_over_http_a_repeat_is_a_404_and_no_file_is_read(knowledge, home):
    keep(knowledge, "sales.csv", seed=1, name="sales")
    keep(knowledge, "other.csv", seed=2, name="sales.2024")
    with bare_service(knowledge) as client:
        assert client.delete("/v1/datasets/sales.2024").json()["name"] == "sales.2024"
        for name in ("sales.2024", "sales.csv"):
            assert refusal(client.delete(f"/v1/datasets/{name}")) == (404, "no_such_dataset")
    assert names(home) == ["sales"]
