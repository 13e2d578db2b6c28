"""A table read as the advice reads it, to build, score and fit models on. The code that reports hand out uses it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from advisor.algorithms import select_algorithms
from advisor.errors import InputError
from advisor.table_options import TableOptions
from advisor.tables import load_dataset
from advisor.trials.metrics import Predictions
from advisor.trials.pipeline import fit_on_dataset, make_pipeline
from advisor.trials.splits import FOLDS, Split, make_splits
from advisor.trials.tasks import rarer_class, task_of


class PreparedTable:
    """`table`, `y`, `metric` and `table_options` are those of `advise`. Rows without a label are left out."""

    def __init__(self, table: Any, y: Any = None, *, metric: str | None = None, **table_options: Any) -> None:
        self._dataset = load_dataset(table, TableOptions(**table_options), y)
        self._metric = task_of(self._dataset).metric(metric)

    def pipeline(
        self, algorithm: str, settings: Mapping[str, Any] | None = None, *, standardise_target: bool = True
    ) -> Pipeline:
        """Unfitted: raw rows in, your own labels out. `settings` are the estimator's keyword arguments."""
        record, *others = select_algorithms((algorithm,), self._dataset.task, self._metric.name)
        if others:
            raise InputError("unknown_algorithm", f"A pipeline takes one algorithm, such as {record.name}.")
        return make_pipeline(self._dataset, record, dict(settings or {}), scales_target=standardise_target)

    def fit(self, model: Pipeline) -> Pipeline:
        """Fits a model from `pipeline` on all the rows, with their weights."""
        return fit_on_dataset(model, self._dataset)

    def cross_val_score(self, model: Pipeline, *, random_state: int = 0) -> np.ndarray:
        """The metric on each of up to five folds, which keep to the table's groups, times and copied rows."""
        splits = make_splits(self._dataset, FOLDS, np.random.RandomState(random_state))
        return np.array([self._metric.function(self._predict(model, split)) for split in splits])

    def _predict(self, model: Pipeline, split: Split) -> Predictions:
        train, held_out = self._dataset.take(split.train), self._dataset.take(split.held_out)
        fitted = fit_on_dataset(clone(model), train)
        preparation, last = fitted["prepare"], fitted["model"]
        target = task_of(train).target(train.labels, rarer_class(self._dataset), getattr(last, "standardise", False))
        weights = np.ones(held_out.n_rows) if held_out.weights is None else held_out.weights
        matrix = preparation.encoder_.transform(held_out.values)
        return target.predict(last.estimator_, matrix, held_out.labels, weights)
