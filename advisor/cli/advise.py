"""advisor advise"""

from pathlib import Path
from typing import Annotated, Any, cast

from typer import Exit, Option

from advisor.cli import options as shared
from advisor.cli.output import progress, show
from advisor.errors import InputError, writing
from advisor.table_options import TableOptions


@shared.takes_table_options
def advise(
    file: shared.File,
    algorithm: shared.Algorithms = None,
    metric: shared.MetricName = None,
    min_gain: Annotated[float, Option(help="The smallest gain worth a search, from 0 to 0.1.")] = 0.01,
    trials: Annotated[int | None, Option(metavar="N", help="The length of the search to ask about, up to 200.")] = None,
    budget: Annotated[
        str | None, Option(metavar="TIME", help="The search time you would spend on each algorithm, such as 10m.")
    ] = None,
    effort: Annotated[
        str, Option(metavar="LEVEL", help="quick skips the probes; standard; thorough takes up to five times as long.")
    ] = "standard",
    settings: shared.Settings = None,
    check: Annotated[bool, Option("--check", help="Exit with 1 if retuning pays.")] = False,
    seed: shared.Seed = 0,
    json: shared.Json = False,
    html: Annotated[Path | None, Option(metavar="OUT", help="Also write the report as one HTML file.")] = None,
    *,
    table_options: TableOptions,
) -> None:
    """Say for each algorithm whether tuning will pay on a table."""
    if html and html.resolve() == Path(file).resolve():
        raise InputError("bad_option", "--html would overwrite the table. Give it another name.")
    from advisor.trials.worker import start_workers

    start_workers()
    with progress() as report:
        from advisor.advice.advise import advise_dataset
        from advisor.advice.options import AdviceOptions, with_task_of
        from advisor.advice.registry import is_outdated
        from advisor.durations import parse_seconds
        from advisor.reports.origin import Origin
        from advisor.reports.terminal import next_step, render_advice

        options = AdviceOptions(
            algorithms=tuple(algorithm or ()),
            metric=metric,
            min_gain=min_gain,
            budget_seconds=parse_seconds(budget),
            trials=trials,
            settings=shared.read_settings(settings),
            seed=seed,
            effort=cast(Any, effort),
        )
        dataset = shared.read_dataset(file, with_task_of(metric, table_options))
        advice = advise_dataset(dataset, options, on_progress=report)
        origin = Origin.of(file, dataset, table_options, settings)
    if json:
        print(advice.model_dump_json(indent=2, ensure_ascii=True))
    else:
        show(render_advice(advice))
        print(next_step(advice, origin), end="")  # unwrapped, so that the command can be copied
    if is_outdated():
        show("Since the upgrade, the shipped model answers. `advisor train` adds your datasets again.", stderr=True)
    if html:
        from advisor.reports.html import render_document

        with writing(html):
            html.write_text(render_document(advice, origin), encoding="utf-8")
    if check and advice.retuning_pays:
        raise Exit(1)
