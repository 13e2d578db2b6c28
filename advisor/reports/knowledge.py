"""Terminal views of the knowledge base and of a collection's plan."""

from rich.console import Group, RenderableType
from rich.text import Text

from advisor.algorithms import ALGORITHMS
from advisor.collection.condition import Condition
from advisor.collection.runner import Collection
from advisor.knowledge.coverage import Coverage
from advisor.reports.sheet import Sheet
from advisor.reports.terminal import plain_table
from advisor.text import duration, listed_names, printable


def coverage_sheet(coverage: Coverage) -> Sheet:
    rows = []
    for name, own in coverage.coverage.items():
        sizes = own.datasets, own.rows_2000_plus, own.rows_10000_plus, own.rows_50000_plus
        others = own.incomplete, own.outdated, own.failed + own.skipped, f"{own.cpu_hours:.1f}"
        rows.append([name, *map(str, (*sizes, *others))])
    headers = ["algorithm", "tables", "2k+ \nrows", "10k+ \nrows", "50k+ \nrows", "short", "out-\ndated"]
    return Sheet("Coverage", [*headers, "left \nout", "CPU \nhours"], rows)


def render_coverage(coverage: Coverage, model_version: str) -> RenderableType:
    hours = sum(own.cpu_hours for own in coverage.coverage.values())
    heading = f"{coverage.datasets} datasets in {coverage.families} families, {hours:.1f} CPU-hours of fits."
    return Group(
        Text(f"{heading} Model {model_version}.", "bold"),
        coverage_sheet(coverage),
        Text(
            "Short: some trials are still to run. Outdated: measured in an earlier way, and not used; "
            "`advisor learn NAME` or `collect` measures yours again. Left out: too costly, or the default failed.",
            "dim",
        ),
        *(Text(printable(f"Rejected {name}: {cause}"), "yellow") for name, cause in coverage.rejected.items()),
    )


def render_condition(condition: Condition) -> RenderableType:
    lines = [Text(printable(damage.message), "red") for damage in condition.damage]
    if condition.rolled_back:
        way_back = "`advisor learn NAME` or `advisor train --include-rolled-back` takes them in again."
        lines.append(Text(f"Rolled back, so left out of training: {listed_names(condition.rolled_back)}. {way_back}"))
    lines += [
        Text(printable(f"The model {path} no longer answers. It is kept until you delete it or forget its data."))
        for path in condition.models_set_aside
    ]
    return Group(*lines)


def render_plan(collection: Collection) -> RenderableType:
    table = plain_table("algorithm", "to measure", "too costly", "CPU time")
    for name in ALGORITHMS:
        seconds = [job.estimated_seconds for job in collection.jobs if job.algorithm.key == name]
        too_costly = sum(job.algorithm.key == name for job in collection.too_costly)
        if seconds or too_costly:
            table.add_row(name, f"{len(seconds)}", f"{too_costly}", duration(sum(seconds)) if seconds else "-")
    if not table.rows:
        return Text("Nothing is left to measure.")
    total = sum(job.estimated_seconds for job in collection.jobs)
    return Group(
        table, Text(f"About {duration(total)} of CPU time to measure, and a few seconds a dataset to describe.")
    )
