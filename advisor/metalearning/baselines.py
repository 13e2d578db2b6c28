"""Simpler advisors to compare with. Each gives the columns of `decide_all` that it has an answer for."""

import sys

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from advisor.advice.inputs import CLOCK, PROBE
from advisor.advice.trees import without_gaps
from advisor.metalearning.examples import Examples, pays

# The general, statistical and information-theoretic meta-features and the two landmarkers of Ridd, Sanders and
# Giraud-Carrier.
PAPERS_INPUTS = [
    "log_rows",
    "log_features",
    "log_rows_per_column",
    "classes",
    "categorical_share",
    "missing_share",
    "kurtosis",
    "skewness",
    "correlation",
    "class_entropy",
    "normalised_attribute_entropy",
    "joint_entropy",
    "mutual_information",
    "landmark_one_nn",
    "landmark_naive_bayes",
]
PAPERS_TIME_INPUTS = [*PAPERS_INPUTS, f"{CLOCK}one_nn", f"{CLOCK}naive_bayes"]
PAPERS_TREE = {"max_depth": 3, "min_samples_leaf": 10, "random_state": 0}
TRIALS_TO_BEAT = 0.1  # as a share of the search: "one or two trials"


def _matrix(examples: Examples, names: list[str]) -> np.ndarray:
    return without_gaps(examples.inputs[names].to_numpy())


def papers_tree(examples: Examples, min_gain: float) -> DecisionTreeClassifier:
    """The papers' metamodel, for the examples of one algorithm and metric."""
    return DecisionTreeClassifier(**PAPERS_TREE).fit(_matrix(examples, PAPERS_INPUTS), pays(examples.labels, min_gain))


def papers(known: Examples, unseen: Examples, min_gain: float) -> pd.DataFrame:
    def regress(target: pd.Series, names: list[str]) -> np.ndarray:
        return DecisionTreeRegressor(**PAPERS_TREE).fit(_matrix(known, names), target).predict(_matrix(unseen, names))

    labels, verdict = known.labels, papers_tree(known, min_gain)
    probability = verdict.predict_proba(_matrix(unseen, PAPERS_INPUTS)) @ verdict.classes_
    in_time = labels["seconds_to_beat_default"] <= median_time_to_beat(labels)
    answers = {
        "probability": probability,
        "tune": probability >= 0.5,
        "gain": regress(labels["gain"], PAPERS_INPUTS),
        "search_seconds": np.exp(regress(np.log(labels["search_seconds"]), PAPERS_TIME_INPUTS)),
        "beats_in_time": regress(in_time, PAPERS_TIME_INPUTS) >= 0.5,
    }
    return pd.DataFrame(answers, index=unseen.labels.index)


def median_time_to_beat(labels: pd.DataFrame) -> float:
    """A search that never gets there counts as the slowest. If most never do, the question is whether one ever does."""
    return min(labels["seconds_to_beat_default"].median(), sys.float_info.max)


def base_rate(known: Examples, unseen: Examples, min_gain: float) -> pd.DataFrame:
    """Knows the algorithm and nothing of the table. It recommends tuning LightGBM."""
    labels, rate = known.labels, pays(known.labels, min_gain).mean()
    answers = {
        "probability": rate,
        "rank": 0.0,  # the rate differs between folds only by what each one leaves out
        "tune": rate >= 0.5,
        "gain": labels["gain"].median(),
        "search_seconds": labels["search_seconds"].median(),
        "beats_in_time": False,
        "score_if_followed": (unseen.labels["algorithm"] == "lightgbm").astype(float),
        "action": "tune",
    }
    return pd.DataFrame(answers, index=unseen.labels.index)


def raw_probe(_known: Examples, unseen: Examples, min_gain: float) -> pd.DataFrame:
    """The probes' lead over the default, taken at face value."""
    lead, seconds = unseen.inputs[f"{PROBE}lead"], np.exp(unseen.inputs[f"{PROBE}guess_log_seconds"])
    tune = (lead > 0) & (lead >= min_gain)
    answers = {
        "rank": lead,
        "tune": tune,
        "gain": lead.clip(lower=0),
        "search_seconds": seconds,
        "seconds_to_beat_default": seconds * TRIALS_TO_BEAT,
        "probability_to_beat_default": (lead > 0).astype(float),
        "score_if_followed": unseen.inputs[f"{PROBE}default"] + lead * tune,
        "action": np.where(tune, "tune", "use_default"),
    }
    return pd.DataFrame(answers)


BASELINES = {"base_rate": base_rate, "papers": papers, "raw_probe": raw_probe}


def baseline_advice(name: str, splits: list[tuple[Examples, Examples]], metric: str, min_gain: float) -> pd.DataFrame:
    parts = []
    for known, unseen in splits:
        for algorithm in sorted(set(unseen.labels["algorithm"]) & set(known.labels["algorithm"])):
            parts.append(BASELINES[name](known.of(metric, algorithm), unseen.of(metric, algorithm), min_gain))
    return pd.concat(parts)
