"""A user's estimator and space, checked and turned into a record and its baseline. Their object is never changed."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from inspect import signature
from typing import Any

import cloudpickle
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.pipeline import Pipeline

from advisor.advice.settings import NO_CLASS_WEIGHT_MAPPING, in_own_words, require_parameter
from advisor.algorithms import Algorithm, Params, Shape, select_algorithms
from advisor.algorithms.catboost_models import made_cloneable
from advisor.algorithms.given_space import read_space
from advisor.algorithms.own import changed_params, in_built_in_space, prefixed, recognise, unmeasured
from advisor.algorithms.space import Space
from advisor.errors import InputError
from advisor.table_options import TaskName
from advisor.tables import Dataset
from advisor.trials.metrics import Metric
from advisor.trials.pipeline import TablePipeline
from advisor.trials.trial import describe_failure


def working_copy(estimator: Any) -> Any:
    """Unfitted, seeded and on one thread. Of a pipeline that we made, only its model."""
    try:
        model = estimator["model"].estimator if isinstance(estimator, TablePipeline) else estimator
        copy = clone(made_cloneable(model))
        cloudpickle.dumps(copy)
    except Exception as error:
        message = f"The estimator can't be cloned and pickled, which each fit needs. {describe_failure(error)}"
        raise InputError("bad_estimator", message) from error
    for name, value in copy.get_params().items():
        match name.rpartition("__")[2]:
            case "random_state" if value is None:
                copy.set_params(**{name: 0})
            case "n_jobs" if value is not None:
                copy.set_params(**{name: 1})
            case "class_weight" if isinstance(value, Mapping):
                raise InputError("bad_estimator", NO_CLASS_WEIGHT_MAPPING)
    return copy


def task_served(estimator: Any) -> TaskName:
    if hasattr(estimator, "__sklearn_tags__") and (is_classifier(estimator) or is_regressor(estimator)):
        return "classification" if is_classifier(estimator) else "regression"
    message = f"{type(estimator).__name__} is neither a classifier nor a regressor by scikit-learn's tags."
    raise InputError("bad_estimator", f"{message} Let it inherit from ClassifierMixin or RegressorMixin, first.")


def _require_output(estimator: Any, name: str, metric: Metric) -> None:
    scores = ("predict_proba", "decision_function")
    is_of_scores = metric.task == "classification" and not metric.class_weights
    needed = scores[:1] if metric.needs_probabilities else scores if is_of_scores else ("predict",)
    if not any(hasattr(estimator, method) for method in needed):
        message = f"{name} has no {' or '.join(needed)}, which {metric.name} needs. Choose another metric."
        raise InputError("bad_estimator", message)


def _whatever_the_shape(space: Space, _: Shape) -> Space:
    return space


def _unmeasured(estimator: Any, model: Any, task: TaskName, prefix: str, given: Any) -> Algorithm:
    if given is None:
        return in_built_in_space(estimator, model, task, prefix)
    # CatBoost lists only the parameters that were set.
    space, known = read_space(given), estimator.get_params() | prefixed(prefix, dict(signature(type(model)).parameters))
    for name in space:
        require_parameter(name, known, type(estimator).__name__)
    return unmeasured(estimator, model, task, partial(_whatever_the_shape, space))


def own_estimator(estimator: Any, space: Any, dataset: Dataset, metric: Metric) -> tuple[Algorithm, Params]:
    """One of our algorithms is answered from its measurements only in our space for it."""
    estimator = working_copy(estimator)
    *steps, (last, model) = estimator.steps if isinstance(estimator, Pipeline) else [("", estimator)]
    if (task := task_served(estimator)) != dataset.task:
        raise InputError("conflicting_options", f"{type(model).__name__} is for {task}, not {dataset.task}.")
    _require_output(estimator, type(model).__name__, metric)
    can_be_split = not last or type(estimator) is Pipeline  # a subclass may resample between its steps
    if (known := recognise(model)) and space is None and can_be_split:
        (record,) = select_algorithms([known.name], task, metric.served_as)
        seed = {"random_state": model.random_state} if "random_state" in record.fixed else {}
        changed = {name: value for name, value in changed_params(model).items() if name not in record.fixed}
        record, baseline = replace(record, fixed=record.fixed | seed), in_own_words(record, changed)
    else:
        prefix = last and f"{last}__"
        record = _unmeasured(estimator, model, task, prefix, space)
        steps, last, baseline = [], "", prefixed(prefix, changed_params(model))
    return (record if dataset.given is None else replace(record, steps=tuple(steps), last_step=last)), baseline
