"""The gate between a knowledge base that has grown and the model that answers.

The model that answers has seen every old family, so it can't be scored fairly. Instead two small trial models are
trained alike, one on what that model learned from and one on everything, both without a third of the old families.
"""

from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field

from advisor.advice.model import Model
from advisor.advice.options import DEFAULT_MIN_GAIN
from advisor.advice.registry import Learned, active_model, promote, promoted, set_promoted
from advisor.errors import StoreError
from advisor.features.describe import OnProgress
from advisor.knowledge.base import KnowledgeBase
from advisor.knowledge.locations import read_portfolio
from advisor.metalearning.examples import Examples, family_number, pays
from advisor.metalearning.out_of_family import advise_examples
from advisor.metalearning.train import family_folds, train
from advisor.trials.metrics import METRICS

HELD_OUT_ONE_IN = 3
MIN_FAMILIES = 9  # with fewer, too few are left to train on or to compare on
MAX_TRIAL_ROWS = 5000
STANDARD_ERRORS = 2.5
TOLERANCE = 0.05  # of the error; one more table reshuffles the training folds, which alone moves it by up to half this


class Comparison(BaseModel):
    """One kind of error on the held-out families, without and with the new data."""

    error: str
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
    """Of a large base, one metric for each dataset and algorithm: the five tell much the same."""
    if len(labels) <= MAX_TRIAL_ROWS:
        return np.ones(len(labels), dtype=bool)
    chosen = [METRICS[family_number(dataset, name) % len(METRICS)] for dataset, name in _pairs(labels)]
    return (labels["metric"] == chosen).to_numpy()


def _errors_by_family(model: Model, examples: Examples) -> pd.DataFrame:
    labels, advised = examples.labels, advise_examples(model, examples, "standard", DEFAULT_MIN_GAIN)
    errors = {
        "verdict (Brier score)": (advised["probability"].to_numpy(float) - pays(labels, DEFAULT_MIN_GAIN)) ** 2,
        "gain (mean absolute error)": abs(advised["gain"].to_numpy(float) - labels["gain"].to_numpy()),
    }
    return pd.DataFrame(errors).groupby(labels["family"].to_numpy()).mean()


def compare_errors(before: pd.DataFrame, after: pd.DataFrame) -> list[Comparison]:
    """Paired: each frame has a row for each family and a column for each kind of error."""
    noise = np.maximum(STANDARD_ERRORS * (after - before).sem(), TOLERANCE * before.mean())
    figures = pd.DataFrame({"before": before.mean(), "after": after.mean(), "allowed": before.mean() + noise})
    return [Comparison(error=str(name), **row.to_dict()) for name, row in figures.round(6).iterrows()]


def _compare(examples: Examples, is_old: np.ndarray, threads: int, on_progress: OnProgress) -> list[Comparison]:
    families = examples.labels["family"]
    # A family with a new table is never held out: the trial has to learn from all that is on trial.
    settled = families[~families.isin(families[~is_old])]
    if settled.nunique() < MIN_FAMILIES:
        return []
    held_out = families.isin(settled[family_folds(settled, HELD_OUT_ONE_IN, "promotion") == 0]).to_numpy()
    trainable, algorithms = ~held_out & _trial_rows(examples.labels), examples.labels["algorithm"]
    scored = examples.where(held_out & algorithms.isin(algorithms[is_old & trainable]))

    def errors(rows: np.ndarray, stage: str) -> pd.DataFrame:
        model = train(
            examples.where(rows & trainable),
            read_portfolio(),
            efforts=("standard",),
            threads=threads,
            on_progress=lambda _, done, total: on_progress(stage, done, total),
        )
        return _errors_by_family(model, scored)

    return compare_errors(errors(is_old, "Trial without the new data"), errors(np.ones_like(is_old), "Trial with it"))


def _readable_history(home: Path | None) -> Learned:
    """What the answering model learned. A model whose file is damaged is dropped, for training to replace."""
    while models := promoted(home):
        try:
            active_model(home)
            return models[-1].learned
        except StoreError:
            set_promoted(models[:-1], home)
    return {}


def retrain(
    knowledge: KnowledgeBase, examples: Examples, *, threads: int = 1, on_progress: OnProgress = lambda *_: None
) -> Retraining:
    """Promote a model of all the examples if that is no worse. The caller holds the store's learning lock."""
    home, pairs = knowledge.home, _pairs(examples.labels)
    shipped = [
        (m.dataset, m.algorithm) for m in KnowledgeBase(knowledge.shipped, None).measurements() if m.status == "ok"
    ]
    earlier = [(dataset, name) for dataset, names in _readable_history(home).items() for name in names]
    is_old, version = pairs.isin(shipped + earlier), active_model(home).card.version
    if is_old.all():
        message = f"Model {version} has learned all that is measured, and still answers."
        return Retraining(outcome="unchanged", message=message, model_version=version)

    comparisons = _compare(examples, is_old, threads, on_progress)
    worse = [comparison.error for comparison in comparisons if comparison.after > comparison.allowed]
    if worse or not comparisons:
        cause = (
            f"The new data made the {' and the '.join(worse)} worse on other families. `advisor forget` takes it out."
            if worse
            else f"A new model can't be checked with fewer than {MIN_FAMILIES} other families."
        )
        message = f"Model {version} still answers. {cause}"
        return Retraining(outcome="rejected", message=message, model_version=version, comparisons=comparisons)

    model = train(examples, read_portfolio(), threads=threads, on_progress=on_progress)
    learned: Learned = {}
    for dataset, name in pairs[~pairs.isin(shipped)].unique():
        learned.setdefault(dataset, []).append(name)
    promote(model, learned, home)
    message = f"Model {model.card.version}, trained on {model.card.datasets} datasets, now answers."
    return Retraining(outcome="promoted", message=message, model_version=model.card.version, comparisons=comparisons)
