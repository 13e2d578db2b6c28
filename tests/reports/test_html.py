import html
import re

import numpy as np
import pytest
from typer.testing import CliRunner

from advisor import InputError, advise
from advisor.advice.result import AlgorithmAdvice
from advisor.cli import app
from advisor.reports.chart import advised_score, gain_curve, score_axis
from advisor.reports.html import render_document
from advisor.trials.metrics import METRICS
from tests.reports.advices import ORIGIN, ROW, interval, make_advice
from tests.samples import make_frame

MARKUP = "</code><script>{{ 7 * 7 }}"


def texts(pattern, document):
    found = re.findall(pattern, document, re.S)
    return [" ".join(html.unescape(re.sub("<[^>]+>", " ", each)).split()) for each in found]


def share(position):
    return float(position.removesuffix("%")) / 100


@pytest.mark.parametrize("name", METRICS)
@pytest.mark.parametrize(
    ("action", "label", "gain"), [("tune", "Tune", 0.021), ("use_try_first", "One setting", 0.009)]
)
def test_headline_badges_chart_and_table_agree(name, action, label, gain):
    metric, document = METRICS[name], render_document(make_advice(name, action=action), ORIGIN)
    assert f"about {metric.format_gain(gain)}." in texts("<h2(.+?)</h2>", document)[0]
    assert set(texts('<span class="badge[^>]*>(.+?)<', document)) == {label}
    assert texts('<span class="scores.+?→(.+?)<', document) == [metric.format_score(metric.after_gain(0.91, gain))]
    assert texts("<tbody>(.+?)</tr>", document)[0].startswith(f"svm {label} {metric.format_gain(gain, '+')} ")
    assert ("advisor tune" in document, "trial.suggest" in document) == (action == "tune",) * 2


def test_keeping_the_default_promises_no_gain():
    document = render_document(make_advice(action="use_default"), ORIGIN)
    assert texts("<tbody>(.+?)</tr>", document)[0].startswith("svm Default \N{EN DASH} 83%")
    assert "→" not in document


def test_document_names_its_file_target_and_date_and_loads_nothing():
    document = render_document(make_advice(), ORIGIN)
    assert texts("<title>(.+)</title>", document) == ["Tuning advice for churned in churn.csv, 2024-03-09"]
    assert texts('<p class="source">(.+?)</p>', document) == ["churn.csv , 2024-03-09"]
    assert not re.search(r"\b(src|href)=|url\(|@import", document)


def test_users_text_stays_text_in_a_notebook():
    frame = make_frame(60).assign(**{MARKUP: 1}).rename(columns={"y": f"y{MARKUP}"})
    shown = advise(frame, target=f"y{MARKUP}", effort="quick")._repr_html_()
    assert "<script" not in shown
    assert f"y{MARKUP}" in html.unescape(shown)


def test_algorithm_too_slow_to_search_shows_its_action_and_a_failed_one_its_reason():
    failed = AlgorithmAdvice(algorithm="knn", status="failed", reasons=("It <failed>.",))
    slow = AlgorithmAdvice(algorithm="svm", status="too_slow", action="use_default", default_score=interval(0.6, 0.7))
    document = render_document(make_advice().model_copy(update={"advice": (failed, slow)}), ORIGIN)
    assert set(texts('<span class="badge[^>]*>(.+?)<', document)) == {"Default", "Failed"}
    assert all(text in document for text in ("It &lt;failed&gt;.", "0.650"))


def test_curve_marks_the_one_setting_and_the_trials_needed():
    curve = gain_curve(ROW, METRICS["auc"])
    assert (curve.one_setting.seconds, curve.one_setting.gain) == (52 / 24, 0.009)
    assert (curve.search.seconds, curve.search.gain) == (52, 0.021)
    assert (curve.needed.seconds, 0.017 < curve.needed.gain < 0.021) == (26, True)
    for point in (*curve.points, curve.one_setting):
        assert 0 < share(curve.x.at(point.seconds)) < 1
        assert 0 <= share(curve.y.at(point.gain)) <= 1
    assert gain_curve(ROW.model_copy(update={"try_first": {}}), METRICS["auc"]).one_setting is None


@pytest.mark.parametrize("name", ["auc", "rmse", "r2"])
def test_axis_holds_every_interval_with_few_and_distinct_labels(name, rng):
    metric = METRICS[name]
    for ends in [(0, 0), (1, 1), (0, 1), *np.sort(rng.random((200, 2)) ** 3)]:
        scale = 10.0 ** rng.integers(-9, 13)
        low, high = sorted({"auc": end, "rmse": end * scale, "r2": 1 - end * 5}[name] for end in ends)
        row = ROW.model_copy(update={"default_score": interval(low, high)})
        axis, advised = score_axis([row], metric), advised_score(row, metric)
        assert all(0 <= share(axis.at(score)) <= 1 for score in (low, high, advised.low, advised.high))
        assert 2 <= len(set(axis.ticks.values())) == len(axis.ticks) <= 8
        assert metric.lowest <= axis.start < axis.end <= metric.highest + 1e-9


def test_command_writes_the_report_but_never_over_the_table(tmp_path):
    table, out = tmp_path / "sales.csv", tmp_path / "advice.html"
    make_frame().rename(columns={"y": "größe"}).to_csv(table, index=False)

    def run(path):
        arguments = ["advise", str(table), "--effort", "quick", "--html", str(path)]
        return CliRunner().invoke(app, arguments, catch_exceptions=False)

    run(out)
    assert "größe in sales.csv" in out.read_text(encoding="utf-8")
    with pytest.raises(InputError, match="overwrite the table"):
        run(table)
    with pytest.raises(InputError, match="Can't write"):
        run(tmp_path / "missing" / "advice.html")
