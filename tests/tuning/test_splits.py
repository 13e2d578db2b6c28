from dataclasses import replace

import numpy as np

from advisor.algorithms import ALGORITHMS
from advisor.trials.candidate import Candidate
from advisor.trials.evaluator import Evaluator
from advisor.trials.metrics import METRICS
from advisor.tuning.held_out import score_held_out
from advisor.tuning.splits import TuningSplits
from tests.samples import make_dataset


def test_no_fold_touches_the_held_out_rows(splits):
    used = np.concatenate([part for fold in splits.folds for part in (fold.train, *fold.blocks)])
    assert set(used) == set(range(200)) - set(splits.held_out) == set(splits.searched().source_rows)


def test_a_large_table_has_blocks_that_show_the_noise_of_its_one_fold():
    assert [len(fold.blocks) for fold in TuningSplits.of(make_dataset(20_000)).folds] == [5]


def test_groups_stay_on_one_side_of_every_split():
    groups = np.arange(200) // 5
    splits = TuningSplits.of(replace(make_dataset(200), groups=groups))
    assert all(not set(groups[s.train]) & set(groups[s.held_out]) for s in (splits.final, *splits.folds))


def test_every_split_scores_on_later_rows(rng):
    times = rng.permutation(200).astype(float)
    splits = TuningSplits.of(replace(make_dataset(200), times=times))
    assert all(times[s.train].max() < times[s.held_out].min() for s in (splits.final, *splits.folds))


def test_a_class_that_only_the_latest_rows_have_breaks_no_fit():
    dataset = make_dataset(200)
    labels = np.where(np.arange(200) >= 190, 0, dataset.labels + 1)
    splits = TuningSplits.of(replace(dataset, labels=labels, class_names=("new", "a", "b"), times=np.arange(200.0)))
    candidate = Candidate.of(ALGORITHMS["xgboost"], splits.shape)
    with Evaluator(splits.dataset) as evaluator:
        assert score_held_out(evaluator, splits, candidate, {}, METRICS["auc"]).default.value > 0.5
    assert splits.searched().class_names == ("a", "b")
