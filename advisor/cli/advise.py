"""advisor advise"""

from pathlib import Path
from typing import Annotated, Any, cast

from typer import Option

from advisor.cli import options as shared
from advisor.cli.output import progress, show
from advisor.errors import InputError, writing
from advisor.table_options import TableOptions


@shared.takes_table_options
def advise(
    file: shared.File,
    algorithm: shared.Algorithms = None,
    metric: shared.MetricName = "auc",
    min_gain: Annotated[float, Option(help="The smallest gain worth a search, from 0 to 0.1.")] = 0.01,
    budget: Annotated[
        str | None, Option(metavar="TIME", help="The search time you would spend on each algorithm, such as 10m.")
    ] = None,
    effort: Annotated[
        str, Option(metavar="quick|standard", help="Quick skips the probes, and is less exact.")
    ] = "standard",
    json: shared.Json = False,
    html: Annotated[Path | None, Option(metavar="OUT", help="Also write the report as one HTML file.")] = None,
    *,
    table_options: TableOptions,
) -> None:
    """Say for each algorithm whether tuning will pay on a table."""
    if html and html.resolve() == Path(file).resolve():
        raise InputError("bad_option", "--html would overwrite the table. Give it another name.")
    with progress() as report:
        from advisor.advice.advise import advise_dataset
        from advisor.advice.options import AdviceOptions
        from advisor.advice.registry import is_outdated
        from advisor.durations import parse_seconds
        from advisor.reports.terminal import render_advice

        options = AdviceOptions(
            algorithms=tuple(algorithm or ()),
            metric=cast(Any, metric),
            min_gain=min_gain,
            budget_seconds=parse_seconds(budget),
            effort=cast(Any, effort),
        )
        dataset = shared.read_dataset(file, table_options)
        advice = advise_dataset(dataset, options, on_progress=report)
    if json:
        print(advice.model_dump_json(indent=2, ensure_ascii=True))
    else:
        show(render_advice(advice))
    if is_outdated():
        show("Since the upgrade, the shipped model answers. `advisor train` adds your datasets again.", stderr=True)
    if html:
        from advisor.reports.html import render_document

        with writing(html):
            html.write_text(render_document(advice), encoding="utf-8")
