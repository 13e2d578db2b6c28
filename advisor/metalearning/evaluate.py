"""Evaluates the whole advisor out of family, through the shipped decision rule, beside its baselines."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.tree import export_text

from advisor.advice.model import Card
from advisor.advice.options import DEFAULT_MIN_GAIN
from advisor.advice.quantities import SIZE_BANDS, StageName, size_band
from advisor.algorithms import ALGORITHMS
from advisor.errors import StoreError
from advisor.features.describe import OnProgress
from advisor.features.description import Portfolio
from advisor.knowledge.base import KnowledgeBase
from advisor.metalearning.baselines import BASELINES, PAPERS_INPUTS, baseline_advice, papers_tree
from advisor.metalearning.examples import Examples, build_examples, pays
from advisor.metalearning.figures import Figure, calibration_bins, figures_of
from advisor.metalearning.judging import judge
from advisor.metalearning.label_noise import second_run_as_advice
from advisor.metalearning.out_of_family import decide_all, evaluation_splits, forecast_fold
from advisor.trials.metrics import METRICS
from advisor.trials.tasks import TASKS

MIN_FAMILIES = 20
LARGE_ROWS = (10_000, 50_000)
GOOD_RANK = 0.75  # settings that beat this share of the search's are "already good"
STAGE_METHODS: dict[StageName, str] = {"standard": "advisor", "quick": "quick"}
DEFAULT_METRICS = [task.metrics[0].name for task in TASKS.values()]
# The two tasks' gains are in different units, so no figure mixes them.
HEADLINE = {
    "verdict_accuracy": ("verdicts that were right", ".0%"),
    "verdict_auc": ("ROC AUC of the verdict", ".2f"),
    "gain_spearman": ("predicted against real gain, rank correlation", ".2f"),
    "cover_gain": ("real gains inside the 80% range", ".0%"),
    "search_within_2x": ("search times right within a factor of 2", ".0%"),
}

ByMethod = dict[str, pd.DataFrame]


@dataclass(frozen=True)
class Evaluation:
    report: dict[str, Any]
    judged: ByMethod  # the rows of each task's default metric, from the library's default, for the plots


def algorithm_title(key: str) -> str:
    algorithm = ALGORITHMS[key]
    return algorithm.name if algorithm.task == "classification" else f"{algorithm.name} ({algorithm.task})"


def _is_usual(labels: pd.DataFrame) -> pd.Series:
    return labels["metric"].isin(DEFAULT_METRICS) & ~labels["own_baseline"]


def _scored(known: Examples, unseen: Examples) -> Examples:
    """The rows that some figure is about, and that every method has something to learn from for."""
    labels = unseen.labels
    asked, learned = (
        pd.MultiIndex.from_frame(own[["metric", "algorithm", "own_baseline"]]) for own in (labels, known.labels)
    )
    return unseen.where((labels["metric"].isin(DEFAULT_METRICS) | ~labels["own_baseline"]) & asked.isin(learned))


def _advise_fold(known: Examples, unseen: Examples, portfolio: Portfolio, stage: StageName) -> ByMethod:
    labels, probed = unseen.labels, stage == "standard"
    forecasts = forecast_fold(known, unseen, portfolio, (stage,))[stage]
    advice = decide_all(forecasts, labels, DEFAULT_MIN_GAIN, probed=probed)
    # Each algorithm is charged the whole table's description, as if it were asked about alone.
    advice["advice_seconds"] = labels["table_seconds"] + labels["probe_seconds"] * probed
    for doublings, studied in labels.groupby("study_doublings"):
        longer = decide_all(
            forecasts[studied.index], labels, DEFAULT_MIN_GAIN, probed=probed, search_share=2**doublings
        )
        advice.loc[studied.index, "tune_as_studied"] = longer["tune"].astype(float)
    return {STAGE_METHODS[stage]: advice}


def _advice_by_method(examples: Examples, portfolio: Portfolio, workers: int, on_progress: OnProgress) -> ByMethod:
    splits = [(known, _scored(known, unseen)) for known, unseen in evaluation_splits(examples)]
    splits = [(known, unseen) for known, unseen in splits if len(unseen.labels)]
    usual = [(known, unseen.where(_is_usual(unseen.labels))) for known, unseen in splits]
    calls = [  # the longest first
        *(delayed(_advise_fold)(*split, portfolio, "standard") for split in splits),
        *(delayed(_advise_fold)(*split, portfolio, "quick") for split in usual if len(split[1].labels)),
        *(delayed(baseline_advice)(*split, DEFAULT_MIN_GAIN) for split in splits),
    ]
    parts: dict[str, list[pd.DataFrame]] = {method: [] for method in (*STAGE_METHODS.values(), *BASELINES)}
    for done, found in enumerate(Parallel(workers, return_as="generator")(calls), start=1):
        for method, advice in found.items():
            parts[method].append(advice)
        on_progress("Advising on unseen families", done, len(calls))
    return {method: pd.concat(own).sort_index() for method, own in parts.items()}


def _judged(method: str, labels: pd.DataFrame, advice: pd.DataFrame) -> pd.DataFrame:
    labels = labels.loc[advice.index]
    if method == "quick":
        labels = labels.assign(try_first_gain=labels["unprobed_try_first_gain"])
    return judge(labels, advice, DEFAULT_MIN_GAIN)


def _sections(labels: pd.DataFrame) -> dict[str, dict[str, pd.Series]]:
    """The rows of each slice, by section of the report."""
    usual, own, bands = _is_usual(labels), labels["own_baseline"], size_band(labels["rows"].to_numpy())
    of_task = {name: labels["metric"] == task.metrics[0].name for name, task in TASKS.items()}
    boosted = labels["algorithm"].isin([key for key, algorithm in ALGORITHMS.items() if algorithm.boosting])
    own_kinds = {"any settings": own, "good settings": own & (labels["baseline_rank"] >= GOOD_RANK)}
    return {
        "tasks": {task: usual & rows for task, rows in of_task.items()},
        "algorithms": {algorithm_title(k): usual & (labels["algorithm"] == k) for k in _usual_algorithms()},
        "sizes": {
            f"{task}, {size} rows": usual & rows & (bands == band)
            for task, rows in of_task.items()
            for band, size in enumerate(SIZE_BANDS)
        },
        "metrics": {name: ~own & (labels["metric"] == name) for name in METRICS},
        "large_boosters": {
            f"{task}, {least:,}+ rows": usual & rows & boosted & (labels["rows"] >= least)
            for task, rows in of_task.items()
            for least in LARGE_ROWS
        },
        "own_settings": {
            f"{task}, {kind}": rows & chosen for task, rows in of_task.items() for kind, chosen in own_kinds.items()
        },
    }


def _usual_algorithms() -> list[str]:
    return [key for key, algorithm in ALGORITHMS.items() if algorithm.serves(TASKS[algorithm.task].metrics[0].name)]


def _slice(judged: ByMethod, rows: pd.Series, *, pooled: bool) -> dict[str, dict[str, Figure]]:
    return {method: figures_of(own[rows[own.index]], pooled=pooled) for method, own in judged.items()}


def _label_noise(labels: pd.DataFrame, ours: pd.DataFrame, second: pd.DataFrame) -> dict[str, Any]:
    if second.empty:
        return {}
    judged = {"advisor": ours.loc[second.index], "second_run": _judged("second_run", labels, second)}
    keys = labels["algorithm"]
    return {algorithm_title(key): _slice(judged, keys == key, pooled=True) for key in keys[second.index].unique()}


def _about_the_labels(examples: Examples) -> dict[str, Any]:
    """Plain facts about all datasets, the portfolio's included: nothing here is a score."""
    about = {}
    for key in _usual_algorithms():
        metric = TASKS[ALGORITHMS[key].task].metrics[0].name
        if (own := examples.of(metric, key)).labels.empty:
            continue
        tree = papers_tree(own, DEFAULT_MIN_GAIN)
        about[algorithm_title(key)] = {
            "metric": metric,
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
    on_progress("Replaying the searches", 0, 1)
    examples = build_examples(knowledge)
    if examples.labels["family"].nunique() < MIN_FAMILIES:
        raise StoreError("nothing_to_learn", f"Evaluating needs at least {MIN_FAMILIES} families of datasets.")
    advice = _advice_by_method(examples, card.portfolio, workers, on_progress)
    labels = examples.labels.loc[advice["advisor"].index]
    labels = labels.assign(algorithm_name=labels["algorithm"].map(lambda key: ALGORITHMS[key].name))
    judged = {method: _judged(method, labels, own) for method, own in advice.items()}

    sections, wanted = dict[str, dict[str, Any]](), _sections(labels)
    for done, (section, slices) in enumerate(wanted.items(), start=1):
        pooled = section in ("algorithms", "large_boosters")
        sections[section] = {title: _slice(judged, rows, pooled=pooled) for title, rows in slices.items()}
        on_progress("Resampling", done, len(wanted))

    is_usual, datasets = _is_usual(labels), knowledge.datasets()
    usual = {m: own[is_usual[own.index]].join(labels["task"]) for m, own in judged.items()}
    measurements = knowledge.measurements(datasets)
    second = second_run_as_advice(labels[is_usual], measurements, datasets, examples.pace, DEFAULT_MIN_GAIN)
    report = {
        "model_version": card.version,
        "datasets": labels["dataset"].nunique(),
        "families": labels["family"].nunique(),
        "headline": [
            {"name": f"{task.capitalize()}: {words}", "style": style, **methods["advisor"][name]}
            for task, methods in sections["tasks"].items()
            for name, (words, style) in HEADLINE.items()
            if name in methods["advisor"]
        ],
        **sections,
        "calibration": calibration_bins(usual["advisor"]).round(4).to_dict("records"),
        "label_noise": _label_noise(labels, judged["advisor"], second),
        "labels": _about_the_labels(examples),
    }
    return Evaluation(report, usual)
