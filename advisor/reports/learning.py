"""Terminal views of learning: the cost before, and the predictions beside the measurements after."""

from rich.console import Group, RenderableType
from rich.text import Text

from advisor.collection.accept import Accepted
from advisor.collection.learn import Learning
from advisor.collection.lessons import Figures, Lesson
from advisor.metalearning.promotion import Comparison
from advisor.reports.terminal import plain_table, warning_lines
from advisor.text import duration, listing, printable
from advisor.trials.metrics import METRICS, Metric


def render_accepted(accepted: Accepted) -> RenderableType:
    known = ", kept already" if accepted.already_kept else ""
    cost = accepted.estimated_seconds
    plan = f"About {duration(cost)} of CPU time to measure." if cost else "Nothing is left to measure."
    if accepted.too_costly:
        plan += f" Too costly, so skipped: {listing(accepted.too_costly)}."
    return Group(
        Text(printable(f"{accepted.name} ({accepted.rows:,} rows, family {accepted.family}{known}). {plan}")),
        *warning_lines(accepted.warnings),
    )


def _cells(figures: Figures, metric: Metric) -> list[str]:
    verdict = "yes" if figures.tune else "no"
    return [
        verdict,
        metric.format_score(figures.default_score),
        metric.format_gain(figures.gain, "+"),
        duration(figures.search_seconds),
    ]


def _render_lesson(lesson: Lesson) -> RenderableType:
    metric = METRICS[lesson.metric]
    table, notes = plain_table("algorithm", "tune?", f"default {metric.title}", "gain", "search"), []
    for outcome in lesson.algorithms:
        if outcome.predicted and outcome.measured:
            pairs = zip(_cells(outcome.predicted, metric), _cells(outcome.measured, metric), strict=True)
            table.add_row(outcome.algorithm, *(f"{predicted} / {measured}" for predicted, measured in pairs))
        else:
            notes.append(Text(printable(f"{outcome.algorithm}: {outcome.status}, {outcome.cause}."), "yellow"))
    if lesson.in_shipped_base:
        notes.append(Text("This table is in the shipped base, so the model had seen it.", "dim"))
    heading = Text(printable(f"{lesson.name}: predicted by model {lesson.predicted_by} / measured"), "bold")
    return Group(heading, *([table] if table.rows else []), *notes, "")


def _render_comparison(comparison: Comparison) -> RenderableType:
    before = f"{comparison.before:.4f} {'as shipped' if comparison.against == 'shipped' else 'before'}"
    after = f"{comparison.after:.4f} after, {comparison.allowed:.4f} allowed"
    return Text(f"Held-out {comparison.error}: {before}, {after}.", "dim")


def render_learning(learning: Learning) -> RenderableType:
    return Group(
        *map(_render_lesson, learning.datasets),
        *(Text(printable(f"Left out {name}: {cause}"), "yellow") for name, cause in learning.unreadable.items()),
        *map(_render_comparison, learning.model.comparisons),
        Text(learning.model.message, "bold"),
    )
