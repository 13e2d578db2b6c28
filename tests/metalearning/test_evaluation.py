import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from rich.console import Console
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

from advisor.knowledge.base import KnowledgeBase
from advisor.knowledge.records import DatasetRecord, Provenance
from advisor.metalearning import evaluate, figures, out_of_family
from advisor.metalearning.families import is_portfolio_family
from advisor.metalearning.figures import FIGURES, figures_of
from advisor.metalearning.judging import judge
from advisor.metalearning.label_noise import second_run_as_advice
from advisor.metalearning.pace import Pace
from advisor.reports.evaluation import FIGURE_NAMES, render_evaluation
from advisor.reports.evaluation_plots import draw_plots
from advisor.service.model_info import TrackRecord
from tests.metalearning.synthetic import SHAPE, make_examples, make_measurement


def value(name, **columns):
    columns = {name: np.array(column, dtype=float) for name, column in columns.items()}
    return FIGURES[name].of(columns, np.ones((1, len(columns[FIGURES[name].needs]))))[0]


def judged(labels, **advice):
    labels = labels.assign(algorithm_name=labels["algorithm"].str.removesuffix("_regressor"))
    advice = pd.DataFrame({"tune": False, "advice_seconds": 0.0} | advice, index=labels.index)
    return judge(labels, advice, 0.01)


def test_weights_give_what_the_libraries_give_for_repeated_rows(rng):
    pays, rank, gain = rng.random(99) < 0.3, rng.integers(9, size=99), rng.random(99)
    columns = {"pays": pays, "rank": rank, "ordered_gain": rank, "true_gain": gain, "gain_width": gain}
    weights = rng.integers(3, size=(4, 99))
    for resample, counts in enumerate(weights):
        rows = np.repeat(np.arange(99), counts)
        expected = {
            "verdict_auc": roc_auc_score(pays[rows], rank[rows]),
            "gain_spearman": spearmanr(rank[rows], gain[rows])[0],
            "gain_width": np.median(gain[rows]),
        }
        assert {name: FIGURES[name].of(columns, weights)[resample] for name in expected} == pytest.approx(expected)


def test_time_saved_counts_the_cost_of_the_advice():
    seconds = {"true_seconds": [25] * 4, "advice_seconds": [2] * 4}
    saved = value("time_saved", rank=[0.9, 0.8, 0.2, 0.1], costly_gain=[0.5, 0.47, 0.03, 0], **seconds)
    assert saved == pytest.approx(0.42)


def test_calibration_error_is_weighted_by_the_rows_in_each_bin():
    assert value("calibration_error", probability=[0.1, 0.1, 0.1, 0.9], pays=[0] * 4) == pytest.approx(0.3)


@pytest.mark.parametrize(("suffix", "scores", "lost"), [("", [0.8, 0.7, 0.6], 0.15), ("_regressor", [8, 10, 12], 0.24)])
def test_the_score_lost_is_against_the_best_algorithm_tuned_or_not(suffix, scores, lost):
    labels = make_examples(1, [name + suffix for name in ("lightgbm", "knn", "svm")]).labels
    believed = [scores[1], scores[0], scores[2]]
    rows = judged(labels.assign(default_score=scores, gain=0.05), score_if_followed=believed, action="use_default")
    assert figures_of(rows)["score_lost"]["value"] == pytest.approx(lost)


def test_no_suggestion_counts_as_no_gain():
    labels = make_examples(4).labels.assign(gain=0.02, try_first_gain=[0.03, np.nan, -0.009, -0.001])
    found = figures_of(judged(labels, try_first_gain=0.0))
    assert (found["try_first_share"]["value"], found["try_first_worse"]["value"]) == (0.25, 0.25)


def test_the_error_of_an_error_is_a_share_of_it():
    labels = make_examples(1, ["lightgbm_regressor"]).labels.assign(default_score=200.0)
    assert figures_of(judged(labels, default_score=210.0))["default_score_error"]["value"] == 0.05


