import numpy as np
import pytest

from advisor.algorithms.space import Choice, Integer, Real, params_at
from advisor.tuning.grids import grid_points
from advisor.tuning.held_out import jackknife
from advisor.tuning.neighbours import Neighbours
from advisor.tuning.rules import gain_left, is_beyond_noise, is_hopeless, next_warm_start

TWO_KINDS = np.array([[0, 2.0, 0, 2.1, 0], [0, -2.0, 1, 0, 3]])


def test_the_warm_start_follows_the_nearer_dataset():
    assert next_warm_start(Neighbours(np.array([0, 5]), TWO_KINDS), {}) == 3
    assert next_warm_start(Neighbours(np.array([5, 0]), TWO_KINDS), {}) == 4


def test_the_warm_start_follows_the_dataset_that_behaved_alike():
    neighbours = Neighbours(np.zeros(2), np.array([[0, 2.0, 3, 0], [0, -2.0, 0, 1]]))
    assert next_warm_start(neighbours, {1: 0.055}) == 2
    assert next_warm_start(neighbours, {1: -0.055}) == 3


def test_a_trial_is_hopeless_only_beyond_the_noise_between_folds():
    best = [0.8] * 5
    assert is_hopeless([0.75], best, [0.01**2])
    assert not is_hopeless([0.75], best, [0.05**2])
    assert is_hopeless([0.75] * 4, best, [0.05**2])


@pytest.mark.parametrize(
    ("scores", "left"),
    [([0.8] * 3, 0.2), ([0.8] * 8, 0), ([0.7] * 4 + [0.8] * 4, 0.1), ([0.8] + [0.75] * 7, 0.05), ([0.5] * 7 + [1], 0)],
    ids=["too early to say", "flat", "still rising", "lone peak", "perfect"],
)
def test_gain_left(scores, left):
    assert gain_left(scores, standard_trials=8, perfect=1) == pytest.approx(left)


def test_a_grid_is_as_fine_as_its_trials_allow():
    space = {"a": Real(1, 10), "b": Integer(1, 2), "c": Choice(("x", "y"))}
    assert len({str(params_at(space, point)) for point in grid_points(space, 21)}) == 20
    assert {params_at(space, point)["c"] for point in grid_points(space, 4)} == {"x"}


def test_the_jackknife_of_a_mean_is_students_interval(rng):
    from scipy import stats

    sample = rng.normal(0.5, 0.1, 30)
    measured = jackknife(np.append(sample.mean(), (sample.sum() - sample) / 29), 0, 1)
    assert (measured.low, measured.high) == pytest.approx(stats.t.interval(0.95, 29, sample.mean(), stats.sem(sample)))


def test_one_block_says_nothing_about_the_interval():
    measured = jackknife(np.array([0.1, np.nan]), -1, 1)
    assert (measured.low, measured.high) == (-1, 1)


def test_on_many_rows_one_standard_error_is_beyond_the_noise():
    leads = np.array([0.004, -0.001, 0.003, -0.001, 0.003])
    assert (is_beyond_noise(leads), is_beyond_noise(leads, on_many_rows=True)) == (False, True)
    assert not is_beyond_noise(leads - 0.001, on_many_rows=True)
