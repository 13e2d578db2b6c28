import sys

import numpy as np
import pytest
from pydantic import ValidationError
from sklearn.datasets import make_circles

from advisor import Advice, InputError, advise
from advisor.algorithms import ALGORITHMS, select_algorithms
from advisor.features.describe import describe
from advisor.knowledge.locations import read_portfolio
from advisor.trials.metrics import METRICS
from tests.samples import make_dataset, make_frame, make_prices


@pytest.fixture(scope="module")
def advice():
    return advise(make_frame(classes=3), target="y")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("name", [algorithm.name for algorithm in select_algorithms((), "classification", "auc")])
def test_every_algorithm_gets_a_verdict_reasons_and_a_setting_that_fits(name, advice, rng):
    row = advice[name]
    assert (row.status, row.tune, row.rows_probed) == ("ok", row.probability >= 0.5, 120)
    assert 2 <= len(row.reasons) <= 3
    assert ALGORITHMS[name].build(row.try_first).fit(rng.random((90, 3)), np.arange(90) % 3)


def test_every_regressor_gets_a_verdict():
    advice = advise(make_prices())
    assert [row.status for row in advice.advice] == ["ok"] * 8
    assert ("ridge" in advice, "naive_bayes" in advice) == (True, False)
    assert 25 < advice["ridge"].default_score.expected < 36  # the noise is 30


def test_the_seed_changes_the_probes_and_is_recorded():
    first, again, other = (advise(make_frame(), algorithms="decision_tree", random_state=seed) for seed in (1, 1, 2))
    assert first.advice[0].gain == again.advice[0].gain != other.advice[0].gain
    assert (other.seed, other.dataset.content_hash) == (2, first.dataset.content_hash)


def test_the_first_reason_is_what_the_probes_scored():
    dataset, tree = make_dataset(600), ALGORITHMS["decision_tree"]
    probe = describe(dataset, [tree], read_portfolio(), metric=METRICS["auc"]).probes[tree.key]
    default, *others = (np.mean(run.scores["auc"]) for run in probe.runs)
    reason = advise(make_frame(600), algorithms=tree.name)[tree.name].reasons[0]
    assert reason == f"A probed setting scored {max(others):.3f} against the default's {default:.3f}."


def test_the_result_is_frozen_and_survives_json(advice):
    assert Advice.model_validate_json(advice.model_dump_json()) == advice
    with pytest.raises(ValidationError):
        advice.summary = ""


def test_advice_writes_nothing(home):
    advise(make_frame(), effort="quick")
    assert not home.exists()


def test_an_overfitting_tree_is_tuned_and_a_perfect_svm_is_not():
    assert advise(make_frame(rows=1000), algorithms="decision_tree")["decision_tree"].tune
    assert not advise(*make_circles(400, factor=0.3, noise=0.02, random_state=0), algorithms="svm")["svm"].tune


@pytest.mark.parametrize("effort", ["quick", "standard"])
def test_a_library_that_cannot_load_costs_its_own_row(effort, monkeypatch):
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    result = advise(make_frame(), algorithms=["lightgbm", "knn"], effort=effort)
    assert (result["lightgbm"].status, result["lightgbm"].tune) == ("failed", None)
    assert result.recommendation.algorithm == "knn"
    with pytest.raises(InputError, match="lightgbm can't be loaded"):
        advise(make_frame(), algorithms="lightgbm", effort=effort)


def test_groups_stop_a_probe_from_recognising_a_customer(rng):
    customers = make_frame(rows=60).assign(y=rng.integers(2, size=60), customer=np.arange(60))
    visits = customers.loc[customers.index.repeat(6)]
    visits = visits.assign(a=visits.a + rng.normal(0, 1e-3, len(visits)))
    leaky = advise(visits, target="y", ignore="customer", numeric=["a", "b", "c"], algorithms="decision_tree")
    honest = advise(visits, target="y", group="customer", algorithms="decision_tree")
    assert honest["decision_tree"].default_score.expected < 0.7 < 0.9 < leaky["decision_tree"].default_score.expected
    assert "random_split_record" in [warning.code for warning in honest.warnings]


def test_a_table_smaller_than_any_measured_is_flagged():
    assert "outside_experience" in [warning.code for warning in advise(make_frame(rows=36), effort="quick").warnings]


def test_a_rare_class_is_a_warning_under_accuracy_alone():
    frame = make_frame(rows=400).assign(y=np.arange(400) < 8)
    said = [{w.code for w in advise(frame, metric=metric, effort="quick").warnings} for metric in ("accuracy", "auc")]
    assert said[0] - said[1] == {"rare_class"}


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"metric": "roc"}, "Choose from auc"),
        ({"min_gain": 2}, "from 0 to 0.1"),
        ({"effort": "x"}, "quick, standard"),
        ({"trials": 201}, "from 1 to 200"),
        ({"metric": "rmse", "task": "classification"}, "is for regression"),
    ],
)
def test_a_bad_option_is_refused(option, message):
    with pytest.raises(InputError, match=message):
        advise(make_frame(), **option)


@pytest.mark.parametrize(("rows", "classes"), [(150, 2), (600, 3), (8000, 2)])
def test_shuffled_labels_are_called_no_better_than_chance(rows, classes, rng):
    def codes(frame):
        return [warning.code for warning in advise(frame, algorithms="decision_tree").warnings]

    frame = make_frame(rows, classes)
    assert "no_signal" not in codes(frame)
    assert "no_signal" in codes(frame.assign(y=rng.permutation(frame.y)))
