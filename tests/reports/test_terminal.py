import pytest
from rich.console import Console

from advisor.reports.terminal import next_step, render_advice
from advisor.trials.metrics import METRICS
from tests.reports.advices import ORIGIN, interval, make_advice


def shown(advice, width=80):
    console = Console(width=width)
    with console.capture() as capture:
        console.print(render_advice(advice))
    return capture.get()


def line_of(text, algorithm):
    return " ".join(next(line for line in text.splitlines() if line.startswith(f"{algorithm}  ")).split())


@pytest.mark.parametrize(
    ("metric", "action", "cells"),
    [
        ("auc", "tune", "tune 0.910 +0.021 (0.004..0.050)"),
        ("auc", "use_try_first", "one setting 0.910 +0.009 (-0.002..0.030)"),
        ("auc", "use_default", "default 0.910 -"),
        ("rmse", "tune", "tune 0.9100 +2.1% (0.4%..5.0%)"),
    ],
)
def test_a_row_has_the_action_and_its_gain(metric, action, cells):
    assert line_of(shown(make_advice(metric, action=action)), "svm") == f"svm {cells} 52 s 83%"


@pytest.mark.parametrize("metric", METRICS)
def test_no_row_is_folded_at_80_columns(metric):
    score = {"rmse": 1234567, "mae": 0.0001234, "log_loss": 0.01234}.get(metric, 0.5)
    advice = make_advice(
        metric,
        others=True,
        action="use_try_first",
        probability=1,
        default_score=interval(score, score),
        try_first_gain=interval(-0.05, 0.6),
        search_seconds=interval(5000, 5000),
    )
    narrow, wide = shown(advice), shown(advice, 200)
    assert all(line_of(narrow, row.algorithm) == line_of(wide, row.algorithm) for row in advice.advice)


def test_details_give_the_setting_what_a_search_adds_the_trials_and_what_matters():
    text = " ".join(shown(make_advice()).split())
    assert "One setting: C=12.0, gamma=0.004" in text
    assert "A search of 24 trials (52 s) adds about 0.012 to it. It needs 12 trials (26 s)" in text
    assert "What matters: gamma (70%) and C (30%)." in text


def test_no_setting_is_offered_where_no_probe_won():
    assert "one setting" not in shown(make_advice(try_first={})).lower()


def test_only_the_advice_to_tune_ends_with_a_command():
    assert "\n  advisor tune data/churn.csv --algorithm svm " in next_step(make_advice(), ORIGIN)
    assert next_step(make_advice(action="use_try_first"), ORIGIN) == ""
