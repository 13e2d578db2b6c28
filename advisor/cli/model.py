"""advisor status, train and export"""

import json as json_format
from pathlib import Path
from typing import Annotated

from typer import Argument

from advisor.cli import options as shared
from advisor.cli.output import progress, show, writing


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


def train() -> None:
    """Train a model on the shipped knowledge base and yours, and answer with it from now on."""
    import joblib

    from advisor.advice.registry import promote
    from advisor.knowledge.base import KnowledgeBase
    from advisor.knowledge.locations import read_portfolio
    from advisor.metalearning.examples import build_examples
    from advisor.metalearning.train import train as train_model

    with progress() as report:
        examples = build_examples(KnowledgeBase.default())
        model = train_model(examples, read_portfolio(), threads=joblib.cpu_count(), on_progress=report)
    promote(model)
    show(f"Model {model.card.version}, trained on {model.card.datasets} datasets, now answers.")


def export(out: Annotated[Path, Argument(help="A .csv or .parquet file.")]) -> None:
    """Write the labelled meta-dataset: a row for each dataset, algorithm and metric, with its source."""
    from advisor.knowledge.base import KnowledgeBase
    from advisor.metalearning.export import export_examples

    with writing(out):
        rows = export_examples(KnowledgeBase.default(), out)
    show(f"Wrote {rows:,} rows.")
