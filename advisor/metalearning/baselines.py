"""Simpler advisors to compare with. Each gives the columns of `decide_all` that it has an answer for."""

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from advisor.advice.inputs import CLOCK, PROBE
from advisor.advice.trees import without_gaps
from advisor.algorithms import ALGORITHMS
from advisor.metalearning.examples import Examples, pays
from advisor.metalearning.judging import USUAL_CHOICE, median_time_to_beat
from advisor.trials.metrics import METRICS, Metric

# The general, statistical and information-theoretic meta-features and the two landmarkers of Ridd, Sanders and
# Giraud-Carrier. In regression a stump stands in for naive Bayes.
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
    "landmark_stump",
]
PAPERS_TIME_INPUTS = [*PAPERS_INPUTS, f"{CLOCK}one_nn", f"{CLOCK}naive_bayes", f"{CLOCK}stump"]
TRIALS_TO_BEAT = 0.1  # as a share of the search: "one or two trials"


def _matrix(examples: Examples, names: list[str]) -> np.ndarray:
    return without_gaps(examples.inputs[names].to_numpy())


def _tree_settings(examples: Examples) -> dict[str, int]:
    """Leaves shrink with the tables at hand, or a tree of a few dozen could hardly split."""
    return {"max_depth": 3, "min_samples_leaf": min(10, max(2, len(examples.labels) // 6)), "random_state": 0}


def papers_tree(examples: Examples, min_gain: float) -> DecisionTreeClassifier:
    """The papers' metamodel, for the examples of one algorithm and metric."""
    tree = DecisionTreeClassifier(**_tree_settings(examples))
    return tree.fit(_matrix(examples, PAPERS_INPUTS), pays(examples.labels, min_gain))


def _as_score(level: pd.Series | float, unseen: Examples, metric: Metric) -> pd.Series | float:
    return (1 - level) * unseen.labels["naive_error"] if metric.is_error else level


def papers(known: Examples, unseen: Examples, _metric: Metric, min_gain: float) -> dict[str, object]:
    def regress(target: pd.Series, names: list[str]) -> np.ndarray:
        tree = DecisionTreeRegressor(**_tree_settings(known))
        return tree.fit(_matrix(known, names), target).predict(_matrix(unseen, names))

    labels, verdict = known.labels, papers_tree(known, min_gain)
    probability = verdict.predict_proba(_matrix(unseen, PAPERS_INPUTS)) @ verdict.classes_
    gain, to_beat = regress(labels["gain"], PAPERS_INPUTS), labels["seconds_to_beat_default"]
    return {
        "probability": probability,
        "tune": probability >= 0.5,
        "gain": gain,
        # A fold's mean is low just where it leaves out high values, which would count against a coarse tree's ranking.
        "rank": (probability - pays(labels, min_gain).mean()).round(9),
        "ordered_gain": (gain - labels["gain"].mean()).round(9),
        "search_seconds": np.exp(regress(np.log(labels["search_seconds"]), PAPERS_TIME_INPUTS)),
        "beats_in_time": regress(to_beat <= median_time_to_beat(to_beat), PAPERS_TIME_INPUTS) >= 0.5,
        "advice_seconds": unseen.labels["table_seconds"],
    }


def base_rate(known: Examples, unseen: Examples, metric: Metric, min_gain: float) -> dict[str, object]:
    """Knows the algorithm and nothing of the table. It recommends tuning the usual choice."""
    labels, rate = known.labels, pays(known.labels, min_gain).mean()
    return {
        "probability": rate,
        # Its constants differ between folds only by what each one leaves out, which is no ranking.
        "rank": 0.0,
        "ordered_gain": np.nan,
        "tune": rate >= 0.5,
        "gain": labels["gain"].median(),
        "default_score": _as_score(labels["default_level"].median(), unseen, metric),
        "search_seconds": labels["search_seconds"].median(),
        "beats_in_time": False,
        "preference": float(ALGORITHMS[labels["algorithm"].iloc[0]].name == USUAL_CHOICE),
        "action": "tune",
        "advice_seconds": 0.0,
    }


def raw_probe(_known: Examples, unseen: Examples, metric: Metric, min_gain: float) -> dict[str, object]:
    """The probes' lead over the baseline, taken at face value."""
    lead, seconds = unseen.inputs[f"{PROBE}lead"].fillna(0), np.exp(unseen.inputs[f"{PROBE}guess_log_seconds"])
    tune, score = (lead > 0) & (lead >= min_gain), _as_score(unseen.inputs[f"{PROBE}default"], unseen, metric)
    return {
        "rank": lead,
        "tune": tune,
        "gain": lead.clip(lower=0),
        "default_score": score,
        "search_seconds": seconds,
        "seconds_to_beat_default": seconds * TRIALS_TO_BEAT,
        "probability_to_beat_default": (lead > 0).astype(float),
        "score_if_followed": metric.after_gain(score, lead * tune),
        "action": np.where(tune, "tune", "use_default"),
        "advice_seconds": unseen.labels["table_seconds"] + unseen.labels["probe_seconds"],
    }


BASELINES = {"raw_probe": raw_probe, "papers": papers, "base_rate": base_rate}


def _by_question(examples: Examples) -> dict[tuple[str, str, bool], Examples]:
    groups = examples.labels.groupby(["metric", "algorithm", "own_baseline"]).indices
    return {
        key: Examples(examples.labels.iloc[rows], examples.inputs.iloc[rows], examples.pace)
        for key, rows in groups.items()
    }


def baseline_advice(known: Examples, unseen: Examples, min_gain: float) -> dict[str, pd.DataFrame]:
    """By method. Each learns from the known rows of the same metric, algorithm and kind of baseline: there are some."""
    learned, asked = _by_question(known), _by_question(unseen)
    return {
        name: pd.concat(
            pd.DataFrame(method(learned[key], rows, METRICS[key[0]], min_gain), index=rows.labels.index)
            for key, rows in asked.items()
        )
        for name, method in BASELINES.items()
    }
