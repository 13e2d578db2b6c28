"""advisor status, train and export"""

import json as json_format
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from advisor.cli import options as shared
from advisor.cli.learn import run_learning
from advisor.cli.output import show
from advisor.errors import writing


def status(json: shared.Json = False) -> None:
    """Show what the knowledge base covers, which model answers, and any damage to your store."""
    from advisor.advice.registry import active_model
    from advisor.collection.condition import store_condition
    from advisor.collection.privacy import make_store_private
    from advisor.knowledge.base import KnowledgeBase
    from advisor.knowledge.coverage import coverage
    from advisor.reports.knowledge import render_condition, render_coverage

    knowledge = KnowledgeBase.default()
    make_store_private(knowledge.store.home)
    card, covered, condition = active_model().card, coverage(knowledge), store_condition(knowledge.store.home)
    if json:
        model = {"model_version": card.version, "model_datasets": card.datasets}
        print(json_format.dumps(model | covered.model_dump() | condition.model_dump(), indent=2))
    else:
        show(render_coverage(covered, card.version))
        show(render_condition(condition))


def train(
    include_rolled_back: Annotated[
        bool, Option("--include-rolled-back", help="Also learn from what `advisor rollback` took out.")
    ] = False,
    json: shared.Json = False,
) -> None:
    """Train a model on the shipped knowledge base and yours. It answers from now on, if it is no worse."""
    run_learning([], json=json, include_rolled_back=include_rolled_back)


def export(out: Annotated[Path, Argument(help="A .csv or .parquet file.")]) -> None:
    """Write the labelled meta-dataset: a row for each dataset, algorithm and metric, with its source."""
    from advisor.knowledge.base import KnowledgeBase
    from advisor.metalearning.export import export_examples

    with writing(out):
        rows = export_examples(KnowledgeBase.default(), out)
    show(f"Wrote {rows:,} rows.")
