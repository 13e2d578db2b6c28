import pytest

from advisor.collection.accept import accept, name_of_file
from advisor.collection.forget import forget
from advisor.collection.learn import LEARNING_LOCK, LearnOptions, learn
from advisor.errors import AdvisorError, InputError
from advisor.knowledge.files import locked
from advisor.knowledge.kept_tables import kept_datasets, load_table
from advisor.tables import TableOptions, load_dataset
from tests.samples import make_dataset, make_frame, make_prices


def names(home):
    return [record.provenance.name for record in kept_datasets(home)]


def test_same_content_is_one_dataset(knowledge, home):
    renamed_columns = load_dataset(make_frame().rename(columns=str.upper), TableOptions())
    first, second = accept(knowledge, make_dataset(), "first"), accept(knowledge, renamed_columns, "second")
    assert (first.already_kept, second.already_kept, second.name) == (False, True, "first")
    assert names(home) == ["first"]


def test_other_content_under_a_taken_name_gets_a_number(knowledge, home):
    for seed in (1, 2):
        accept(knowledge, make_dataset(seed=seed), "data")
    assert names(home) == ["data", "data-2"]


def test_tables_that_share_rows_are_one_family(knowledge):
    half = load_dataset(make_frame().sample(60, random_state=0), TableOptions())
    tables = {"whole": make_dataset(), "half": half, "stranger": make_dataset(seed=1)}
    families = {name: accept(knowledge, dataset, name).family for name, dataset in tables.items()}
    assert families["whole"] == families["half"] != families["stranger"]
    assert accept(knowledge, make_dataset(seed=2), "told", family="shop").family == "shop"


def test_kept_table_is_the_same_dataset_with_its_groups(knowledge, home):
    dataset = load_dataset(make_frame().assign(shop=[*range(30)] * 4), TableOptions(target="y", group="shop"))
    accepted = accept(knowledge, dataset, "grouped")
    kept = load_table(home, accepted.content_hash)
    assert (kept.content_hash(), kept.groups.tolist()) == (dataset.content_hash(), dataset.groups.tolist())
    (lesson,) = learn(knowledge, [accepted.content_hash], LearnOptions(algorithms=("naive_bayes",))).datasets
    (measurement,) = knowledge.store.read("measurements")
    assert (lesson.algorithms[0].status, measurement.fingerprint) == ("ok", "r1 plain groups")


def test_kept_table_of_amounts_is_the_same_dataset(knowledge, home):
    dataset = load_dataset(make_prices(), TableOptions())
    kept = load_table(home, accept(knowledge, dataset, "prices").content_hash)
    assert (kept.task, kept.content_hash()) == ("regression", dataset.content_hash())


def test_dry_run_estimates_and_writes_nothing(knowledge, home):
    one, every = (accept(knowledge, make_dataset(), "x", algorithms=a, dry_run=True) for a in (("svm",), ()))
    assert 0 < one.estimated_seconds < every.estimated_seconds
    assert not home.exists()


@pytest.mark.parametrize("name", ["two\nlines", "x" * 201])
def test_unusable_name_is_refused(knowledge, name):
    with pytest.raises(InputError, match="one line of at most 200"):
        accept(knowledge, make_dataset(), name)


def test_name_is_never_a_path(knowledge, home, tmp_path):
    accept(knowledge, make_dataset(), "../outside")
    assert list(tmp_path.iterdir()) == [home]
    assert forget(knowledge, "../outside").name == "../outside"
    assert [name_of_file(name) for name in ("C:\\data\\churn.csv.gz", "")] == ["churn", "dataset"]


@pytest.mark.parametrize("name", ["typo", "shipped0"])
def test_forgetting_an_unknown_name_lists_the_known(knowledge, name):
    accept(knowledge, make_dataset(), "churn")
    with pytest.raises(InputError, match=f"no dataset '{name}'. It holds 'churn'"):
        forget(knowledge, name)


def test_forgetting_does_not_cut_into_learning(knowledge, home, monkeypatch):
    monkeypatch.setattr("advisor.collection.forget.WAIT_SECONDS", 0)
    with locked(home, LEARNING_LOCK):
        accept(knowledge, make_dataset(), "churn")
        with pytest.raises(AdvisorError, match="being learned"):
            forget(knowledge, "churn")
    assert names(home) == ["churn"]
