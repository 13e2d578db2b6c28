"""Tables that flatter a model unless the splits allow for them."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from advisor import advise
from advisor.algorithms import Shape
from advisor.algorithms.boosters import xgboost_space
from advisor.tables import TableOptions, load_dataset
from tests.samples import make_frame, make_prices


def default_auc(*table, algorithm, **options):
    advice = advise(*table, algorithms=algorithm, **options)
    return advice[algorithm].default_score.expected, {warning.code for warning in advice.warnings}


@pytest.fixture
def noise(rng):
    return pd.DataFrame(rng.normal(size=(300, 5)))


def test_copies_of_a_row_stay_on_one_side(noise, rng):
    coin, thrice = rng.integers(0, 2, 300), rng.permutation(np.repeat(np.arange(300), 3))
    score, warnings = default_auc(noise.iloc[thrice], coin[thrice], algorithm="decision_tree")
    assert score < 0.6
    assert "repeated_rows" in warnings


def test_an_entitys_rows_stay_on_one_side(rng):
    store = np.repeat(np.arange(100), 10)
    visits = pd.DataFrame(rng.normal(size=(1000, 3))).assign(store=store, y=rng.integers(0, 2, 100)[store])
    score, warnings = default_auc(visits, algorithm="lightgbm")
    assert score < 0.6
    assert "group_found" in warnings


def test_a_serial_number_is_no_feature(noise, rng):
    table = noise.assign(invoice=5000 + rng.integers(1, 5, 300).cumsum(), y=np.repeat(["a", "b"], 150))
    assert default_auc(table, algorithm="decision_tree")[0] < 0.6


def test_a_leak_leads_the_summary():
    frame = make_frame()
    summary = advise(frame.assign(refund=frame.y == "class1"), algorithms="naive_bayes").summary
    assert summary.startswith("Column 'refund' all but gives the label away")


def test_a_panel_is_split_by_group_and_time_at_once():
    panel = make_frame(150).assign(customer_id=np.arange(150) % 15, month=np.arange(150) // 15)
    assert advise(panel, time="month", group="customer_id", algorithms="naive_bayes")["naive_bayes"].status == "ok"


@pytest.mark.parametrize("metric", ["auc", "average_precision", "log_loss"])
def test_no_suggested_setting_distorts_the_probabilities(metric):
    advice = advise(make_frame(200), metric=metric, algorithms=["decision_tree", "naive_bayes", "svm", "lightgbm"])
    assert advice["decision_tree"].try_first
    assert not any(row.try_first.get("class_weight") or row.try_first.get("priors") for row in advice.advice)


def test_the_positive_class_is_the_larger_number():
    dataset = load_dataset(make_frame().assign(y=[10] * 20 + [5] * 100), TableOptions())
    assert xgboost_space(Shape.of(dataset))["scale_pos_weight"].options == (1, 5)


def test_the_answer_does_not_depend_on_the_targets_unit():
    frame, asked = make_prices(), ["decision_tree", "svm", "ridge"]
    dollars, cents = (advise(frame.assign(y=frame.y * unit), algorithms=asked) for unit in (1, 100))
    assert (dollars.task, dollars.metric) == ("regression", "rmse")
    for one, other in zip(dollars.advice, cents.advice, strict=True):
        assert (one.action, one.try_first, one.gain) == (other.action, other.try_first, other.gain)
        assert other.default_score.expected == pytest.approx(100 * one.default_score.expected, rel=1e-3)


def test_a_regression_metric_has_a_rating_read_as_an_amount():
    frame = make_prices().assign(y=np.arange(120) % 5 + 1)
    assert advise(frame, metric="mae", algorithms="ridge", effort="quick").task == "regression"


STATE_SCRIPT = """
import multiprocessing, random, warnings
from concurrent.futures import ThreadPoolExecutor
import numpy as np, scipy.stats, sklearn.ensemble, threadpoolctl
from advisor import advise, tune
from tests.samples import make_frame

def ask(call):
    cores = {"n_jobs": 1} if call is tune else {}
    return call(make_frame(), algorithms="naive_bayes", trials=3, **cores).summary

def state():
    threads = {pool["num_threads"] for pool in threadpoolctl.threadpool_info()}
    method = multiprocessing.get_start_method(allow_none=True)
    silenced = [entry for entry in warnings.filters if entry[:3] == ("ignore", None, Warning)]
    return random.getstate(), np.random.get_state()[1].tolist(), silenced, threads, method

before = state()
with ThreadPoolExecutor() as threads:
    assert all(threads.map(ask, [tune, advise]))
assert state() == before
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert all(pool.map(ask, [advise, tune]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
def test_no_global_state_is_touched_and_a_pools_worker_can_ask(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    done = subprocess.run([sys.executable, "-c", STATE_SCRIPT], capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stderr
