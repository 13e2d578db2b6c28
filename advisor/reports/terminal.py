"""Advice as a person reads it in ten seconds: what to do, a row an algorithm, then warnings."""

from collections.abc import Iterable

from rich import box
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from advisor.advice.decision import best_first
from advisor.advice.result import Advice, AlgorithmAdvice
from advisor.reports.origin import Origin
from advisor.reports.snippet import tune_command
from advisor.reports.wording import (
    about_the_search,
    column_count,
    kind_of_target,
    meaning_of_pays,
    the_one_setting,
    verdict,
)
from advisor.tables import Notice
from advisor.text import duration, listing, printable, quoted
from advisor.trials.metrics import Metric, metric_of_result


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


def _gain(row: AlgorithmAdvice, metric: Metric) -> Text:
    if not (gain := row.action_gain):
        return Text("-")
    ends = f" ({metric.format_gain(gain.low)}..{metric.format_gain(gain.high)})"
    return Text.assemble(metric.format_gain(gain.expected, "+"), (ends, "dim"))


def _cells(row: AlgorithmAdvice, advice: Advice) -> list[RenderableType]:
    metric = metric_of_result(advice.metric, advice.task)
    colour = {"tune": "green", "use_try_first": "cyan", "use_default": "", None: "yellow"}[row.action]
    return [
        Text(verdict(row, advice).lower(), colour),
        metric.format_score(row.default_score.expected) if row.default_score else "-",
        _gain(row, metric),
        duration(row.search_seconds.expected) if row.search_seconds else "-",
        "-" if row.probability is None else f"{row.probability:.0%}",
    ]


def _details(advice: Advice) -> list[Text]:
    best, close = advice[advice.recommendation.algorithm], advice.recommendation.too_close_to_call
    lines = [f"About {best.algorithm}: {' '.join(best.reasons)}", *the_one_setting(best)]
    if search := about_the_search(best, advice):
        lines.append(" ".join(search))
    if close:
        lines.append(f"Too close to call: {listing(close)}.")
    return [Text(printable(line)) for line in lines] + [
        Text(printable(f"{row.algorithm}: {row.reasons[0]}"), "yellow")
        for row in advice.advice
        if row.status != "ok" and row is not best
    ]


def _facts(advice: Advice) -> Text:
    dataset, kind = advice.dataset, kind_of_target(advice.dataset)
    return Text(
        f"{dataset.rows:,} rows, {column_count(dataset)}, {kind} {quoted(dataset.target)}. Metric {advice.metric}. "
        f"{meaning_of_pays(advice)} The last column is the chance of that.",
        "dim",
    )


def render_advice(advice: Advice) -> RenderableType:
    start = "yours" if advice.settings else "default"
    table = plain_table("algorithm", "action", start, "gain (80% range)", "search", "pays")
    for row in best_first(advice.advice, metric_of_result(advice.metric, advice.task)):
        style = "bold" if row.algorithm == advice.recommendation.algorithm else None
        table.add_row(row.algorithm, *_cells(row, advice), style=style)
    return Group(
        Text(advice.summary, "bold"),
        Padding(table, (1, 0), expand=False),
        *_details(advice),
        _facts(advice),
        *warning_lines(advice.warnings),
    )


def next_step(advice: Advice, origin: Origin) -> str:
    """Empty unless the advice is to tune."""
    best = advice[advice.recommendation.algorithm]
    if best.action != "tune":
        return ""
    first = "" if origin.file else f", with the table saved as {origin.path}"
    return f"\nNext step{first}:\n  {printable(tune_command(best, advice, origin))}\n"
