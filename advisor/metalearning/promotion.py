"""The gate between a knowledge base that has grown and the model that answers.

The model that answers has seen every old family, so it can't be scored fairly. Instead small trial models are
trained alike, all without a third of the old families: one on everything, to be compared with one on what that model
learned from and one on the shipped base alone. Without the last, small losses could add up without end.
"""

from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field

from advisor.advice.model import Model
from advisor.advice.options import DEFAULT_MIN_GAIN
from advisor.advice.registry import Learned, active_model, promote, promoted, rolled_back, set_aside_damaged
from advisor.features.describe import OnProgress
from advisor.knowledge.base import KnowledgeBase
from advisor.knowledge.locations import read_portfolio
from advisor.metalearning.examples import Examples, pays
from advisor.metalearning.families import family_folds, family_number
from advisor.metalearning.out_of_family import advise_examples
from advisor.metalearning.train import train

HELD_OUT_ONE_IN = 3
MIN_FAMILIES = 9  # with fewer, too few are left to train on or to compare on
MAX_TRIAL_ROWS = 5000
STANDARD_ERRORS = 2.5
TOLERANCE = 0.05  # of the error; one more table reshuffles the training folds, which alone moves it by up to half this

Baseline = Literal["current", "shipped"]


class Comparison(BaseModel):
    """One kind of error on the held-out families, without and with the new data."""

    error: str
    against: Baseline = Field(default="current", description="The model whose data gave `before`.")
    before: float
    after: float
    allowed: float = Field(description="The most that `after` may be: `before` plus the noise.")


class Retraining(BaseModel):
    outcome: Literal["promoted", "rejected", "unchanged", "postponed"]
    message: str
    model_version: str = Field(description="Of the model that answers now.")
    comparisons: list[Comparison] = []


