"""A tuning result on a terminal: what to use, default against tuned for each algorithm, then warnings."""

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from advisor.reports.terminal import gain_with_range, plain_table, warning_lines
from advisor.text import arguments, duration, printable
from advisor.tuning.result import AlgorithmResult, Stop, Tuning

_STOPS: dict[Stop, str] = {
    "little_left": "under {min_gain:g} left to gain",
    "trials": "no more were asked for",
    "budget": "out of time",
    "exhausted": "no more settings to try",
    "behind": "too far behind",
    "interrupted": "interrupted",
}


def _cells(row: AlgorithmResult) -> list[RenderableType]:
    if row.status != "ok":
        return [Text(row.status.replace("_", " "), "yellow"), "-", "-", "-"]
    scores, predicted = row.held_out, row.predicted_gain
    measured: list[RenderableType] = ["-", "-", "-"]
    if scores:
        gain = gain_with_range(scores.gain.value, scores.gain.low, scores.gain.high) if row.params else "default kept"
        measured = [f"{scores.default.value:.3f}", f"{scores.tuned.value:.3f}", gain]
    return [*measured, f"{predicted.expected:+z.3f}" if predicted else "-"]


def _story(row: AlgorithmResult, min_gain: float) -> Text:
    if row.stopped is None:
        return Text(printable(f"{row.algorithm}: {row.cause}"), "yellow")
    why = _STOPS[row.stopped].format(min_gain=min_gain)
    return Text(f"{row.algorithm}: validation {row.validation_tuned:.3f}, trials {row.trials}; {why}.")


def render_tuning(tuning: Tuning) -> RenderableType:
    table = plain_table("algorithm", "default", "tuned", "gain (95% range)", "predicted")
    for row in tuning.results:
        table.add_row(row.algorithm, *_cells(row), style="bold" if row.algorithm == tuning.algorithm else None)
    settings = ", ".join(arguments(tuning.params))
    facts = (
        f"The table shows {tuning.metric} for {tuning.dataset.target!r} on {tuning.rows_held_out:,} held-out rows. "
        f"Settings and winner were chosen on the other {tuning.rows_searched:,}, "
        f"in {duration(tuning.seconds)} of a budget of {duration(tuning.budget_seconds)}."
    )
    return Group(
        Text(tuning.summary, "bold"),
        Padding(table, (1, 0), expand=False),
        *([Text(f"Settings: {settings}")] if settings else []),
        *(_story(row, tuning.min_gain) for row in tuning.results),
        Text(printable(facts), "dim"),
        *warning_lines(tuning.warnings),
    )
