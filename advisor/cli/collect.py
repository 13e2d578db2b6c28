"""advisor collect"""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from advisor.cli import options as shared
from advisor.cli.output import progress, show
from advisor.errors import InputError, writing
from advisor.text import printable

if TYPE_CHECKING:
    from advisor.collection.sources import Source

_SOURCE = "Source (give one)"


def _sources(
    folders: list[Path], ids: list[int], suite: int | None, filters: list[str], wall_seconds: float
) -> list[Source]:
    if sum((bool(folders), bool(ids), suite is not None, bool(filters))) != 1:
        raise InputError("bad_option", "Give one source: --folder, --openml, --suite or --search.")
    if folders:
        from advisor.collection.sources import folder_sources

        return [source for folder in folders for source in folder_sources(folder)]
    from advisor.collection.openml_source import openml_sources

    return openml_sources(ids=ids, suite=suite, filters=filters, wall_seconds=wall_seconds)


def collect(
    more_ids: Annotated[list[int] | None, Argument(metavar="[ID]...", help="Further ids after --openml.")] = None,
    folder: Annotated[
        list[Path] | None, Option(metavar="DIR", help="Every table in it. Repeatable.", rich_help_panel=_SOURCE)
    ] = None,
    openml: Annotated[list[int] | None, Option(metavar="ID", help="OpenML datasets.", rich_help_panel=_SOURCE)] = None,
    suite: Annotated[
        int | None, Option(metavar="ID", help="An OpenML suite; CC18 is 99.", rich_help_panel=_SOURCE)
    ] = None,
    search: Annotated[
        list[str] | None,
        Option(metavar="FILTER", help="An OpenML filter, such as rows=500..5000. Repeatable.", rich_help_panel=_SOURCE),
    ] = None,
    skip: Annotated[list[str] | None, Option(metavar="NAME", help="Leave a table out. Repeatable.")] = None,
    algorithm: shared.Algorithms = None,
    studies: Annotated[
        bool, Option("--studies", help="Run the boosters' 100-trial TPE studies. Needs Optuna.")
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Print the estimated cost and stop.")] = False,
    time_limit: Annotated[str | None, Option(metavar="TIME", help="Stop after this long, such as 2h.")] = None,
    max_cost: Annotated[str, Option(metavar="TIME", help="Skip a measurement estimated to cost more.")] = "15m",
    fetch_limit: Annotated[str, Option(metavar="TIME", help="Give up on a download after this long.")] = "10m",
    up_to_goals: Annotated[bool, Option("--up-to-goals", help="Stop at the goals that `status` shows.")] = False,
    workers: Annotated[int | None, Option(min=1, help="Local processes. Default: one a core.")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run the tasks on this Dask cluster.")] = None,
    only: Annotated[Literal["measure", "describe"] | None, Option(help="Run one stage alone.")] = None,
    repeat: Annotated[int, Option(min=0, max=1000, help="Above 0: use other folds, to measure the labels' noise.")] = 0,
    predictions: Annotated[Path | None, Option(metavar="DIR", help="Keep the held-out predictions here.")] = None,
) -> None:
    """Measure datasets into your knowledge base. Stop it at any time; it resumes."""
    import joblib

    from advisor.collection.runner import Collection, CollectOptions
    from advisor.durations import parse_seconds
    from advisor.knowledge.base import KnowledgeBase
    from advisor.reports.knowledge import render_plan

    options = CollectOptions(
        algorithms=tuple(algorithm or ()),
        workers=workers or joblib.cpu_count(),
        scheduler=scheduler,
        time_limit_seconds=parse_seconds(time_limit, "time limit") or math.inf,
        max_seconds=parse_seconds(max_cost, "cost cap") or math.inf,
        fetch_seconds=parse_seconds(fetch_limit, "fetch limit") or math.inf,
        up_to_goals=up_to_goals,
        repeat=repeat,
        sampler="tpe" if studies else "fixed",
        only=only,
        predictions=predictions,
    )
    if predictions and not dry_run:
        with writing(predictions):
            predictions.mkdir(parents=True, exist_ok=True)
    with progress() as report:
        collection = Collection(KnowledgeBase.default(), options, report)
        ids = [*(openml or ()), *(more_ids or ())]
        sources = _sources(folder or [], ids, suite, search or [], options.fetch_seconds)
        collection.survey([source for source in sources if source.name not in (skip or ())])
    if only != "describe":
        show(render_plan(collection), stderr=not dry_run)
    if not dry_run:
        with progress() as report:
            collection.run()
        counts, left = collection.measured, len(collection.jobs) - collection.measured.total()
        use = "`advisor evaluate` compares repeat 1 with repeat 0." if repeat else "`advisor train` learns from them."
        show(f"Measured {counts['ok']}, failed {counts['failed']}, left {left}. {use}")
    for reject in collection.rejects:
        show(printable(f"Rejected {reject.name}: {reject.cause}"), stderr=True)
    collection.require_a_usable_dataset()
