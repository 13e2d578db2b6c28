"""Advice for the knowledge base's own datasets, from models that never saw their families."""

from collections.abc import Iterator
from typing import get_args

import numpy as np
import pandas as pd

from advisor.advice.decision import decide, score_if_followed
from advisor.advice.forecast import Forecast, forecast
from advisor.advice.model import Model
from advisor.advice.quantities import StageName
from advisor.advice.result import AlgorithmAdvice, Interval
from advisor.algorithms import ALGORITHMS
from advisor.features.description import Portfolio
from advisor.metalearning.examples import Examples
from advisor.metalearning.families import family_folds, is_portfolio_family
from advisor.metalearning.train import train
from advisor.trials.metrics import METRICS, Metric

EVALUATION_FOLDS = 5


def _flat(row: AlgorithmAdvice, metric: Metric) -> dict[str, object]:
    flat: dict[str, object] = {"action": row.action, "score_if_followed": score_if_followed(row, metric)}
    for name, value in row:
        if isinstance(value, Interval):
            flat |= {name: value.expected, f"{name}_low": value.low, f"{name}_high": value.high}
        elif isinstance(value, bool | int | float):
            flat[name] = value
    return flat


def forecast_examples(model: Model, examples: Examples, stage: StageName) -> pd.Series:
    labels = examples.labels
    algorithms, metrics = [ALGORITHMS[key] for key in labels["algorithm"]], [METRICS[name] for name in labels["metric"]]
    return pd.Series(forecast(model, stage, algorithms, metrics, examples.inputs), index=labels.index)


def decide_all(
    forecasts: pd.Series, labels: pd.DataFrame, min_gain: float, *, probed: bool = True, search_share: float = 1.0
) -> pd.DataFrame:
    """The shipped decision rule, a row a forecast. An interval becomes the columns `x`, `x_low` and `x_high`.

    Of the `labels` it reads only what a description says: whether a probe won, and the target's unit.
    """

    def row(predicted: Forecast, has_try_first: bool, naive_error: float) -> dict[str, object]:
        trials = round(search_share * predicted.algorithm.search_trials)
        advised = decide(
            predicted, min_gain, None, trials, has_try_first=has_try_first or not probed, naive_error=naive_error
        )
        return _flat(advised, predicted.metric)

    described = labels.loc[forecasts.index]
    return pd.DataFrame(
        map(row, forecasts, described["has_try_first"], described["naive_error"], strict=True), index=forecasts.index
    )


def advise_examples(model: Model, examples: Examples, stage: StageName, min_gain: float) -> pd.DataFrame:
    return decide_all(forecast_examples(model, examples, stage), examples.labels, min_gain, probed=stage == "standard")


def evaluation_splits(examples: Examples) -> Iterator[tuple[Examples, Examples]]:
    """Training and test examples. The portfolio's families are only ever trained on."""
    families = examples.labels["family"]
    reported = ~families.map(is_portfolio_family).to_numpy(dtype=bool)
    folds = np.full(len(families), -1)
    folds[reported] = family_folds(families[reported], EVALUATION_FOLDS, "evaluation")
    for fold in np.unique(folds[reported]):
        yield examples.where(folds != fold), examples.where(folds == fold)


def forecast_fold(
    known: Examples, unseen: Examples, portfolio: Portfolio, stages: tuple[StageName, ...] = get_args(StageName)
) -> pd.DataFrame:
    """Forecasts, with a column for each stage."""
    model = train(known, portfolio, stages=stages)
    unseen = unseen.where(unseen.labels["algorithm"].isin(model.card.experience))
    return pd.DataFrame({stage: forecast_examples(model, unseen, stage) for stage in stages})
