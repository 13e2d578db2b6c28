from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from rich.console import Console
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

from advisor.advice.registry import shipped_model
from advisor.algorithms import ALGORITHMS
from advisor.knowledge.base import KnowledgeBase
from advisor.knowledge.locations import shipped_folder
from advisor.metalearning import evaluate as evaluation_module
from advisor.metalearning import figures, out_of_family, train
from advisor.metalearning.examples import build_examples
from advisor.metalearning.figures import BY_ALGORITHM, POOLED, judged_columns
from advisor.metalearning.label_noise import second_run_as_advice
from advisor.metalearning.pace import Pace
from advisor.reports.evaluation import render_evaluation
from advisor.reports.evaluation_plots import draw_plots


def test_rank_figures_equal_the_libraries(rng):
    columns = {"pays": rng.random(99) < 0.3, "rank": rng.integers(9, size=99), "true_gain": rng.random(99)}
    columns["gain"] = columns["rank"]
    assert BY_ALGORITHM["verdict_auc"](columns) == pytest.approx(roc_auc_score(columns["pays"], columns["rank"]))
    assert BY_ALGORITHM["gain_spearman"](columns) == pytest.approx(spearmanr(columns["gain"], columns["true_gain"])[0])


def test_time_saved_counts_our_own_cost_and_no_avoided_loss():
    columns = {
        "costly": np.array([True, True, True, True, False]),
        "rank": np.array([0.9, 0.8, 0.2, 0.1, 1]),
        "true_gain": np.array([0.5, 0.47, 0.03, -0.5, 9]),
        "true_seconds": np.full(5, 25.0),
        "own_seconds": np.full(5, 2.0),
    }
    assert POOLED["time_saved"](columns) == pytest.approx(0.42)


def test_calibration_error_is_weighted_by_the_rows_in_each_bin():
    columns = {"probability": np.array([0.1, 0.1, 0.1, 0.9]), "pays": np.array([False, False, False, False])}
    assert POOLED["calibration_error"](columns) == pytest.approx(0.3)


def test_the_score_lost_is_against_the_best_algorithm_tuned_or_not():
    times = dict.fromkeys(("search_seconds", "seconds_to_beat_default", "seconds_to_most_gain"), 1.0)
    facts = {"dataset": "d", "family": "f", "gain": 0.05, "gain_to_separate": 0.0, "try_first_gain": 0.0, **times}
    labels = pd.DataFrame({"algorithm": list(ALGORITHMS), "default_score": np.linspace(0.8, 0.88, 9), **facts})
    advice = pd.DataFrame({"score_if_followed": np.arange(9) == 2, "action": "use_default", "tune": False})
    columns = judged_columns(labels, advice.astype({"score_if_followed": float}), 0.01, labels["search_seconds"])
    assert POOLED["score_lost"](columns) == pytest.approx(0.93 - 0.82)


def test_a_second_search_is_timed_on_the_clock_of_the_labels():
    second = next(m for m in KnowledgeBase(shipped_folder(), None).measurements() if m.repeat == 1)
    labels = pd.DataFrame({"dataset": second.dataset, "algorithm": second.algorithm, "speed_index": [6, 12]})
    advice = second_run_as_advice(labels, [replace(second, speed_index=6)], Pace([]), "auc", 0.01)
    assert advice["search_seconds"][1] == pytest.approx(2 * advice["search_seconds"][0])


def test_a_miniature_evaluation_beats_the_base_rate_and_can_be_shown(tmp_path, monkeypatch):
    knowledge = KnowledgeBase(shipped_folder(), None)
    examples = build_examples(knowledge)
    trees = examples.labels.query("algorithm == 'decision_tree'")["dataset"].unique()[:80]
    small = examples.where(
        examples.labels["dataset"].isin(trees) & examples.labels["algorithm"].isin(["decision_tree", "knn"])
    )
    monkeypatch.setattr(evaluation_module, "build_examples", lambda _: small)
    monkeypatch.setattr(evaluation_module, "LEARNING_SHARES", ())
    monkeypatch.setattr(out_of_family, "EVALUATION_FOLDS", 2)
    monkeypatch.setattr(figures, "RESAMPLES", 3)
    for params in (train.MAIN_TREES, train.MINOR_TREES, train.SPREAD_TREES):
        monkeypatch.setitem(params, "rounds", 10)

    evaluation = evaluation_module.evaluate(knowledge, shipped_model().card)
    errors = {method: own["gain_mae"]["value"] for method, own in evaluation.report["overall"].items()}
    assert errors["advisor"] < errors["base_rate"]
    console = Console(width=120)
    with console.capture() as capture:
        console.print(render_evaluation(evaluation.report))
    assert "class: tune" in capture.get()
    draw_plots(evaluation, tmp_path)
    assert {path.name for path in tmp_path.glob("*.png")} == {"accuracy.png", "gains.png"}
