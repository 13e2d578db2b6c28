"""A Python caller's table, with what their own estimator, splitter and scorer need of it."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from pickle import PicklingError
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from advisor.advice.options import with_task_of
from advisor.errors import InputError
from advisor.table_options import TableOptions
from advisor.tables import Dataset, Notice, load_dataset
from advisor.tables.dataset import take_rows
from advisor.trials.evaluator import START_SECONDS
from advisor.trials.metrics import Metric, find_metric, is_ours
from advisor.trials.splits import splitting_of
from advisor.trials.trial import describe_failure
from advisor.trials.worker import WorkerLost, Workers

MAX_CV_SPLITS = 50


def _features_of(frame: pd.DataFrame, dataset: Dataset, options: TableOptions, has_labels: bool) -> pd.DataFrame:
    def is_named(names: Iterable[object]) -> np.ndarray:
        wanted = {name.strip().casefold() for name in names if isinstance(name, str)}
        return np.array([str(column).strip().casefold() in wanted for column in frame.columns])

    is_target = is_named([] if has_labels else [dataset.target])
    is_column = not has_labels and isinstance(options.target, str | None) and dataset.target not in frame.index.names
    if is_column and is_target.sum() != 1:  # or the estimator would be handed the label
        raise InputError("bad_estimator", "The target can't be told from your estimator's columns. Give X and y.")
    return frame.loc[:, ~(is_target | is_named([options.group, options.weight, *options.ignore]))]


def _with_given(dataset: Dataset, rows: Any) -> Dataset:
    kept = " Your estimator still gets every column."
    notices = (
        replace(notice, message=notice.message + kept) if notice.code in ("ignored_columns", "group_found") else notice
        for notice in dataset.notices
    )
    return dataset if rows is None else replace(dataset, given=rows, notices=tuple(notices))


def _given_rows(table: Any, dataset: Dataset, options: TableOptions, has_labels: bool, estimator: Any) -> Any:
    """The rows as the estimator would get them from its owner, or None where it needs our preparation."""
    from sklearn.pipeline import Pipeline

    from advisor.algorithms.catboost_models import names_own_columns
    from advisor.trials.pipeline import TablePipeline

    if isinstance(estimator, TablePipeline):
        return None
    prepares_rows = isinstance(estimator, Pipeline) or names_own_columns(estimator)
    if isinstance(table, pd.DataFrame):
        rows = _features_of(table, dataset, options, has_labels)
        is_numeric = all(map(pd.api.types.is_numeric_dtype, rows.dtypes))
    elif has_labels and (sparse.issparse(table) or isinstance(table, np.ndarray | list)):
        rows = table.tocsr() if sparse.issparse(table) else np.asarray(table)
        is_numeric = rows.dtype.kind in "biuf"
    elif prepares_rows:
        raise InputError("bad_estimator", "Your estimator prepares its own rows, so give it a pandas frame or X and y.")
    else:
        return None
    assert dataset.source_rows is not None
    return take_rows(rows, dataset.source_rows) if is_numeric or prepares_rows else None


def _with_cv(dataset: Dataset, cv: Any) -> Dataset:
    """A splitter runs once, on the whole table, so that every part of the table keeps to the same splits."""
    from sklearn.model_selection import check_cv

    if isinstance(cv, int) and splitting_of(dataset) != "rows":
        return dataset  # a count of folds says nothing against groups, copies or the time order
    assert dataset.source_rows is not None
    try:
        splitter = check_cv(cv, dataset.labels, classifier=dataset.task == "classification")
        kind = type(splitter)
        warns_of_groups = kind.__module__.startswith("sklearn.") and "Group" not in kind.__name__
        groups = None if warns_of_groups else dataset.groups
        pairs = islice(splitter.split(dataset.values, dataset.labels, groups), MAX_CV_SPLITS)
        # Pairs that were given count the rows that we dropped too.
        is_splitter = isinstance(cv, int) or hasattr(cv, "split")
        source = dataset.source_rows if is_splitter else np.arange(dataset.n_rows + dataset.rows_dropped)
        dataset = replace(dataset, cv=tuple((source[train], source[test]) for train, test in pairs))
    except (ValueError, TypeError, IndexError) as error:
        raise InputError("bad_option", f"cv can't split this table. {describe_failure(error)}") from error
    if any(len(np.intersect1d(train, test)) for train, test in dataset.cv):
        raise InputError("bad_option", "cv scores rows that it also trains on.")
    return replace(dataset, notices=(*_mixed_groups(dataset), *dataset.notices))


def _mixed_groups(dataset: Dataset) -> list[Notice]:
    units, positions = dataset.copies if dataset.groups is None else dataset.groups, dataset.source_rows
    if units is None or positions is None or not dataset.cv:
        return []
    train, test = (units[np.isin(positions, side)] for side in dataset.cv[0])
    if not np.isin(test, train).any():
        return []
    message = "Your cv puts a group, or copies of a row, on both sides of a split, so the scores may be too high."
    return [Notice("cv_mixes_groups", message)]


def _own_metric(scorer: Any, dataset: Dataset) -> Metric:
    """It is tried in a worker, where it may hang, and where its warnings about a constant prediction are silent."""
    from sklearn.metrics import get_scorer_names

    from advisor.trials.scorers import metric_of_scorer

    if not callable(scorer) and scorer not in get_scorer_names():
        return find_metric(scorer)  # which refuses it, with our choices
    labels = replace(dataset, values=dataset.values[:, :0], encoder=None)
    try:
        with Workers() as workers:
            return workers.call(metric_of_scorer, scorer, labels, wall_seconds=START_SECONDS)
    except (WorkerLost, TypeError, PicklingError) as error:
        raise InputError("bad_metric", f"The scorer can't run in a worker process. {describe_failure(error)}") from None


def load_for_model(
    table: Any, y: Any, options: TableOptions, metric: Any, estimator: Any, cv: Any
) -> tuple[Dataset, TableOptions]:
    """The dataset, and the options that read it. The estimator or the metric may say what the task is."""
    if estimator is not None and options.task is None:
        from advisor.advice.own_estimator import task_served, working_copy

        options = replace(options, task=task_served(working_copy(estimator)))
    options = with_task_of(metric if is_ours(metric) else None, options)
    dataset = load_dataset(table, options, y)
    if metric is not None and not is_ours(metric):
        dataset = replace(dataset, metric=_own_metric(metric, dataset))
    if estimator is not None:
        dataset = _with_given(dataset, _given_rows(table, dataset, options, y is not None, estimator))
    return (dataset if cv is None else _with_cv(dataset, cv)), options
