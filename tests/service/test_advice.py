import gzip
import json

import pytest

from advisor import InputError, advise
from advisor.text import addressing
from tests.service.serving import CHEAP, INPUTS, TABLE, refusal

CASES = {case["file"]: case for case in json.loads((INPUTS / "cases.json").read_bytes())}


def post_case(client, name, **options):
    options |= CHEAP | ({"target": target} if (target := CASES[name]["target"]) else {})
    return client.post("/v1/advice", files={"file": (name, (INPUTS / name).read_bytes())}, data=options)


def without_seconds(advice):
    rows = [{key: value for key, value in row.items() if "seconds" not in key} for row in advice["advice"]]
    curves = [{"gain_by_trials": [step["gain"] for step in row["gain_by_trials"]]} for row in rows]
    return advice | {"advice": [row | curve for row, curve in zip(rows, curves, strict=True)], "summary": None}


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if not case["expect"].get("refused")])
def test_saved_table_gets_advice(client, name):
    expect, advice = CASES[name]["expect"], post_case(client, name).raise_for_status().json()
    assert advice["dataset"]["rows"] == expect["rows"]
    assert list(advice["dataset"]["classes"].values()) == expect["class_counts"]
    assert expect.get("columns", {}).items() <= advice["dataset"]["columns"].items()
    assert expect.get("warns_about", "") in " ".join(warning["message"] for warning in advice["warnings"])
    assert advice["advice"][0]["status"] == "ok"


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case["expect"].get("refused")])
def test_refusal_has_the_words_and_code_of_the_library(client, name):
    with addressing("http"), pytest.raises(InputError) as caught:
        advise(INPUTS / name, target=CASES[name]["target"], task="classification")
    response = post_case(client, name, task="classification")
    assert refusal(response) == (422, caught.value.code)
    assert response.json()["detail"] == caught.value.message


def test_answer_is_the_librarys(client):
    options = {"algorithm": ["knn", "naive_bayes"], "metric": "f1", "min_gain": 0.02, "ignore": "plan"}
    answer = client.post("/v1/advice", content=TABLE, params=options).json()
    with addressing("http"):
        expected = advise(TABLE, algorithms=options.pop("algorithm"), **options)
    assert without_seconds(answer) == without_seconds(expected.model_dump(mode="json"))


def test_regression_with_own_settings(client):
    options = {"algorithm": "decision_tree", "target": "spend", "metric": "mae", "trials": 7, "seed": 3}
    settings = {"max_depth": 2, "criterion": "squared_error", "max_features": None}
    answer = client.post("/v1/advice", content=TABLE, params=options | {"settings": json.dumps(settings)}).json()
    assert (answer["task"], answer["metric"], answer["seed"], answer["settings"]) == ("regression", "mae", 3, settings)
    assert answer["advice"][0]["trials"] == 7


@pytest.mark.parametrize(
    ("algorithm", "given", "words"),
    [
        ("lightgbm", "max_depth=4", "must be JSON"),
        ("lightgbm", "[4]", "must be a JSON object"),
        ("lightgbm", "[" * 5000, "must be JSON"),
        ("lightgbm", '{"max_dept": 4}', "Did you mean max_depth?"),
        ("lightgbm", '{"forcedsplits_filename": "splits.json"}', "has no parameter"),
        ("lightgbm", '{"n_jobs": 64}', "the service decides"),
        ("lightgbm", '{"objective": "binary max_bin=3"}', "one word"),
        ("lightgbm", '{"objective": ["binary\\nmax_bin=3"]}', "one word"),
        ("lightgbm", '{"algorithm": "lightgbm", "params": {"objective": "binary max_bin=3"}}', "one word"),
        ("knn", '{"metric_params": {"p": 2}}', "one word"),
        ("decision_tree", '{"max_depth": [[[1]]]}', "one word"),
    ],
    ids=lambda value: value[:30],
)
def test_settings_take_only_plain_values_of_the_models_own_parameters(client, algorithm, given, words):
    response = client.post("/v1/advice", files={"file": TABLE}, data={"algorithm": algorithm, "settings": given})
    assert refusal(response) == (422, "bad_settings")
    assert words in response.json()["detail"]


def test_setting_that_the_estimator_refuses_is_named(client):
    options = {"algorithm": "decision_tree", "settings": '{"max_depth": "deep"}'}
    response = client.post("/v1/advice", content=TABLE, params=options)
    assert refusal(response) == (422, "no_algorithm_ran")
    assert "max_depth" in response.json()["detail"]


@pytest.mark.parametrize("kind", ["text/csv", "application/x-www-form-urlencoded", "application/gzip"])
def test_any_other_body_is_the_table(client, kind):
    body = gzip.compress(TABLE) if kind.endswith("gzip") else TABLE
    answer = client.post("/v1/advice", content=body, params=CHEAP, headers={"Content-Type": kind})
    assert answer.json()["dataset"]["rows"] == 150


@pytest.mark.parametrize(
    ("options", "code", "words"),
    [
        ({"metrc": "f1"}, "unknown_option", "Did you mean metric?"),
        ({"zzz": ""}, "unknown_option", "Choose from target"),
        ({"metric": "r3"}, "bad_option", "Unknown metric 'r3'"),
        ({"trials": "201"}, "bad_option", "from 1 to 200"),
        ({"seed": "-1"}, "bad_option", "whole number from 0"),
        ({"date_order": "ydm"}, "bad_option", "no choice for the date_order field"),
        ({"metric": ["f1", "auc"]}, "conflicting_options", "metric is given twice"),
        ({"min_gain": "lots"}, "bad_option", "min_gain can't be 'lots'"),
        ({"min-gain": "nan"}, "bad_option", "must be from 0 to 0.1"),
        ({"budget": "soon"}, "bad_option", "such as 45s"),
        ({"algorithms": "svn"}, "unknown_algorithm", "'svn'"),
    ],
)
@pytest.mark.parametrize("place", ["params", "data"])
def test_bad_option_is_refused(client, place, options, code, words):
    response = client.post("/v1/advice", files={"file": TABLE}, **{place: options})
    assert refusal(response) == (422, code)
    assert words in response.json()["detail"]


@pytest.mark.parametrize(
    "sent",
    [
        {"files": {"table": TABLE}},
        {"files": [("file", TABLE), ("file", TABLE)]},
        {"content": TABLE, "headers": {"Content-Type": "multipart/form-data"}},
        {"content": TABLE, "headers": {"Content-Type": "multipart/form-data; boundary=x"}},
    ],
)
def test_malformed_form_says_how_to_send_a_table(client, sent):
    response = client.post("/v1/advice", **sent)
    assert refusal(response) == (400, "bad_upload")
    assert "named 'file'" in response.json()["detail"]


def test_unknown_path_and_method_are_problems_too(client):
    assert refusal(client.get("/v2/advice")) == (404, "not_found")
    assert refusal(client.get("/v1/advice")) == (405, "method_not_allowed")
