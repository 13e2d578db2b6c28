"""A user's estimator and space, checked and turned into a record and its baseline. Their object is never changed."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import cloudpickle
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.pipeline import Pipeline

from advisor.advice.settings import NO_CLASS_WEIGHT_MAPPING, in_own_words, require_parameter
from advisor.algorithms import Algorithm, Params, Shape, select_algorithms
from advisor.algorithms.given_space import read_space
from advisor.algorithms.own import built_in_space, changed_params, recognise, unmeasured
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
        copy = clone(estimator["model"].estimator if isinstance(estimator, TablePipeline) else estimator)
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


def _prefixed(prefix: str, space: Callable[[Shape], Space], shape: Shape) -> Space:
    return {prefix + name: dimension for name, dimension in space(shape).items()}


def _space(estimator: Any, model: Any, prefix: str, given: Any) -> Callable[[Shape], Space]:
    if given is not None:
        space = read_space(given)
        for name in space:
            require_parameter(name, estimator.get_params(), type(estimator).__name__)
        return partial(_whatever_the_shape, space)
    if built_in := built_in_space(model):
        return partial(_prefixed, prefix, built_in)
    raise InputError("bad_space", f"There is no built-in space for {type(model).__name__}. Give space=.")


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
        record = unmeasured(estimator, model, task, _space(estimator, model, prefix, space))
        steps, last, baseline = [], "", {prefix + name: value for name, value in changed_params(model).items()}
    return (record if dataset.given is None else replace(record, steps=tuple(steps), last_step=last)), baseline
