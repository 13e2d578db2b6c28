"""A stand-in for RandomizedSearchCV that asks first, and searches only if that pays."""

import time
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import ParameterSampler
from sklearn.model_selection._search import BaseSearchCV  # its docstring offers it for subclassing
from sklearn.pipeline import Pipeline

from advisor.advice.advise import advise_dataset
from advisor.advice.options import DEFAULT_MIN_GAIN, MAX_TRIALS, AdviceOptions, require_whole
from advisor.advice.own_estimator import task_served
from advisor.advice.own_rows import load_for_model
from advisor.advice.result import Advice
from advisor.algorithms import Algorithm, Params, Shape
from advisor.algorithms.own import in_built_in_space, recognise
from advisor.durations import parse_seconds
from advisor.errors import InputError
from advisor.table_options import TableOptions, TaskName
from advisor.trials.metrics import Metric, find_metric, is_ours
from advisor.trials.pipeline import AmountRegressor, LabelledClassifier
from advisor.trials.tasks import TASKS
from advisor.tuning.objective import BATCH
from advisor.tuning.spaces import as_sklearn, plain_space

DEFAULT_TRIALS = 24
_SCORE_METHODS = {"classification": "accuracy", "regression": "r2"}


def _innermost(estimator: Any) -> tuple[Any, str]:
    """The model at the end of a pipeline, and the prefix of its parameters."""
    if isinstance(estimator, Pipeline):
        name, inner = estimator.steps[-1]
    elif isinstance(estimator, LabelledClassifier | AmountRegressor):
        name, inner = "estimator", estimator.estimator
    else:
        return estimator, ""
    model, prefix = _innermost(inner)
    return model, f"{name}__{prefix}"


def _shape(matrix: Any, y: Any, algorithm: Algorithm) -> Shape:
    """Also of a table that is too small to be read as a dataset."""
    rows, *columns = matrix.shape if hasattr(matrix, "shape") else np.asarray(matrix).shape
    counts = np.unique(np.asarray(y), return_counts=True)[1].tolist() if algorithm.task == "classification" else []
    width = max([1, *columns])
    return Shape(max(rows, 2), width, width, tuple(counts))


class AdvisedSearchCV(BaseSearchCV):  # type: ignore[misc]
    """Cross-validates the estimator as it is and, if the advice says that it pays, `trials` draws from `space`.

    One of the advisor's algorithms needs no `space`, also at the end of a pipeline; nor do the estimators that `advise`
    has a space for. Where there can be no advice, as on a very small table, `advice_` is None and the search runs.
    Trials run in fours, and none start after the `budget`. All else is as in RandomizedSearchCV.
    """

    def __init__(
        self,
        estimator: Any,
        space: Any = None,
        *,
        scoring: Any = None,
        cv: Any = None,
        trials: int = DEFAULT_TRIALS,
        budget: str | float | None = None,
        min_gain: float = DEFAULT_MIN_GAIN,
        n_jobs: int | None = None,
        random_state: Any = None,
        refit: Any = True,
        verbose: int = 0,
        error_score: Any = np.nan,
        return_train_score: bool = False,
    ) -> None:
        super().__init__(
            estimator,
            scoring=scoring,
            cv=cv,
            n_jobs=n_jobs,
            refit=refit,
            verbose=verbose,
            error_score=error_score,
            return_train_score=return_train_score,
        )
        self.space = space
        self.trials = trials
        self.budget = budget
        self.min_gain = min_gain
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        require_whole("trials", self.trials, 1, 1_000_000)
        AdviceOptions(min_gain=self.min_gain)
        self._ends = time.monotonic() + (parse_seconds(self.budget) or np.inf)
        self.advice_, self._candidates = self._plan(X, y, params)
        return super().fit(X, y, **params)

    def _metric(self, task: TaskName) -> Metric:
        try:
            return find_metric(self.scoring or _SCORE_METHODS[task])
        except InputError:
            return TASKS[task].metric(None)

    def _built_in_space(self, X: Any, y: Any) -> dict[str, Any]:
        model, prefix = _innermost(self.estimator)
        algorithm = recognise(model) or in_built_in_space(model, model, task_served(model), "")
        if y is None:
            raise InputError("bad_labels", "This estimator requires y to be passed, but the target y is None.")
        has_steps = isinstance(self.estimator, Pipeline) and len(self.estimator) > 1
        shape = _shape(clone(self.estimator[:-1]).fit_transform(X, y) if has_steps else X, y, algorithm)
        return as_sklearn(plain_space(algorithm, shape, self._metric(algorithm.task)), prefix)

    def _plan(self, X: Any, y: Any, params: Params) -> tuple[Advice | None, list[Params]]:
        drawn = self._draw(self._built_in_space(X, y) if self.space is None else self.space)
        own, advice = self.estimator.get_params(), self._ask(X, y, params)
        candidates = [{name: own[name] for setting in drawn for name in setting if name in own}]
        if advice is None:
            return None, candidates + drawn
        row, prefix = advice.advice[0], _innermost(self.estimator)[1]
        if self.space is not None:  # the advice's one setting is plain values, which a space need not be
            return advice, candidates + drawn * bool(row.tune)
        if row.try_first and row.action != "use_default":
            first = {prefix + name.rpartition("__")[2]: value for name, value in row.try_first.items()}
            candidates.append({name: value for name, value in first.items() if name in drawn[0]})
        return advice, candidates + drawn * (row.action == "tune")

    def _draw(self, space: Any) -> list[Params]:
        # Without a seed, scikit-learn would draw from NumPy's global generator.
        seed = np.random.RandomState() if self.random_state is None else self.random_state
        count = len(ParameterSampler(space, self.trials))  # a small grid has fewer
        return list(ParameterSampler(space, count, random_state=seed))

    def _ask(self, X: Any, y: Any, params: Params) -> Advice | None:
        if y is None or not (isinstance(self.scoring, str | None) or callable(self.scoring)):  # several metrics
            return None
        try:
            metric = self.scoring or _SCORE_METHODS[task_served(self.estimator)]
            options = AdviceOptions(
                metric=metric if is_ours(metric) else None,
                min_gain=self.min_gain,
                trials=min(self.trials, MAX_TRIALS),
                budget_seconds=parse_seconds(self.budget),
                estimator=self.estimator,
                space=self.space,
                seed=self.random_state if isinstance(self.random_state, int) else 0,
            )
            reading = TableOptions(group=params.get("groups"), weight=params.get("sample_weight"))
            splitter = self.cv if hasattr(self.cv, "split") else None  # pairs of rows may be an iterator
            return advise_dataset(load_for_model(X, y, reading, metric, self.estimator, splitter)[0], options)
        except InputError:  # the estimator itself will say if the input is wrong
            return None

    def _run_search(self, evaluate_candidates: Callable[[list[Params]], Any]) -> None:
        step = len(self._candidates) if self.budget is None else BATCH
        for start in range(0, len(self._candidates), step):
            if not start or time.monotonic() < self._ends:
                evaluate_candidates(self._candidates[start : start + step])
