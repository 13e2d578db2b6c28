from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from advisor.algorithms import Shape
from advisor.errors import InputError
from advisor.tables import TableOptions, load_dataset
from advisor.tables.copies import find_copies
from advisor.trials.protocol import protocol_splits
from advisor.trials.splits import make_splits
from tests.samples import make_dataset, make_prices

DATASET = make_dataset(rows=300, classes=3)


def of_classes(labels):
    names = tuple(map(str, range(labels.max() + 1)))
    return replace(DATASET, values=np.zeros((len(labels), 4)), labels=labels, class_names=names)


def all_splits(dataset, repeat=0):
    outer, inner = protocol_splits(dataset, Shape.of(dataset), repeat)
    return outer + inner


@pytest.mark.parametrize(
    ("counts", "fits", "blocks"),
    [
        ((25, 5), 15, 25),
        ((1500, 1499), 15, 25),
        ((1500, 1500), 5, 5),
        ((2500, 2500), 3, 6),
        ((25000, 25000), 1, 5),
        ((49500, 500), 2, 6),
        ((49900, 100), 5, 5),
        ((49990, 5, 5), 15, 25),
    ],
)
def test_splits_follow_the_size_and_the_rarest_class(counts, fits, blocks, rng):
    labels = rng.permutation(np.repeat(np.arange(len(counts)), counts))
    splits = all_splits(of_classes(labels))
    assert (len(splits), sum(len(split.blocks) for split in splits)) == (fits, blocks)
    for split in splits:
        assert np.array_equal(np.sort(np.concatenate([split.train, *split.blocks])), np.arange(len(labels)))
        assert all(len(set(labels[block])) == len(counts) for block in split.blocks)


def test_another_repeat_has_other_folds():
    assert set(all_splits(DATASET, 0)[0].train) != set(all_splits(DATASET, 1)[0].train)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("timed", [False, True])
@pytest.mark.parametrize(("kept_by", "n_units"), [("groups", 200), ("groups", 15), ("copies", 250)])
def test_no_group_no_copy_and_no_moment_is_on_both_sides(kept_by, n_units, timed, seed):
    rng = np.random.RandomState(seed)
    units, times = rng.randint(n_units, size=300), rng.randint(20, size=300).astype(float)
    dataset = replace(DATASET, times=times if timed else None, **{kept_by: units})
    splits = make_splits(dataset, 3, rng)
    assert len(splits) == 3
    for split in (*splits, *all_splits(dataset)):
        parts = [set(units[rows]) for rows in (split.train, *split.blocks)]
        assert sum(map(len, parts)) == len(set().union(*parts))
        assert not (timed and times[split.train].max() >= times[split.held_out].min())
        assert set(DATASET.labels[split.held_out]) <= set(DATASET.labels[split.train])


def test_groups_that_are_the_classes_are_refused():
    with pytest.raises(InputError, match="No split by groups has two different labels"):
        make_splits(replace(DATASET, groups=DATASET.labels), 3, np.random.RandomState(0))


def test_amounts_are_spread_evenly_over_the_folds():
    dataset = load_dataset(make_prices(500), TableOptions())
    largest = dataset.labels > np.quantile(dataset.labels, 0.9)
    assert {largest[split.held_out].sum() for split in make_splits(dataset, 5, np.random.RandomState(0))} == {10}


@pytest.mark.parametrize("seed", range(5))
def test_copies_are_told_from_rows_that_are_equal_by_chance(seed):
    rng = np.random.default_rng(seed)
    few_values = rng.integers(0, 3, (900, 5)).astype(float)
    few_values[:, 1] = few_values[:, 0]  # dependent columns make repeats likelier still
    assert find_copies(few_values) is None
    for distinct in (
        rng.normal(size=(300, 5)),
        np.c_[few_values[:300, :2], rng.normal(size=300)],
        rng.integers(0, 2, (300, 40)),
    ):
        source = rng.permutation(np.concatenate([np.arange(300), rng.integers(0, 40, 200)]))
        assert np.array_equal(find_copies(distinct[source].astype(float)), pd.factorize(source)[0])
