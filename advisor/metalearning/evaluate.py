"""Evaluates the whole advisor out of family, through the shipped decision rule, beside its baselines."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.tree import export_text

from advisor.advice.model import Card
from advisor.advice.options import DEFAULT_MIN_GAIN
from advisor.advice.quantities import SIZE_BANDS, size_band
from advisor.algorithms import ALGORITHMS
from advisor.errors import StoreError
from advisor.features.describe import OnProgress
from advisor.knowledge.base import KnowledgeBase
from advisor.metalearning.baselines import BASELINES, PAPERS_INPUTS, baseline_advice, papers_tree
from advisor.metalearning.examples import Examples, build_examples, pays
from advisor.metalearning.figures import Columns, as_figure, calibration_bins, judged_columns, resampled_values, select
from advisor.metalearning.label_noise import second_run_as_advice
from advisor.metalearning.out_of_family import decide_all, evaluation_splits, forecast_fold
from advisor.metalearning.targets import headline
from advisor.trials.measurement import Measurement
from advisor.trials.metrics import METRICS

OTHER_MIN_GAINS = (0.0, 0.025)
LEARNING_SHARES = (0.125, 0.25, 0.5)
SMALL_BUDGET = 0.25  # of the standard search
MIN_FAMILIES = 20
EFFORTS = {"advisor": "standard", "quick": "quick"}


@dataclass(frozen=True)
class Evaluation:
    report: dict[str, Any]
    judged: dict[str, Columns]  # each method's rows at the default metric and min_gain, for the plots


def _figures(values: pd.DataFrame, of: str = "all") -> dict[str, Any]:
    return {name: as_figure(column) for name, column in values[of].items()}


@dataclass(frozen=True)
class _Judge:
    examples: Examples
    splits: list[tuple[Examples, Examples]]
    forecasts: pd.DataFrame

    def labels(self, metric: str = "auc") -> pd.DataFrame:
        labels = self.examples.labels.loc[self.forecasts.index]
        return labels[labels["metric"] == metric]

    def method(self, method: str, metric: str = "auc", min_gain: float = DEFAULT_MIN_GAIN) -> Columns:
        labels = self.labels(metric)
        if method in EFFORTS:
            advice = decide_all(self.forecasts.loc[labels.index, EFFORTS[method]], min_gain)
        else:
            advice = baseline_advice(method, self.splits, metric, min_gain)
        if method == "quick":
            labels = labels.assign(try_first_gain=labels["unprobed_try_first_gain"])
        # Each algorithm is charged the whole table's description, as if it were asked about alone.
        own_seconds = labels["table_seconds"] * (method != "base_rate")
        own_seconds += labels["probe_seconds"] * (method in ("advisor", "raw_probe"))
        return judged_columns(labels, advice, min_gain, own_seconds)

    def methods(self, metric: str = "auc", min_gain: float = DEFAULT_MIN_GAIN) -> dict[str, Columns]:
        return {method: self.method(method, metric, min_gain) for method in (*EFFORTS, *BASELINES)}

    def small_budget(self) -> Columns:
        labels = self.labels()
        advice = decide_all(self.forecasts.loc[labels.index, "standard"], DEFAULT_MIN_GAIN, SMALL_BUDGET)
        short = {
            name: [curve[trials - 1] for curve, trials in zip(labels[f"{name}_curve"], advice["trials"], strict=True)]
            for name in ("gain", "gain_to_separate", "search_seconds")
        }
        labels = labels.assign(**short)
        in_time = labels["seconds_to_beat_default"] <= labels["search_seconds"]
        labels["seconds_to_beat_default"] = labels["seconds_to_beat_default"].where(in_time, np.inf)
        advice = advice.filter(regex="^(?!seconds_to_most_gain_)")  # its label is about the whole search's gain
        return judged_columns(labels, advice, DEFAULT_MIN_GAIN, labels["probe_seconds"])


def _slices(judge: _Judge, main: dict[str, Columns]) -> dict[str, dict[str, Columns]]:
    labels = judge.labels()
    bands = size_band(labels["rows"].to_numpy())
    subsets = {f"{name} rows": bands == band for band, name in enumerate(SIZE_BANDS)}
    subsets["natural, source's target"] = (
        labels["kind"].eq("natural") & labels["target_chosen_by"].eq("source")
    ).to_numpy()
    return {
        **{metric: judge.methods(metric) for metric in METRICS[1:]},
        **{f"min_gain {bar:g}": judge.methods(min_gain=bar) for bar in OTHER_MIN_GAINS},
        **{name: {m: select(c, rows) for m, c in main.items()} for name, rows in subsets.items() if rows.any()},
        "a quarter of the search": {"advisor": judge.small_budget()},
    }


def _label_noise(judge: _Judge, ours: Columns, measurements: list[Measurement]) -> dict[str, Any]:
    labels = judge.labels()
    advice = second_run_as_advice(labels, measurements, judge.examples.pace, "auc", DEFAULT_MIN_GAIN)
    if advice.empty:
        return {}
    twice = labels.loc[advice.index]
    second_run = resampled_values(judged_columns(twice, advice, DEFAULT_MIN_GAIN, twice["search_seconds"]))
    advisor = resampled_values(select(ours, labels.index.isin(advice.index)))
    return {
        name: {"second_run": _figures(second_run, name), "advisor": _figures(advisor, name)}
        for name in ALGORITHMS
        if name in set(twice["algorithm"])
    }


def _about_the_labels(examples: Examples) -> dict[str, Any]:
    """Plain facts about all datasets, the portfolio's included: nothing here is a score."""
    about = {}
    for name in (name for name in ALGORITHMS if name in set(examples.labels["algorithm"])):
        own = examples.of("auc", name)
        tree = papers_tree(own, DEFAULT_MIN_GAIN)
        about[name] = {
            "datasets": len(own.labels),
            "pay_rate": round(pays(own.labels, DEFAULT_MIN_GAIN).mean(), 3),
            "worse_rate": round((own.labels["gain"] < -1e-4).mean(), 3),
            "gain_quantiles": own.labels["gain"].quantile([0.1, 0.25, 0.5, 0.75, 0.9]).round(4).tolist(),
            "papers_tree_root": PAPERS_INPUTS[tree.tree_.feature[0]] if tree.get_depth() else None,
            "papers_tree": export_text(
                tree, feature_names=PAPERS_INPUTS, class_names=np.where(tree.classes_, "tune", "default")
            ),
        }
    return about


