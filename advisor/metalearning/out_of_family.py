"""Advice for the knowledge base's own datasets, from models that never saw their families."""

from collections.abc import Iterator
from typing import get_args

import numpy as np
import pandas as pd

from advisor.advice.decision import action_for, decide, score_if_followed
from advisor.advice.forecast import Forecast, forecast
from advisor.advice.model import Model
from advisor.advice.result import AlgorithmAdvice, Interval
from advisor.features.description import Effort, Portfolio
from advisor.metalearning.examples import Examples, family_number, is_portfolio_family
from advisor.metalearning.train import family_folds, train

EVALUATION_FOLDS = 5


def _flat(row: AlgorithmAdvice) -> dict[str, object]:
    flat: dict[str, object] = {"action": action_for(row), "score_if_followed": score_if_followed(row)}
    for name, value in row:
        if isinstance(value, Interval):
            flat |= {name: value.expected, f"{name}_low": value.low, f"{name}_high": value.high}
        elif isinstance(value, bool | int | float):
            flat[name] = value
    return flat


def forecast_examples(model: Model, examples: Examples, effort: Effort) -> pd.Series:
    labels = examples.labels
    forecasts = forecast(model, effort, labels["algorithm"].tolist(), labels["metric"].tolist(), examples.inputs)
    return pd.Series(forecasts, index=labels.index)


def decide_all(forecasts: pd.Series, min_gain: float, search_share: float | None = None) -> pd.DataFrame:
    """The shipped decision rule, a row a forecast. An interval becomes the columns `x`, `x_low` and `x_high`."""

    def budget(predicted: Forecast) -> float | None:
        # A hair more, so that rounding doesn't cost a trial.
        return search_share and search_share * 1.0001 * predicted.intervals["search_seconds"].expected

    return pd.DataFrame([_flat(decide(f, min_gain, budget(f))) for f in forecasts], index=forecasts.index)


def advise_examples(model: Model, examples: Examples, effort: Effort, min_gain: float) -> pd.DataFrame:
    return decide_all(forecast_examples(model, examples, effort), min_gain)


def evaluation_splits(examples: Examples) -> Iterator[tuple[Examples, Examples]]:
    """Training and test examples. The portfolio's families are only ever trained on."""
    families = examples.labels["family"]
    reported = ~families.map(is_portfolio_family).to_numpy(dtype=bool)
    folds = np.full(len(families), -1)
    folds[reported] = family_folds(families[reported], EVALUATION_FOLDS, "evaluation")
    for fold in np.unique(folds[reported]):
        yield examples.where(folds != fold), examples.where(folds == fold)


def forecast_fold(
    known: Examples,
    unseen: Examples,
    portfolio: Portfolio,
    efforts: tuple[Effort, ...] = get_args(Effort),
    family_share: float = 1.0,
) -> tuple[pd.DataFrame, int]:
    """Forecasts with a column an effort, and the number of datasets learned from: `family_share` of those known."""
    draws = known.labels["family"].map(lambda family: family_number(family, "learning curve") / 2**32)
    model = train(known.where(draws < family_share), portfolio, efforts=efforts)
    unseen = unseen.where(unseen.labels["algorithm"].isin(model.card.experience))
    return pd.DataFrame({effort: forecast_examples(model, unseen, effort) for effort in efforts}), model.card.datasets
