"""From a table to advice: describe, forecast, decide."""

from collections.abc import Iterable
from typing import Any

import joblib
import pandas as pd

from advisor.advice.decision import decide, recommend
from advisor.advice.forecast import Forecast, forecast
from advisor.advice.inputs import Inputs, best_setting, derive_inputs
from advisor.advice.model import Model
from advisor.advice.notices import advice_notices
from advisor.advice.options import DEFAULT_MIN_GAIN, AdviceOptions
from advisor.advice.reasons import reasons
from advisor.advice.registry import active_model
from advisor.advice.result import Advice, AlgorithmAdvice, DatasetSummary
from advisor.advice.summary import summarise
from advisor.algorithms import ALGORITHMS, as_plain, select_algorithms
from advisor.durations import parse_seconds
from advisor.errors import InputError
from advisor.features.describe import OnProgress, describe
from advisor.features.description import Description, Effort
from advisor.table_options import NameOrValues, as_names
from advisor.tables import Dataset, TableOptions, load_dataset
from advisor.trials.metrics import Metric

MAX_THREADS = 4  # probes are few, and some of them hold the interpreter's lock


def advise(
    table: Any,
    y: Any = None,
    *,
    target: NameOrValues = None,
    algorithms: str | Iterable[str] = (),
    metric: Metric = "auc",
    min_gain: float = DEFAULT_MIN_GAIN,
    budget: str | float | None = None,
    effort: Effort = "standard",
    **table_options: Any,
) -> Advice:
    """Say for each algorithm whether tuning will pay on a table: `advise(frame_or_path, target="y")` or `advise(X, y)`.

    `budget` is the search time that you would spend on each algorithm, in seconds or as text such as "10m".
    `table_options` are the fields of `TableOptions`, such as `ignore`, `group`, `time`, `sheet` and `decimal`.
    Raises `InputError`, whose message names the cause and the fix, for a table or an option that can't be used.
    """
    options = AdviceOptions(
        algorithms=as_names(algorithms),
        metric=metric,
        min_gain=min_gain,
        budget_seconds=parse_seconds(budget),
        effort=effort,
    )
    dataset = load_dataset(table, TableOptions(target=target, **table_options), y)
    return advise_dataset(dataset, options)


def advise_dataset(
    dataset: Dataset,
    options: AdviceOptions,
    *,
    model: Model | None = None,
    threads: int | None = None,
    on_progress: OnProgress | None = None,
    description: Description | None = None,
) -> Advice:
    model = model or active_model()
    algorithms = select_algorithms(options.algorithms)
    description = description or describe(
        dataset,
        algorithms,
        model.card.portfolio,
        effort=options.effort,
        threads=threads or min(MAX_THREADS, joblib.cpu_count()),
        on_progress=on_progress,
    )
    rows = {
        name: AlgorithmAdvice(algorithm=name, status=probe.status, reasons=(probe.cause,))
        for name, probe in description.probes.items()
        if probe.status != "ok"
    }
    inputs = {
        algorithm.name: derive_inputs(
            algorithm, options.metric, description.table, description.probes.get(algorithm.name)
        )
        for algorithm in algorithms
        if algorithm.name not in rows
    }
    if not inputs:
        causes = " ".join(f"{name}: {row.reasons[0]}" for name, row in rows.items())
        raise InputError("no_algorithm_ran", f"None of the requested algorithms can be used. {causes}")
    forecasts = forecast(
        model, options.effort, list(inputs), [options.metric] * len(inputs), pd.DataFrame(inputs.values())
    )
    rows |= {f.algorithm: _row(f, inputs[f.algorithm], description, options, model) for f in forecasts}

    ordered = tuple(rows[algorithm.name] for algorithm in algorithms)
    recommendation, summary = recommend(ordered), summarise_dataset(dataset)
    return Advice(
        summary=summarise(ordered, recommendation, summary),
        recommendation=recommendation,
        metric=options.metric,
        min_gain=options.min_gain,
        budget_seconds=options.budget_seconds,
        effort=options.effort,
        model_version=model.card.version,
        dataset=summary,
        advice=ordered,
        warnings=(*dataset.notices, *advice_notices(dataset, options, description, forecasts)),
    )


def summarise_dataset(dataset: Dataset) -> DatasetSummary:
    counts = zip(dataset.class_names, dataset.class_counts.tolist(), strict=True)
    return DatasetSummary(
        rows=dataset.n_rows,
        rows_dropped=dataset.rows_dropped,
        target=dataset.target,
        classes=dict(sorted(counts, key=lambda count: -count[1])),
        columns=dataset.roles,
    )


def _row(
    predicted: Forecast, inputs: Inputs, description: Description, options: AdviceOptions, model: Model
) -> AlgorithmAdvice:
    row = decide(predicted, options.min_gain, options.budget_seconds)
    probe = description.probes.get(row.algorithm)
    trial = probe.trials[best_setting(probe, options.metric)] if probe else model.card.portfolio[row.algorithm][0]
    params = ALGORITHMS[row.algorithm].params_of(trial, description.table.shape)
    return row.model_copy(
        update={
            "rows_probed": probe.rows_probed if probe else 0,
            "try_first": as_plain(params),
            "reasons": row.reasons or reasons(model, options.effort, inputs),
        }
    )
