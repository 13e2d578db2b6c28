import html
import re

import pytest
from typer.testing import CliRunner

from advisor import InputError, advise
from advisor.advice.result import AlgorithmAdvice, Interval
from advisor.algorithms import ALGORITHMS
from advisor.cli import app
from advisor.reports.chart import score_axis, tuned_score
from advisor.reports.html import render_document
from advisor.reports.snippet import code_to_copy
from tests.samples import make_frame

HOSTILE = "'\"]); raise SystemExit #</code><script>{{ 7 * 7 }}\\"


@pytest.fixture(scope="module")
def frame():
    frame = make_frame(60).assign(constant=1)
    return frame.rename(columns={"kind": HOSTILE, "constant": f"a{HOSTILE}", "y": f"y{HOSTILE}"})


@pytest.fixture(scope="module")
def advice(frame):
    return advise(frame, target=f"y{HOSTILE}", effort="quick")


def interval(low, high):
    return Interval(expected=(low + high) / 2, low=low, high=high)


def test_document_leads_with_the_recommendation_and_loads_nothing(advice):
    document = render_document(advice)
    assert advice.summary.startswith(re.search("<h2[^>]*>(.+)</h2>", document)[1])
    assert re.findall(r'class="name">(\w+)', document)[0] == advice.recommendation.algorithm
    assert not re.search(r"\b(src|href)=|url\(|@import", document)


def test_users_text_stays_text_in_a_notebook(advice):
    shown = advice._repr_html_()
    assert "<script" not in shown
    assert f"y{HOSTILE}" in html.unescape(shown)


def test_algorithm_without_advice_shows_its_reason(advice):
    best = advice[advice.recommendation.algorithm]
    failed = AlgorithmAdvice(algorithm="broken", status="failed", reasons=("It <failed>.",))
    slow = AlgorithmAdvice(algorithm="svm", status="too_slow", default_score=interval(0.6, 0.7), reasons=("Slow.",))
    document = render_document(advice.model_copy(update={"advice": (failed, slow, best)}))
    assert all(text in document for text in ("It &lt;failed&gt;.", "Too slow", "0.650"))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning", "ignore:X does not have valid feature")
@pytest.mark.parametrize("tune", [True, False])
@pytest.mark.parametrize("name", ALGORITHMS)
def test_code_to_copy_runs(advice, frame, name, tune):
    row, made = advice[name].model_copy(update={"tune": tune, "try_first_gain": None}), {}
    exec(code_to_copy(row, advice.dataset), made)
    expected = type(made["estimator"])(**(row.try_first if tune else {}))
    assert repr(made["estimator"]) == repr(expected)
    features, labels = frame.drop(columns=advice.dataset.target), frame[advice.dataset.target].factorize()[0]
    if "n_jobs" in ALGORITHMS[name].fixed:
        made["estimator"].set_params(n_jobs=1)
    assert len(made["model"].fit(features, labels).predict(features)) == len(frame)


@pytest.mark.parametrize(("low", "high"), [(1, 1), (0, 0), (0, 1), (0.9951, 0.9958), (0.48, 0.97)])
def test_axis_holds_every_interval(low, high):
    row = AlgorithmAdvice(algorithm="svm", status="ok", default_score=interval(low, high), gain=interval(0, 0.001))
    ticks = score_axis([row]).ticks
    assert 0 <= ticks[0] <= low <= max(high, tuned_score(row).high) <= ticks[-1] <= 1
    assert 2 <= len(ticks) <= 8


def test_command_writes_the_report_but_never_over_the_table(tmp_path):
    table, out = tmp_path / "table.csv", tmp_path / "advice.html"
    make_frame().rename(columns={"y": "größe"}).to_csv(table, index=False)

    def run(path):
        arguments = ["advise", str(table), "--effort", "quick", "--html", str(path)]
        return CliRunner().invoke(app, arguments, catch_exceptions=False)

    run(out)
    assert "größe" in out.read_text(encoding="utf-8")
    with pytest.raises(InputError, match="overwrite the table"):
        run(table)
    with pytest.raises(InputError, match="Can't write"):
        run(tmp_path / "missing" / "advice.html")
