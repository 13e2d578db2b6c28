"""A tuning result on a terminal: what to use, default against tuned for each algorithm, then warnings."""

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from advisor.reports.terminal import plain_table, warning_lines
from advisor.text import arguments, duration, printable
from advisor.trials.metrics import Metric, metric_of_result
from advisor.tuning.result import AlgorithmResult, Stop, Tuning

_STOPS: dict[Stop, str] = {
    "little_left": "under {min_gain} left to gain",
    "trials": "no more were asked for",
    "budget": "out of time",
    "exhausted": "no more settings to try",
    "behind": "too far behind",
    "interrupted": "interrupted",
}


def _cells(row: AlgorithmResult, metric: Metric) -> list[RenderableType]:
    if row.status != "ok":
        return [Text(row.status.replace("_", " "), "yellow"), "-", "-", "-"]
    scores, predicted = row.held_out, row.predicted_gain
    measured: list[RenderableType] = ["-", "-", "-"]
    if scores:
        gain, low, high = (metric.format_gain(figure, "+") for _, figure in scores.gain)
        change = Text.assemble(gain, (f" ({low}..{high})", "dim")) if row.improved else "default kept"
        measured = [metric.format_score(scores.default.value), metric.format_score(scores.tuned.value), change]
    return [*measured, metric.format_gain(predicted.expected, "+") if predicted else "-"]


def _story(row: AlgorithmResult, min_gain: float, metric: Metric) -> Text:
    if row.stopped is None or row.validation_tuned is None:
        return Text(printable(f"{row.algorithm}: {row.cause}"), "yellow")
    why = _STOPS[row.stopped].format(min_gain=metric.format_gain(min_gain))
    return Text(f"{row.algorithm}: validation {metric.format_score(row.validation_tuned)}, trials {row.trials}; {why}.")


def render_tuning(tuning: Tuning) -> RenderableType:
    metric = metric_of_result(tuning.metric, tuning.task)
    table = plain_table(
        "algorithm", "yours" if tuning.settings else "default", "tuned", "gain (95% range)", "predicted"
    )
    for row in tuning.results:
        table.add_row(row.algorithm, *_cells(row, metric), style="bold" if row.algorithm == tuning.algorithm else None)
    settings = ", ".join(arguments(tuning.params))
    facts = (
        f"The table shows {tuning.metric} for {tuning.dataset.target!r} on {tuning.rows_held_out:,} held-out rows. "
        f"Settings and winner were chosen on the other {tuning.rows_searched:,}, "
        f"in {duration(tuning.seconds)} of a budget of {duration(tuning.budget_seconds)}."
    )
    return Group(
        Text(tuning.summary, "bold"),
        Padding(table, (1, 0), expand=False),
        *([Text(printable(f"Settings: {settings}"))] if settings else []),
        *(_story(row, tuning.min_gain, metric) for row in tuning.results),
        Text(printable(facts), "dim"),
        *warning_lines(tuning.warnings),
    )
