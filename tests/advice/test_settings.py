import json

import pytest

from advisor import InputError, advise
from advisor.advice.settings import own_settings, parse_settings
from advisor.trials.metrics import METRICS
from tests.samples import make_frame, make_prices


def resolved(settings, *names):
    algorithm, params = own_settings(settings, names, "classification", METRICS["auc"])
    return algorithm.name, params


def test_your_settings_are_the_baseline_and_are_not_changed():
    settings = {"max_depth": 1}
    stump, sound = (
        advise(make_frame(600), algorithms="decision_tree", settings=s, min_gain=0.03)
        for s in (settings, {"min_samples_leaf": 30})
    )
    assert stump["decision_tree"].default_score.expected < sound["decision_tree"].default_score.expected - 0.05
    assert (stump.retuning_pays, sound.retuning_pays) == (True, False)
    assert stump.settings == settings == {"max_depth": 1}


def test_a_suggestion_keeps_what_your_settings_say_beside_the_space():
    settings = {"objective": "poisson", "num_leaves": 2, "n_estimators": 3}
    try_first = advise(make_prices(300), settings=settings)["lightgbm"].try_first
    assert try_first["objective"] == "poisson"
    assert try_first["n_estimators"] > 3


def test_the_algorithm_is_told_from_the_settings_where_they_fit_only_one():
    assert resolved({"num_leaves": 9, "feature_fraction": 0.5, "n_jobs": 8}) == (
        "lightgbm",
        {"num_leaves": 9, "colsample_bytree": 0.5},
    )
    assert resolved({"algorithm": "svm", "estimator": "sklearn.svm.SVC", "params": {"C": 2}}) == ("svm", {"C": 2})
    with pytest.raises(InputError, match=r"Name the one algorithm.*decision_tree, random_forest"):
        resolved({"max_depth": 3})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"num_leafs": 9}, "Did you mean num_leaves"),
        ({"forcedsplits_filename": "x"}, "has no parameter"),
        ({"early_stopping_rounds": 5}, "Give the n_estimators"),
        ({"algorithm": "svm", "params": {}}, "are for 'svm', not lightgbm"),
    ],
)
def test_settings_that_cannot_be_used_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        resolved(settings, "lightgbm")


def test_a_bad_value_is_refused_in_the_librarys_words():
    with pytest.raises(InputError, match="'max_depth' parameter"):
        advise(make_frame(), algorithms="decision_tree", settings={"max_depth": -2})


@pytest.mark.parametrize("text", ["[1]", "max_depth=3", "[" * 50_000, json.dumps({"a": "x" * 200_000})], ids=range(4))
def test_a_file_that_is_no_json_object_is_refused(text):
    with pytest.raises(InputError, match="The settings"):
        parse_settings(text)