def evaluate(
    knowledge: KnowledgeBase, card: Card, *, workers: int = 1, on_progress: OnProgress = lambda *_: None
) -> Evaluation:
    """`card` is that of the model trained on all of `knowledge`, which the figures speak for."""
    examples, portfolio = build_examples(knowledge), card.portfolio
    if examples.labels["family"].nunique() < MIN_FAMILIES:
        raise StoreError("nothing_to_learn", f"Evaluating needs at least {MIN_FAMILIES} families of datasets.")
    splits = list(evaluation_splits(examples))
    parallel = Parallel(workers, return_as="generator")

    def run(stage: str, calls: list[Any]) -> list[Any]:
        results = []
        for result in parallel(calls):
            results.append(result)
            on_progress(stage, len(results), len(calls))
        return results

    def judge_at(share: float) -> tuple[_Judge, int]:
        efforts = tuple(EFFORTS.values())[: None if share == 1 else 1]
        folds = run(f"Training on {share:.0%}", [delayed(forecast_fold)(*s, portfolio, efforts, share) for s in splits])
        forecasts = pd.concat([forecasts for forecasts, _ in folds]).sort_index()
        return _Judge(examples, splits, forecasts), round(np.mean([datasets for _, datasets in folds]))

    judges = [judge_at(share) for share in (*LEARNING_SHARES, 1.0)]
    judge = judges[-1][0]
    main = judge.methods()
    slices = _slices(judge, main)
    wanted = {("main", method): columns for method, columns in main.items()}
    wanted |= {(name, method): columns for name, methods in slices.items() for method, columns in methods.items()}
    wanted |= {("curve", str(datasets)): smaller.method("advisor") for smaller, datasets in judges}
    values = dict(zip(wanted, run("Resampling", [delayed(resampled_values)(c) for c in wanted.values()]), strict=True))

    report = {
        "model_version": card.version,
        "datasets": judge.labels()["dataset"].nunique(),
        "families": judge.labels()["family"].nunique(),
        "headline": headline({method: values["main", method] for method in main}),
        "overall": {method: _figures(values["main", method]) for method in main},
        "algorithms": {name: {m: _figures(values["main", m], name) for m in main} for name in ALGORITHMS},
        "slices": {name: {m: _figures(values[name, m]) for m in methods} for name, methods in slices.items()},
        "calibration": [
            {"predicted": round(predicted, 4), "observed": round(observed, 4), "count": int(count)}
            for predicted, observed, count in zip(*calibration_bins(main["advisor"]), strict=True)
        ],
        "learning_curve": {str(datasets): _figures(values["curve", str(datasets)]) for _, datasets in judges},
        "label_noise": _label_noise(judge, main["advisor"], knowledge.measurements()),
        "labels": _about_the_labels(examples),
    }
    return Evaluation(report, main)