def test_a_few_tables_give_no_ranking_and_no_interval():
    labels = make_examples(3).labels.assign(gain=[0, 0.1, 0.1])
    found = figures_of(judged(labels, probability=[0.1, 0.8, 0.9]), pooled=True)
    assert "verdict_auc" not in found
    assert found["verdict_accuracy"] == {"value": 0.3333, "low": None, "high": None, "datasets": 3}


def test_a_second_search_is_timed_on_the_clock_of_the_labels():
    second = make_measurement("knn", np.linspace(0, 0.1, 17), repeat=1)
    labels = pd.DataFrame({"dataset": "d", "algorithm": "knn", "metric": "auc", "speed_index": [6, 12]})
    datasets = {"d": DatasetRecord("d", Provenance(name="d"), SHAPE)}
    advice = second_run_as_advice(labels, [second], datasets, Pace([]), 0.01)
    assert advice["search_seconds"][1] == pytest.approx(2 * advice["search_seconds"][0])
    assert advice["tune"].all()


@pytest.fixture(scope="module")
def miniature():
    """The evaluation, its examples, and the families that each model was trained on and asked about."""
    examples, folds = make_examples(60, ("lightgbm", "xgboost_regressor"), own_baselines=(False, True)), []

    def watched(known, unseen, *arguments):
        folds.append((set(known.labels["family"]), set(unseen.labels["family"])))
        return out_of_family.forecast_fold(known, unseen, *arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(evaluate, "build_examples", lambda _: examples)
        patch.setattr(evaluate, "forecast_fold", watched)
        patch.setattr(out_of_family, "EVALUATION_FOLDS", 2)
        patch.setattr(figures, "RESAMPLES", 20)
        card = SimpleNamespace(version="v", portfolio={})
        return evaluate.evaluate(KnowledgeBase(None, None), card), examples, folds


def test_no_scored_family_is_trained_on(miniature):
    evaluation, _, folds = miniature
    assert not any(known & unseen for known, unseen in folds)
    scored = set(evaluation.judged["advisor"]["family"])
    assert scored == set().union(*(unseen for _, unseen in folds))
    assert not any(map(is_portfolio_family, scored))


def test_own_settings_have_their_own_figures_and_no_part_in_the_others(miniature):
    evaluation, examples, _ = miniature
    assert not any(examples.labels["own_baseline"][rows.index].any() for rows in evaluation.judged.values())
    any_, good = (evaluation.report["own_settings"][f"regression, {kind} settings"] for kind in ("any", "good"))
    assert any_["advisor"]["pay_rate"]["datasets"] > good["advisor"]["pay_rate"]["datasets"] > 0
    assert any_["quick"] == {}


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_informative_probes_beat_the_base_rate_on_large_tables(miniature, task):
    slices = miniature[0].report["large_boosters"]
    large = slices[f"{task}, 10,000+ rows"]
    assert large["advisor"]["gain_mae"]["value"] < large["base_rate"]["gain_mae"]["value"]
    assert large["advisor"]["try_first_share"]["value"] == 0.75
    assert 0 < large["advisor"]["same_as_study"]["datasets"] < large["advisor"]["pay_rate"]["datasets"]
    assert slices[f"{task}, 50,000+ rows"]["advisor"] == {}


def test_an_evaluation_can_be_shown_served_and_drawn(miniature, tmp_path):
    evaluation, console = miniature[0], Console(width=120)
    assert FIGURE_NAMES.keys() == FIGURES.keys()
    with console.capture() as capture:
        console.print(render_evaluation(evaluation.report))
    assert "Regression: verdicts that were right" in capture.get()
    record = TrackRecord.model_validate_json(json.dumps(evaluation.report, allow_nan=False))
    assert record.algorithms["xgboost (regression)"]["advisor"]["verdict_auc"].datasets > 0
    draw_plots(evaluation, tmp_path)
    assert {path.name for path in tmp_path.glob("*.png")} == {"accuracy.png", "gains.png"}
