"""Advice as a person reads it in ten seconds: what to do, a row an algorithm, then warnings."""

from collections.abc import Iterable

from rich import box
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from advisor.advice.decision import best_first
from advisor.advice.result import Advice, AlgorithmAdvice, Interval
from advisor.tables import Notice
from advisor.text import arguments, duration, listing, printable


def plain_table(*headers: str) -> Table:
    """The first column is a name, the rest are figures."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True, padding=(0, 0, 0, 1))
    for position, header in enumerate(headers):
        table.add_column(header, justify="right" if position else "left", no_wrap=not position, overflow="fold")
    return table


def warning_lines(warnings: Iterable[Notice]) -> list[Text]:
    return [Text.assemble(("Warning: ", "yellow"), printable(warning.message)) for warning in warnings]


def gain_with_range(gain: float, low: float, high: float) -> Text:
    return Text.assemble(f"{gain:+z.3f}", (f" ({low:+z.3f}..{high:+z.3f})", "dim"))


def _time(interval: Interval | None) -> str:
    return duration(interval.expected) if interval else "-"


def _is_doubtful(row: AlgorithmAdvice) -> bool:
    return bool(row.seconds_to_beat_default) and (row.probability_to_beat_default or 0) < 0.5


def _cells(row: AlgorithmAdvice) -> list[RenderableType]:
    default = f"{row.default_score.expected:.3f}" if row.default_score else "-"
    if row.gain is None:
        return [Text(row.status.replace("_", " "), "yellow"), default, "-", "-", "-"]
    verdict = Text.assemble(("yes", "green") if row.tune else "no", (f" {row.probability:4.0%}", "dim"))
    gain = gain_with_range(row.gain.expected, row.gain.low, row.gain.high)
    to_beat = _time(row.seconds_to_beat_default) + "?" * _is_doubtful(row)
    return [verdict, default, gain, to_beat, _time(row.search_seconds)]


def _details(advice: Advice) -> list[Text]:
    best, close = advice[advice.recommendation.algorithm], advice.recommendation.too_close_to_call
    lines = [Text(f"About {best.algorithm}: {' '.join(best.reasons)}")]
    if advice.recommendation.action != "use_default" and best.try_first:
        lines.append(Text(f"Try first: {', '.join(arguments(best.try_first))}"))
    if close:
        lines.append(Text(f"Too close to call: {listing(close)}."))
    return lines + [
        Text(printable(f"{row.algorithm}: {row.reasons[0]}"), "yellow")
        for row in advice.advice
        if row.status != "ok" and row is not best
    ]


def render_advice(advice: Advice) -> RenderableType:
    table = plain_table("algorithm", "tune?", "default", "gain (80% range)", "to beat", "search")
    for row in best_first(advice.advice):
        style = "bold" if row.algorithm == advice.recommendation.algorithm else None
        table.add_row(row.algorithm, *_cells(row), style=style)
    dataset = advice.dataset
    used = sum(role != "ignored" for role in dataset.columns.values())
    facts = (
        f"{dataset.rows:,} rows, {used:,} columns, {len(dataset.classes)} classes of {dataset.target!r}. "
        f"Metric {advice.metric}. The percentage is the chance that tuning gains at least {advice.min_gain:g}, "
        "clear of the noise."
    )
    if any(map(_is_doubtful, advice.advice)):
        facts += " A time with a ? holds only if the search beats the default, which it probably won't."
    return Group(
        Text(advice.summary, "bold"),
        Padding(table, (1, 0), expand=False),
        *_details(advice),
        Text(printable(facts), "dim"),
        *warning_lines(advice.warnings),
    )
