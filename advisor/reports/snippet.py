"""Code and commands to copy. A user's text enters them only as string literals, or quoted for the shell."""

import math
import shlex
from collections.abc import Iterator, Mapping

from advisor.advice.result import Advice, AlgorithmAdvice
from advisor.algorithms import Algorithm, Params, select_algorithms
from advisor.algorithms.space import Choice, Dimension, Integer
from advisor.reports.origin import SETTINGS_FILE, Origin
from advisor.trials.candidate import Candidate
from advisor.trials.metrics import METRICS

DEFAULT_TUNING_SECONDS = 600
LINE_LENGTH = 88


def _record(row: AlgorithmAdvice, advice: Advice) -> Algorithm:
    return select_algorithms((row.algorithm,), advice.task, advice.metric)[0]


def uses_one_setting(row: AlgorithmAdvice) -> bool:
    """A search starts from it too."""
    return row.action != "use_default" and bool(row.try_first)


def _params(row: AlgorithmAdvice, advice: Advice) -> Params:
    return (row.try_first or {}) if uses_one_setting(row) else advice.settings


def _literal(value: object) -> str:
    return f"float({str(value)!r})" if isinstance(value, float) and not math.isfinite(value) else repr(value)


def _keywords(params: Mapping[str, object]) -> list[str]:
    return [f"{name}={_literal(value)}" for name, value in params.items()]


def _assignment(variable: str, function: str, arguments: list[str]) -> str:
    line = f"{variable} = {function}({', '.join(arguments)})"
    if len(line) <= LINE_LENGTH:
        return line
    return "\n".join([f"{variable} = {function}(", *(f"    {argument}," for argument in arguments), ")"])


def standardises_target(row: AlgorithmAdvice, advice: Advice, origin: Origin) -> bool:
    candidate = Candidate.of(_record(row, advice), origin.shape, baseline=advice.settings)
    return advice.task == "regression" and candidate.scales_target


def bare_estimator(row: AlgorithmAdvice, advice: Advice) -> str:
    record = _record(row, advice)
    lines = [_assignment("estimator", record.estimator, _keywords(_params(row, advice)))]
    if record.calibrated:
        lines.insert(0, "from sklearn.calibration import CalibratedClassifierCV\n")
        lines.append("estimator = CalibratedClassifierCV(estimator, cv=3, ensemble=False)")
    return "\n".join([f"from {record.module} import {record.estimator}" + "\n" * (not record.calibrated), *lines])


def _expected_score(row: AlgorithmAdvice, advice: Advice) -> str:
    assert row.default_score is not None
    metric, gain = METRICS[advice.metric], row.try_first_gain if uses_one_setting(row) else None
    return metric.format_score(metric.after_gain(row.default_score.expected, gain.expected if gain else 0))


def script(row: AlgorithmAdvice, advice: Advice, origin: Origin) -> str:
    """Reads the file, scores the model on it, and fits it."""
    reading = [repr(origin.path), *_keywords(origin.options | {"metric": advice.metric})]
    settings = _keywords(_params(row, advice))
    model = [repr(row.algorithm), "settings"] if settings else [repr(row.algorithm)]
    if advice.task == "regression" and not standardises_target(row, advice, origin):
        model.append("standardise_target=False")
    seed = f", random_state={advice.seed}" if advice.seed else ""
    return "\n".join(
        [
            "from sklearn.pipeline import Pipeline",
            "from advisor import PreparedTable",
            "",
            _assignment("table", "PreparedTable", reading),
            *([_assignment("settings", "dict", settings)] if settings else []),
            _assignment("model: Pipeline", "table.pipeline", model),
            "# model.fit(X, y) takes rows as they are, such as those of pd.read_csv.",
            "",
            f"print(table.cross_val_score(model{seed}).mean())  # expect about {_expected_score(row, advice)}",
            "table.fit(model)  # on the whole table; then model.predict(new_rows)",
        ]
    )


def _flags(row: AlgorithmAdvice, advice: Advice, origin: Origin) -> Iterator[tuple[str, object]]:
    yield from (("algorithm", row.algorithm), ("metric", advice.metric), ("trials", row.trials))
    if advice.budget_seconds:
        yield "budget", f"{math.ceil(advice.budget_seconds)}s"
    elif row.search_seconds and row.search_seconds.high > DEFAULT_TUNING_SECONDS:
        yield "budget", f"{math.ceil(row.search_seconds.high / 60)}m"
    if advice.settings:
        yield "settings", origin.settings_file or SETTINGS_FILE
    if advice.seed:
        yield "seed", advice.seed
    for name, values in origin.options.items():
        yield from ((name, value) for value in ((values,) if isinstance(values, str) else values))


def tune_command(row: AlgorithmAdvice, advice: Advice, origin: Origin) -> str:
    file = f"./{origin.path}" if origin.path.startswith("-") else origin.path
    flags = [
        word for name, value in _flags(row, advice, origin) for word in (f"--{name.replace('_', '-')}", str(value))
    ]
    return shlex.join(["advisor", "tune", file, *flags])


def _suggestion(name: str, dimension: Dimension) -> str:
    if isinstance(dimension, Choice):
        return f"trial.suggest_categorical({name!r}, {list(dimension.options)!r})"
    if isinstance(dimension, Integer):
        return f"trial.suggest_int({name!r}, {dimension.low}, {dimension.high}, log=True)"
    return f"trial.suggest_float({name!r}, {dimension.low:.3g}, {dimension.high:.3g}{', log=True' * dimension.log})"


def optuna_code(row: AlgorithmAdvice, advice: Advice, origin: Origin) -> str:
    """The parameters that matter are searched, and the others stay as the advice has them."""
    candidate = Candidate.of(_record(row, advice), origin.shape, METRICS[advice.metric])
    space = candidate.space
    searched = [each.parameter for each in row.matters if each.parameter in space] or list(space)
    lines = [f"{name}={_suggestion(name, space[name])}," for name in searched]
    kept = {name: value for name, value in _params(row, advice).items() if name not in searched}
    if candidate.boosting:
        kept.pop("n_estimators", None)
        lines.append(f"n_estimators={candidate.max_trees},  # at most: fit with early stopping")
    lines += [f"{each}," for each in _keywords(kept)]
    return "\n".join(["def suggest(trial):", "    return dict(", *(f"        {line}" for line in lines), "    )"])
