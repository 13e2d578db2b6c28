import html
import json
import re
import shlex
from dataclasses import replace

import numpy as np
import optuna
import pandas as pd
import pytest
from typer.main import get_command

from advisor import InputError, PreparedTable, advise
from advisor.advice.result import Importance
from advisor.algorithms import ALGORITHMS
from advisor.cli import app
from advisor.reports.origin import Origin
from advisor.reports.snippet import bare_estimator, optuna_code, script, tune_command
from advisor.tables import TableOptions, load_dataset
from tests.reports.advices import ORIGIN, interval, make_advice
from tests.samples import make_frame
from tests.service.serving import INPUTS

AWKWARD = "-'\"]); raise SystemExit # $HOME `id` \\"
CASES = [case for case in json.loads((INPUTS / "cases.json").read_bytes()) if not case["expect"].get("refused")]


def run(code):
    made = {}
    exec(code, made)
    return made


def script_of(advice):
    return script(advice.advice[0], advice, advice._origin)


def advice_on(record, params, **changes):
    metric = "rmse" if record.task == "regression" else "log_loss" if record.calibrated else "auc"
    advice = make_advice(metric)
    return advice.advice[0].model_copy(update={"algorithm": record.name, "try_first": params, **changes}), advice


@pytest.mark.filterwarnings("ignore:Skipped 2 lines of titles")
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_script_runs_on_the_file_and_gives_about_the_score_shown(case, capsys):
    code = script_of(advise(INPUTS / case["file"], target=case["target"], algorithms="logistic_regression"))
    model = run(code)["model"]
    assert float(capsys.readouterr().out) == pytest.approx(float(re.search("expect about (.+)", code)[1]), abs=0.08)
    assert len(model.predict(INPUTS / case["file"])) >= case["expect"]["rows"]


@pytest.mark.parametrize("name", ["missing_spellings", "infinities", "currency_thousands", "missing_labels", "dates"])
def test_model_of_the_notebook_fits_on_what_pandas_reads(name):
    file = INPUTS / f"{name}.csv"
    page = html.unescape(advise(file, target="outcome", algorithms="decision_tree", effort="quick")._repr_html_())
    model, table = run(re.search(r"from sklearn.*?# model\.fit", page, re.S)[0])["model"], pd.read_csv(file)
    rows = table.drop(columns="outcome")
    assert set(model.fit(rows, table["outcome"]).predict(rows)) == set(table["outcome"].dropna())


@pytest.mark.parametrize(
    ("target", "algorithm", "settings"), [("y", "xgboost", {"missing": np.nan}), ("a", "ridge", {"alpha": 2})]
)
def test_script_keeps_the_options_and_the_users_settings_and_names(tmp_path, capsys, target, algorithm, settings):
    file, frame = (
        tmp_path / f"{AWKWARD}.csv",
        make_frame(200).assign(shop=np.arange(200) % 40, weight=1 + np.arange(200) % 3),
    )
    frame.assign(a=frame.a * 1000).rename(columns={"shop": AWKWARD}).to_csv(file, index=False)
    options = {"target": target, "group": AWKWARD, "ignore": ["c"], "sample_weight": "weight"}
    advice = advise(file, algorithms=algorithm, settings=settings, **options)
    model, shown = run(script_of(advice))["model"], advice.advice[0].default_score.expected
    assert float(capsys.readouterr().out) == pytest.approx(shown, rel=0.2)
    assert {"c", "weight", AWKWARD}.isdisjoint(model["prepare"].reader_.get_feature_names_out())


def test_prepared_table_takes_one_algorithm():
    with pytest.raises(InputError, match="takes one algorithm"):
        PreparedTable(make_frame()).pipeline("all")


def test_table_with_no_file_gets_a_name_to_save_it_under():
    frame = make_frame()
    options = TableOptions(target="y", group=np.arange(len(frame)) % 30)
    origin = Origin.of(frame, load_dataset(frame, options), options)
    assert (origin.file, origin.path, origin.options) == (None, "table.csv", {"target": "y", "group": "group"})


@pytest.mark.parametrize("record", ALGORITHMS.values(), ids=ALGORITHMS)
def test_bare_estimator_has_the_setting_unless_the_default_is_advised(record):
    params = record.settings(ORIGIN.shape)[1]
    for action, expected in (("use_try_first", params), ("use_default", {})):
        estimator = run(bare_estimator(*advice_on(record, params, action=action)))["estimator"]
        assert repr(estimator.estimator if record.calibrated else estimator) == repr(
            record.estimator_class()(**expected)
        )


@pytest.mark.filterwarnings("ignore:Choices for a categorical")
@pytest.mark.parametrize("record", ALGORITHMS.values(), ids=ALGORITHMS)
def test_optuna_searches_what_matters_and_keeps_the_rest(record):
    params = record.settings(ORIGIN.shape)[-1]
    for name in record.space(ORIGIN.shape):
        row, advice = advice_on(record, params, matters=(Importance(parameter=name, share=1),))
        trial = optuna.create_study(sampler=optuna.samplers.RandomSampler(0)).ask()
        suggested = run(optuna_code(row, advice, ORIGIN))["suggest"](trial)
        assert list(trial.params) == [name]
        assert (params | trial.params).items() <= suggested.items()


def test_tune_command_is_parsed_back_into_what_was_asked():
    options = {"target": AWKWARD, "ignore": ("a b", "--json"), "date_order": "dmy", "decimal": ","}
    origin = replace(ORIGIN, file=f"{AWKWARD}.csv", options=options)
    advice = make_advice("mae", search_seconds=interval(1000, 3000))
    advice = advice.model_copy(update={"seed": 4, "settings": {"C": 2}})
    program, name, *words = shlex.split(tune_command(advice.advice[0], advice, origin))
    parsed = get_command(app).commands[name].make_context(program, words).params
    asked = {
        "file": f"./{AWKWARD}.csv",
        "algorithm": ("svm",),
        "metric": "mae",
        "trials": 24,
        "budget": "50m",
        "seed": 4,
    }
    parsed = {name: tuple(value) if isinstance(value, list) else value for name, value in parsed.items()}
    assert {name: parsed[name] for name in asked | options} == asked | options
    assert str(parsed["settings"]) == "settings.json"
