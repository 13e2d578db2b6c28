"""advisor evaluate"""

import json as json_format
from pathlib import Path
from typing import Annotated

from typer import Option

from advisor.cli import options as shared
from advisor.cli.output import progress, show
from advisor.errors import writing


def evaluate(
    json: shared.Json = False,
    plots: Annotated[Path | None, Option(metavar="DIR", help="Also draw plots into this folder.")] = None,
) -> None:
    """Score the advice on tables that its model has not seen, beside simpler methods. Takes minutes."""
    import joblib

    from advisor.advice.registry import active_model
    from advisor.knowledge.base import KnowledgeBase
    from advisor.metalearning.evaluate import evaluate as run_evaluation
    from advisor.reports.evaluation import render_evaluation

    with progress() as report:
        card = active_model().card
        evaluation = run_evaluation(KnowledgeBase.default(), card, workers=joblib.cpu_count(), on_progress=report)
    if json:
        print(json_format.dumps(evaluation.report))
    else:
        show(render_evaluation(evaluation.report))
    if plots:
        from advisor.reports.evaluation_plots import draw_plots

        with writing(plots):
            draw_plots(evaluation, plots)
