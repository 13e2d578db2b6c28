import numpy as np
import pandas as pd
import pytest

STORE = np.repeat(np.arange(100), 10)


@pytest.fixture
def noise(rng):
    return pd.DataFrame(rng.normal(size=(1000, 3)), columns=[*"abc"])


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize(
    "form", [int, "shop {}".format, lambda store: store * 1.37, lambda store: np.datetime64(int(store), "D")]
)
@pytest.mark.parametrize("shuffled", [False, True])
def test_entity_is_the_group(task, form, shuffled, noise, load, rng):
    label = rng.integers(0, 2, 100)[STORE] if task == "classification" else rng.normal(size=100)[STORE] + noise.a / 20
    table = noise.assign(store=[*map(form, STORE)], outcome=label)
    table = table.sample(frac=1, random_state=0) if shuffled else table
    found = load(table, task=task)
    assert [(notice.code, notice.column) for notice in found.notices] == [("group_found", "store")]
    assert found.content_hash() == load(table, task=task, group="store").content_hash()


def test_ids_handed_out_class_by_class(noise, load):
    assert load(noise.assign(store=STORE, outcome=STORE < 40)).roles["store"] == "ignored"


def test_the_id_is_taken_and_its_attributes_stay(noise, load, rng):
    dataset = load(noise.assign(area=rng.random(100)[STORE], store=STORE, outcome=rng.integers(0, 2, 100)[STORE]))
    assert (dataset.roles["area"], dataset.roles["store"]) == ("numeric", "ignored")


def test_two_rows_each_in_a_long_table(load, rng):
    who = rng.permutation(np.arange(60_000) // 2)
    dataset = load(np.column_stack([who, rng.normal(size=len(who))]), rng.integers(0, 2, 30_000)[who])
    assert dataset.groups.max() == 29_999


def test_the_users_role_overrules(noise, load, rng):
    dataset = load(noise.assign(store=STORE, outcome=rng.integers(0, 2, 100)[STORE]), categorical=("store",))
    assert (dataset.groups, dataset.roles["store"]) == (None, "categorical")


@pytest.mark.parametrize(
    ("form", "draw"),
    [
        (int, lambda x, rng: x > 40),
        (int, lambda x, rng: np.sin(x / 5) + rng.normal(0, 0.01, 1000)),
        ("c{}".format, lambda x, rng: rng.random(1000) < np.where(x % 2, 0.88, 0.12)),
        ("c{}".format, lambda x, rng: rng.normal(size=100)[x] + rng.normal(0, 0.4, 1000)),
        ("c{}".format, lambda x, rng: np.arange(1000) < 8),
        ("c{}".format, lambda x, rng: x == 7),
    ],
)
def test_real_feature_is_no_entity(form, draw, noise, load, rng):
    x = rng.permutation(STORE)
    assert load(noise.assign(x=[*map(form, x)], outcome=draw(x, rng)), task=None).groups is None


def test_copies_of_rows_cost_no_feature(noise, load, rng):
    assert load(noise.assign(outcome=rng.integers(0, 2, 1000)).iloc[STORE]).feature_names == ("a", "b", "c")


def test_few_levels_that_give_the_label_away_are_a_leak(frame, load, said):
    reason = [f"r{2 * (row % 7) + (label == 'stay'):02}" for row, label in enumerate(frame.outcome)]
    assert list(said(load(frame.assign(reason=reason)))) == ["possible_leak"]


@pytest.mark.parametrize("sign", [1, -1])
def test_serial_number_is_an_identifier_unless_it_has_a_role(sign, frame, load, rng):
    table = frame.assign(invoice=5000 + sign * rng.integers(1, 5, 150).cumsum())
    assert load(table).ignored == {"invoice": "identifier"}
    assert load(table, time="invoice").roles["invoice"] == "numeric"
    assert load(table, numeric=("invoice",)).roles["invoice"] == "numeric"


def test_sorting_by_a_feature_keeps_it(frame, load):
    assert load(frame.sort_values("tenure")).ignored == load(frame.sort_values("spend")).ignored == {}
