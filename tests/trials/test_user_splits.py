from dataclasses import replace

import numpy as np
import pytest

from advisor.errors import InputError
from advisor.trials.user_splits import user_splits
from tests.samples import make_dataset

DATASET = make_dataset(rows=300, classes=3)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("grouped", "timed"), [(True, False), (False, True), (True, True)])
def test_no_group_and_no_moment_is_on_both_sides(grouped, timed, seed):
    rng = np.random.RandomState(seed)
    groups, times = rng.randint(200, size=300), rng.randint(20, size=300).astype(float)
    splits = user_splits(replace(DATASET, groups=groups if grouped else None, times=times if timed else None), 3, rng)
    assert len(splits) == 3
    for split in splits:
        (test,) = split.blocks
        assert not (grouped and set(groups[split.train]) & set(groups[test]))
        assert not (timed and times[split.train].max() >= times[test].min())
        assert set(DATASET.labels[test]) <= set(DATASET.labels[split.train])


def test_groups_that_are_the_classes_are_refused():
    with pytest.raises(InputError, match="two classes on both of its sides"):
        user_splits(replace(DATASET, groups=DATASET.labels), 3, np.random.RandomState(0))
