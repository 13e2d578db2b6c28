"""The headline figures, against the targets that the project set itself."""

from typing import Any

import pandas as pd

from advisor.algorithms import ALGORITHMS
from advisor.metalearning.figures import as_figure


def headline(methods: dict[str, pd.DataFrame]) -> list[dict[str, Any]]:
    """`methods` holds each method's resampled values."""
    ours, papers, base = methods["advisor"], methods["papers"], methods["base_rate"]
    aucs = ours.xs("verdict_auc", axis=1, level=1)[list(ALGORITHMS)]
    at_least = [
        ("Verdict ROC AUC, mean over algorithms", ours["all", "verdict_auc"], 0.90),
        ("Verdict ROC AUC, worst algorithm", aucs.min(axis=1), 0.80),
        ("Verdict accuracy", ours["all", "verdict_accuracy"], 0.87),
        ("Accuracy above the base rate, worst algorithm", _least_lead_over_majority(ours), 0.0),
        ("Gain, Pearson r: decision_tree", ours["decision_tree", "gain_pearson"], 0.85),
        ("Gain, Pearson r: svm", ours["svm", "gain_pearson"], 0.77),
        ("Gain, Pearson r: mlp", ours["mlp", "gain_pearson"], 0.74),
        ("Gain, Spearman, mean over algorithms", ours["all", "gain_spearman"], 0.75),
        ("Gain error below the papers' method", 1 - ours["all", "gain_mae"] / papers["all", "gain_mae"], 0.40),
        ("Search time saved, keeping 96% of the gain", ours["all", "time_saved"], 0.36),
        ("Search seconds within a factor of 2", ours["all", "search_within_2x"], 0.85),
        ("Beats the default within the median time", ours["all", "beats_in_time_accuracy"], 0.91),
    ]
    at_most = [
        ("Calibration error", ours["all", "calibration_error"], 0.04),
        ("Score lost, against always tuning LightGBM", ours["all", "score_lost"] / base["all", "score_lost"], 0.5),
    ]
    return [
        {"name": name, **as_figure(values), "target": target, "met": bool(sign * values.iloc[0] >= sign * target)}
        for sign, figures in ((1, at_least), (-1, at_most))
        for name, values, target in figures
    ]


def _least_lead_over_majority(values: pd.DataFrame) -> pd.Series:
    leads = [values[a, "verdict_accuracy"] - (0.5 + abs(values[a, "pay_rate"] - 0.5)) for a in ALGORITHMS]
    return pd.concat(leads, axis=1).min(axis=1)
