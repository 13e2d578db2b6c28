import numpy as np
import pytest

from advisor.trials.splits import count_fits, protocol_splits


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
    splits = protocol_splits(labels)
    assert len(splits) == fits == count_fits(len(labels), min(counts))
    assert sum(len(split.blocks) for split in splits) == blocks
    for split in splits:
        assert sorted(np.concatenate([split.train, *split.blocks])) == list(range(len(labels)))
        assert all(len(set(labels[block])) == len(counts) for block in split.blocks)


def test_another_repeat_has_other_folds():
    labels = np.arange(100) % 2
    assert set(protocol_splits(labels, 0)[0].train) != set(protocol_splits(labels, 1)[0].train)
