from dataclasses import replace

import numpy as np

from advisor.algorithms import ALGORITHMS
from advisor.tuning.consult import consult
from advisor.tuning.held_out import score_held_out
from advisor.tuning.options import TuningOptions
from advisor.tuning.rows import Rows
from advisor.tuning.worker import Table, score_fold
from tests.samples import make_dataset


def test_no_fold_touches_the_held_out_rows(rows):
    used = np.concatenate([part for fold in rows.folds for part in (fold.train, *fold.blocks)])
    assert set(used) == set(range(200)) - set(rows.held_out)


def test_the_advice_is_blind_to_the_held_out_rows(rows):
    values, labels = rows.dataset.values.copy(), rows.dataset.labels.copy()
    values[rows.held_out], labels[rows.held_out] = 0, 0
    spoiled = replace(rows, dataset=replace(rows.dataset, values=values, labels=labels))
    one, other = (consult(Table(r), TuningOptions(algorithms=("naive_bayes",)))[0] for r in (rows, spoiled))
    assert one.dataset.rows == len(rows.final.train)
    assert one["naive_bayes"].default_score == other["naive_bayes"].default_score


def test_groups_stay_on_one_side_of_every_split():
    groups = np.arange(200) // 5
    rows = Rows.of(replace(make_dataset(200), groups=groups))
    assert all(not set(groups[s.train]) & set(groups[s.blocks[0]]) for s in (rows.final, *rows.folds))


def test_every_split_scores_on_later_rows(rng):
    times = rng.permutation(200).astype(float)
    rows = Rows.of(replace(make_dataset(200), times=times))
    assert all(times[s.train].max() < times[s.blocks[0]].min() for s in (rows.final, *rows.folds))


def test_a_class_that_only_the_latest_rows_have_breaks_no_fit():
    dataset = make_dataset(200)
    labels = np.where(np.arange(200) >= 190, 0, dataset.labels + 1)
    table = Table(Rows.of(replace(dataset, labels=labels, class_names=("new", "a", "b"), times=np.arange(200.0))))
    assert score_fold(table, ALGORITHMS["xgboost"], {}, "auc", 0, 1)[0] > 0.5
    assert score_held_out(table, ALGORITHMS["xgboost"], {}, "auc").default.value > 0.5
