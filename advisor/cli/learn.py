"""advisor learn, forget and rollback"""

import json as json_format
import math
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from advisor.cli import options as shared
from advisor.cli.output import progress, show
from advisor.errors import InputError
from advisor.table_options import TableOptions
from advisor.text import printable

if TYPE_CHECKING:
    from advisor.tables import Dataset


def run_learning(
    content_hashes: list[str],
    algorithms: tuple[str, ...] = (),
    seconds: float = math.inf,
    json: bool = False,
    include_rolled_back: bool = False,
) -> None:
    import joblib

    from advisor.collection.learn import LearnOptions, learn
    from advisor.collection.privacy import make_store_private
    from advisor.knowledge.base import KnowledgeBase
    from advisor.reports.learning import render_learning

    options = LearnOptions(
        algorithms=algorithms,
        time_limit_seconds=seconds,
        workers=joblib.cpu_count(),
        include_rolled_back=include_rolled_back,
    )
    knowledge = KnowledgeBase.default()
    make_store_private(knowledge.store.home)
    with progress() as report:
        learning = learn(knowledge, content_hashes, options, report)
    if json:
        print(learning.model_dump_json(indent=2, ensure_ascii=True))
    else:
        show(render_learning(learning))


@shared.takes_table_options
def learn(
    files: Annotated[list[str], Argument(metavar="FILE...", help="Tables, or the names of tables learned before.")],
    family: Annotated[str, Option(metavar="NAME", help="One name for related tables.", show_default=False)] = "",
    algorithm: shared.Algorithms = None,
    time_limit: Annotated[str | None, Option(metavar="TIME", help="Stop after this long, such as 30m.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Print the estimated cost and stop.")] = False,
    json: shared.Json = False,
    *,
    table_options: TableOptions,
) -> None:
    """Keep your tables, measure what tuning gains on them, and retrain. Stop it at any time; it resumes."""
    from advisor.collection.accept import accept, name_of_file
    from advisor.durations import parse_seconds
    from advisor.knowledge.base import KnowledgeBase
    from advisor.knowledge.kept_tables import kept_datasets, load_table
    from advisor.reports.learning import render_accepted

    knowledge, algorithms = KnowledgeBase.default(), tuple(algorithm or ())
    seconds = parse_seconds(time_limit, "time limit") or math.inf
    kept = {record.provenance.name: record.content_hash for record in kept_datasets(knowledge.store.home)}

    def read(file: str) -> Dataset:
        try:
            return shared.read_dataset(file, table_options)
        except InputError as error:
            if error.code == "file_not_found" and file in kept:
                return load_table(knowledge.store.home, kept[file])
            raise InputError(error.code, f"{file}: {error.message}" if len(files) > 1 else error.message) from error

    datasets = {file: read(file) for file in files}  # all first, so that a refused file leaves the store as it was
    accepted = [
        accept(knowledge, dataset, name_of_file(file), family=family, algorithms=algorithms, dry_run=dry_run)
        for file, dataset in datasets.items()
    ]
    datasets.clear()
    for each in accepted:
        show(render_accepted(each), stderr=json or not dry_run)
    if not dry_run:
        show("Retraining follows the measuring, and takes a few CPU-minutes.", stderr=True)
        run_learning([each.content_hash for each in accepted], algorithms, seconds, json)
    elif json:
        print(json_format.dumps([each.model_dump(mode="json") for each in accepted], indent=2))


@shared.takes_table_options
def forget(
    name: Annotated[str, Argument(metavar="NAME|FILE", help="As `advisor learn` printed it, or the file it read.")],
    *,
    table_options: TableOptions,
) -> None:
    """Remove one of your tables, its measurements, and every model that was trained on it."""
    from advisor.collection.forget import forget as forget_dataset
    from advisor.knowledge.base import KnowledgeBase

    options = table_options
    forgotten = forget_dataset(KnowledgeBase.default(), name, file_options=options)
    models = f"Models removed: {forgotten.models_removed}. Model {forgotten.model_version} answers."
    show(printable(f"Forgot {forgotten.name}. {models}"))
    if forgotten.needs_retraining:
        show("Retraining on your other datasets.", stderr=True)
        run_learning([])


def rollback() -> None:
    """Go back to the model that answered before the last promotion. Retraining then leaves out what that added."""
    from advisor.collection.forget import roll_back_model
    from advisor.knowledge.base import KnowledgeBase

    show(f"Model {roll_back_model(KnowledgeBase.default())} answers again.")