def _pairs(labels: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(labels[["dataset", "algorithm"]])


def _trial_rows(labels: pd.DataFrame) -> np.ndarray:
    """Of a large base, one row for each dataset and algorithm: its others tell much the same."""
    if len(labels) <= MAX_TRIAL_ROWS:
        return np.ones(len(labels), dtype=bool)
    keys = zip(labels["dataset"], labels["algorithm"], labels["metric"], labels["own_baseline"], strict=True)
    draws = pd.Series([family_number(dataset, str(rest)) for dataset, *rest in keys], index=labels.index)
    return (draws == draws.groupby([labels["dataset"], labels["algorithm"]]).transform("min")).to_numpy()


def _errors_by_family(model: Model, examples: Examples) -> pd.DataFrame:
    labels, advised = examples.labels, advise_examples(model, examples, "standard", DEFAULT_MIN_GAIN)
    errors = {
        "verdict (Brier score)": (advised["probability"].to_numpy(float) - pays(labels, DEFAULT_MIN_GAIN)) ** 2,
        "gain (mean absolute error)": abs(advised["gain"].to_numpy(float) - labels["gain"].to_numpy()),
    }
    return pd.DataFrame(errors).groupby(labels["family"].to_numpy()).mean()


def compare_errors(before: pd.DataFrame, after: pd.DataFrame, against: Baseline = "current") -> list[Comparison]:
    """Paired: each frame has a row for each family and a column for each kind of error."""
    noise = np.maximum(STANDARD_ERRORS * (after - before).sem(), TOLERANCE * before.mean())
    figures = pd.DataFrame({"before": before.mean(), "after": after.mean(), "allowed": before.mean() + noise})
    return [Comparison(error=str(name), against=against, **row.to_dict()) for name, row in figures.round(6).iterrows()]


def _held_out(families: pd.Series, is_shipped: np.ndarray, is_old: np.ndarray) -> np.ndarray | None:
    """The trial has to learn from all that is on trial, so no family with the user's data is held out.

    If that leaves too few, only those with new data are spared.
    """
    for is_settled in (is_shipped, is_old):
        settled = families[~families.isin(families[~is_settled])]
        if settled.nunique() >= MIN_FAMILIES:
            return families.isin(settled[family_folds(settled, HELD_OUT_ONE_IN, "promotion") == 0]).to_numpy()
    return None


def _compare(
    examples: Examples, is_shipped: np.ndarray, is_old: np.ndarray, threads: int, on_progress: OnProgress
) -> list[Comparison]:
    if (held_out := _held_out(examples.labels["family"], is_shipped, is_old)) is None:
        return []
    trainable, algorithms = ~held_out & _trial_rows(examples.labels), examples.labels["algorithm"]

    def trial(rows: np.ndarray, stage: str) -> Model:
        return train(
            examples.where(rows & trainable),
            read_portfolio(),
            stages=("standard",),
            threads=threads,
            on_progress=lambda _, done, total: on_progress(stage, done, total),
        )

    baselines: dict[Baseline, tuple[Model, np.ndarray]] = {}
    if is_shipped.any() and (is_shipped != is_old).any():
        baselines["shipped"] = trial(is_shipped, "Trial on the shipped base"), is_shipped
    baselines["current"] = trial(is_old, "Trial without the new data"), is_old
    challenger, comparisons = trial(np.ones_like(is_old), "Trial with it"), []
    for against, (baseline, rows) in baselines.items():
        scored = examples.where(held_out & algorithms.isin(algorithms[rows & trainable]))
        before, after = (_errors_by_family(model, scored) for model in (baseline, challenger))
        comparisons += compare_errors(before, after, against)
    return comparisons


def _objection(comparisons: list[Comparison]) -> str | None:
    if not comparisons:
        return f"A new model can't be checked with fewer than {MIN_FAMILIES} other families."
    failed = [comparison for comparison in comparisons if comparison.after > comparison.allowed]
    if worse := " and the ".join(comparison.error for comparison in failed if comparison.against == "current"):
        return f"The new data made the {worse} worse on other families. `advisor forget` takes it out."
    if worse := " and the ".join(comparison.error for comparison in failed):
        return (
            f"Together, your datasets make the {worse} worse on other families than the shipped model's. "
            "`advisor forget` takes one out."
        )
    return None


def _as_pairs(learned: Learned) -> list[tuple[str, str]]:
    return [(dataset, name) for dataset, names in learned.items() for name in names]


def retrain(
    knowledge: KnowledgeBase, examples: Examples, *, threads: int = 1, on_progress: OnProgress = lambda *_: None
) -> Retraining:
    """Promote a model of all but the rolled-back examples if that is no worse. The caller holds the learning lock."""
    home = knowledge.home
    shipped = [
        (m.dataset, m.algorithm) for m in KnowledgeBase(knowledge.shipped, None).measurements() if m.status == "ok"
    ]
    set_aside_damaged(home)
    all_pairs, models, version = _pairs(examples.labels), promoted(home), active_model(home).card.version
    is_withheld = all_pairs.isin(_as_pairs(rolled_back(home))) & ~all_pairs.isin(shipped)
    examples, pairs = examples.where(~is_withheld), all_pairs[~is_withheld]
    is_shipped = pairs.isin(shipped)
    is_old = is_shipped | pairs.isin(_as_pairs(models[-1].learned if models else {}))
    note = " What was rolled back stays out; `advisor status` lists it." if is_withheld.any() else ""
    if is_old.all():
        message = f"Model {version} has nothing new to learn, and still answers.{note}"
        return Retraining(outcome="unchanged", message=message, model_version=version)

    comparisons = _compare(examples, is_shipped, is_old, threads, on_progress)
    if objection := _objection(comparisons):
        message = f"Model {version} still answers. {objection}{note}"
        return Retraining(outcome="rejected", message=message, model_version=version, comparisons=comparisons)

    model = train(examples, read_portfolio(), threads=threads, on_progress=on_progress)
    learned: Learned = {}
    for dataset, name in pairs[~is_shipped].unique():
        learned.setdefault(dataset, []).append(name)
    promote(model, learned, home)
    message = f"Model {model.card.version}, trained on {model.card.datasets} datasets, now answers.{note}"
    return Retraining(outcome="promoted", message=message, model_version=model.card.version, comparisons=comparisons)
