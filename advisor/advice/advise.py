"""From a dataset to advice: describe, forecast, decide."""

import platform
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import pandas as pd

from advisor.advice.decision import decide, recommend
from advisor.advice.forecast import Forecast, forecast
from advisor.advice.inputs import Inputs, Leads, derive_inputs
from advisor.advice.model import Model
from advisor.advice.notices import advice_notices
from advisor.advice.options import AdviceOptions
from advisor.advice.quantities import stage_of
from advisor.advice.reasons import reasons
from advisor.advice.registry import active_model, model_damage
from advisor.advice.result import Advice, AlgorithmAdvice, DatasetSummary
from advisor.advice.settings import own_settings
from advisor.advice.summary import summarise
from advisor.algorithms import Algorithm, Params, as_plain, select_algorithms
from advisor.algorithms.boosters import max_trees
from advisor.errors import InputError
from advisor.features.describe import ComingSearch, OnProgress, describe
from advisor.features.description import Description
from advisor.features.probes import probed_trials
from advisor.tables import Dataset, Notice
from advisor.trials.candidate import Candidate
from advisor.trials.metrics import Metric
from advisor.trials.tasks import task_of
from advisor.trials.worker import Workers, default_jobs


@dataclass(frozen=True)
class Question:
    """The options, as they apply to one dataset."""

    metric: Metric
    algorithms: list[Algorithm]
    baseline: Params
    estimator: str | None = None

    @classmethod
    def of(cls, dataset: Dataset, options: AdviceOptions) -> Question:
        metric = task_of(dataset).metric(options.metric)
        if options.estimator is not None:
            from advisor.advice.own_estimator import own_estimator

            algorithm, baseline = own_estimator(options.estimator, options.space, dataset, metric)
            return cls(metric, [algorithm], baseline, type(options.estimator).__name__)
        if not options.settings:
            return cls(metric, select_algorithms(options.algorithms, dataset.task, metric.served_as), {})
        algorithm, baseline = own_settings(options.settings, options.algorithms, dataset.task, metric)
        return cls(metric, [algorithm], baseline)


@cache
def _versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for package in ("tune-advisor", "numpy", "scipy", "scikit-learn", "lightgbm", "xgboost", "xgboost-cpu"):
        with suppress(PackageNotFoundError):
            found[package.removesuffix("-cpu")] = version(package)
    return found


def describe_for(
    dataset: Dataset,
    options: AdviceOptions,
    model: Model,
    *,
    n_jobs: int | None = None,
    workers: Workers | None = None,
    search: ComingSearch | None = None,
    on_progress: OnProgress | None = None,
) -> Description:
    question = Question.of(dataset, options)
    return describe(
        dataset,
        [algorithm for algorithm in question.algorithms if model.card.experience_of(algorithm)],
        model.card.portfolio,
        metric=question.metric,
        effort=options.effort,
        baseline=question.baseline,
        seed=options.seed,
        n_jobs=n_jobs or default_jobs(),
        workers=workers,
        search=search,
        on_progress=on_progress,
    )


def advise_dataset(
    dataset: Dataset,
    options: AdviceOptions,
    *,
    home: Path | None = None,
    n_jobs: int | None = None,
    on_progress: OnProgress | None = None,
    description: Description | None = None,
) -> Advice:
    model, question = active_model(home), Question.of(dataset, options)
    description = description or describe_for(dataset, options, model, n_jobs=n_jobs, on_progress=on_progress)
    metric, rows, inputs = question.metric, {}, {}
    for algorithm in question.algorithms:
        probe = description.probes.get(algorithm.key)
        if not model.card.experience_of(algorithm):
            cause = f"The model has no measurement of {algorithm.estimator} to go by."
            rows[algorithm.name] = AlgorithmAdvice(algorithm=algorithm.name, status="failed", reasons=(cause,))
        elif probe and probe.status != "ok":
            rows[algorithm.name] = AlgorithmAdvice(
                algorithm=algorithm.name, status=probe.status, reasons=(probe.cause,)
            )
        else:
            inputs[algorithm.name] = derive_inputs(algorithm, metric, description.table, probe)
    if not inputs:
        causes = " ".join(f"{name}: {row.reasons[0]}" for name, row in rows.items())
        raise InputError("no_algorithm_ran", f"None of the requested algorithms can be used. {causes}")
    usable = [algorithm for algorithm in question.algorithms if algorithm.name in inputs]
    frame = pd.DataFrame(inputs.values(), dtype=float)
    forecasts = forecast(model, stage_of(options.effort), usable, [metric] * len(usable), frame)
    for each in forecasts:
        rows[each.algorithm.name] = _row(each, inputs[each.algorithm.name], description, options, question, model)

    ordered = tuple(rows[algorithm.name] for algorithm in question.algorithms)
    damage = [Notice("model_damaged", each.message) for each in model_damage(home)]
    advice = Advice(
        summary="",
        recommendation=recommend(ordered, metric),
        task=dataset.task,
        metric=metric.name,
        min_gain=options.min_gain,
        budget_seconds=options.budget_seconds,
        effort=options.effort,
        settings=as_plain(question.baseline),
        estimator=question.estimator,
        seed=options.seed,
        model_version=model.card.version,
        versions=_versions(),
        dataset=summarise_dataset(dataset),
        advice=ordered,
        warnings=(*dataset.notices, *advice_notices(dataset, metric, description, forecasts), *damage),
    )
    return advice.model_copy(update={"summary": summarise(advice)})


def summarise_dataset(dataset: Dataset) -> DatasetSummary:
    counts = zip(dataset.class_names, dataset.class_counts.tolist(), strict=True)
    return DatasetSummary(
        rows=dataset.n_rows,
        rows_dropped=dataset.rows_dropped,
        target=dataset.target,
        classes=dict(sorted(counts, key=lambda count: -count[1])),
        columns=dataset.roles,
        content_hash=dataset.content_hash(),
    )


def _try_first(predicted: Forecast, description: Description, question: Question, model: Model) -> Params:
    """The best probed setting, scaled to the whole table. Empty if it lost to the baseline."""
    algorithm, shape, probe = (
        predicted.algorithm,
        description.table.shape,
        description.probes.get(predicted.algorithm.key),
    )
    trial = (
        Leads.of(probe, question.metric).winner if probe else probed_trials(algorithm, shape, model.card.portfolio)[0]
    )
    if trial is None:
        return {}
    params = Candidate.of(algorithm, shape, question.metric, question.baseline).params(algorithm.settings(shape)[trial])
    params = {name: value for name, value in params.items() if (name, value) not in algorithm.neutral_weights.items()}
    if algorithm.boosting:
        params["n_estimators"] = min(max_trees(shape), max(5, round(predicted.intervals["try_first_trees"].expected)))
    return params


def _row(
    predicted: Forecast,
    inputs: Inputs,
    description: Description,
    options: AdviceOptions,
    question: Question,
    model: Model,
) -> AlgorithmAdvice:
    table, probe = description.table, description.probes.get(predicted.algorithm.key)
    try_first = _try_first(predicted, description, question, model)
    row = decide(
        predicted,
        options.min_gain,
        options.budget_seconds,
        options.trials,
        has_try_first=bool(try_first),
        naive_error=table.naive_errors.get(question.metric.name, 1.0),
    )
    return row.model_copy(
        update={
            "basis": "measured" if predicted.is_measured else "probes",
            "rows_probed": probe.rows_probed if probe else 0,
            "try_first": as_plain(try_first),
            "reasons": row.reasons or reasons(model, stage_of(options.effort), inputs, question.metric, table),
        }
    )
