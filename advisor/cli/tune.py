"""advisor tune"""

from pathlib import Path
from time import monotonic
from typing import Annotated, cast

from typer import Option

from advisor.cli import options as shared
from advisor.cli.output import progress, show
from advisor.table_options import TableOptions

EXIT_SECONDS = 0.3  # for the interpreter to start and end, which the budget also covers
SAVING_SECONDS = 0.3


@shared.takes_table_options
def tune(
    file: shared.File,
    algorithm: shared.Algorithms = None,
    metric: shared.MetricName = None,
    search: Annotated[
        str, Option(metavar="NAME", help="local, bayes, random, grid, halving-random, halving-grid, tpe or genetic.")
    ] = "local",
    budget: Annotated[str, Option(metavar="TIME", help="The most that the whole command may take.")] = "10m",
    trials: Annotated[
        int | None,
        Option(metavar="N", help="Try this many settings of each algorithm, however little is left to gain."),
    ] = None,
    min_gain: Annotated[float, Option(help="Stop when less than this is left to gain; 0 never stops early.")] = 0.01,
    settings: shared.Settings = None,
    seed: shared.Seed = 0,
    jobs: Annotated[int | None, Option(metavar="N", help="Fits to run at once. Default: one for each core.")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run the fits on this Dask cluster.")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on where the same command was killed or interrupted.")] = False,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Save the pipeline, its settings, the trials and a plot here.")
    ] = None,
    json: shared.Json = False,
    *,
    table_options: TableOptions,
) -> None:
    """Tune the algorithms that could end up best, or those named, and score the result on held-out rows."""
    started = monotonic()
    from advisor.trials.worker import start_workers

    start_workers()
    with progress() as report:
        from advisor.advice.options import with_task_of
        from advisor.durations import parse_seconds
        from advisor.reports.tuning import render_tuning
        from advisor.tuning.journal import Journal
        from advisor.tuning.options import TuningOptions
        from advisor.tuning.tune import table_source, tune_dataset

        options = TuningOptions(
            algorithms=tuple(algorithm or ()),
            metric=metric,
            search=search,
            budget_seconds=cast(float, parse_seconds(budget)),
            trials=trials,
            min_gain=min_gain,
            settings=shared.read_settings(settings),
            seed=seed,
            n_jobs=jobs,
            scheduler=scheduler,
        )
        if out:
            from advisor.reports.tuning_files import check_folder, save_tuning

            check_folder(out.expanduser())
        table_options = with_task_of(metric, table_options)
        dataset = shared.read_dataset(file, table_options)
        kept_back = EXIT_SECONDS + (SAVING_SECONDS if out else 0)
        journal = Journal.of(dataset, options, resume=resume)
        if resume and not journal.trials:
            show("No unfinished run has this table and these options, so a new one starts.", stderr=True)
        tuning = tune_dataset(
            dataset,
            options,
            journal=journal,
            started=started,
            seconds_kept_back=kept_back,
            refits=bool(out),
            on_progress=report,
        )
    # Printed first, so that a disk that has filled up meanwhile doesn't cost the result.
    if json:
        print(tuning.model_dump_json(indent=2, ensure_ascii=True))
    else:
        show(render_tuning(tuning))
    if out:
        source = table_source(None if file == "-" else file, table_options, dataset)
        save_tuning(tuning.model_copy(update={"source": source}), out)
    if not tuning.interrupted:
        journal.delete()
