"""advisor status, train and export"""

import json as json_format
from pathlib import Path
from typing import Annotated

from typer import Argument

from advisor.cli import options as shared
from advisor.cli.learn import run_learning
from advisor.cli.output import show
from advisor.errors import writing


def status(json: shared.Json = False) -> None:
    """Show what the knowledge base covers, and which model answers."""
    from advisor.advice.registry import active_model
    from advisor.knowledge.base import KnowledgeBase
    from advisor.knowledge.coverage import coverage
    from advisor.reports.knowledge import render_coverage

    card, covered = active_model().card, coverage(KnowledgeBase.default())
    if json:
        print(
            json_format.dumps(
                {"model_version": card.version, "model_datasets": card.datasets} | covered.model_dump(), indent=2
            )
        )
    else:
        show(render_coverage(covered, card.version))


def train(json: shared.Json = False) -> None:
    """Train a model on the shipped knowledge base and yours. It answers from now on, if it is no worse."""
    run_learning([], json=json)


def export(out: Annotated[Path, Argument(help="A .csv or .parquet file.")]) -> None:
    """Write the labelled meta-dataset: a row for each dataset, algorithm and metric, with its source."""
    from advisor.knowledge.base import KnowledgeBase
    from advisor.metalearning.export import export_examples

    with writing(out):
        rows = export_examples(KnowledgeBase.default(), out)
    show(f"Wrote {rows:,} rows.")
