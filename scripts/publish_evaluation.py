"""Evaluate the shipped model, and write the result beside it and into the manual's tables and plots."""

import json
import re
from pathlib import Path
from typing import Any

import joblib

from advisor.advice.registry import shipped_model
from advisor.cli.output import progress
from advisor.knowledge.base import KnowledgeBase
from advisor.knowledge.coverage import coverage
from advisor.knowledge.locations import shipped_folder
from advisor.metalearning.evaluate import evaluate
from advisor.reports.evaluation import evaluation_sheets
from advisor.reports.evaluation_plots import draw_plots
from advisor.reports.knowledge import coverage_sheet
from advisor.reports.sheet import Sheet

DOCS = Path(__file__).parents[1] / "docs"


def fill(page: str, name: str, text: str) -> None:
    """Replace what stands between `<!-- name -->` and `<!-- /name -->`."""
    path, marked = DOCS / page, f"<!-- {name} -->\n{text}\n<!-- /{name} -->"
    filled, count = re.subn(f"<!-- {name} -->.*<!-- /{name} -->", lambda _: marked, path.read_text("utf-8"), flags=re.S)
    assert count == 1, f"{page} has no place for {name}"
    path.write_text(filled, "utf-8")


def readme_headline(report: dict[str, Any]) -> str:
    shown = {
        "verdict_auc": "tune or not: ROC AUC",
        "verdict_accuracy": "tune or not: accuracy",
        "gain_spearman": "gain: rank correlation",
        "gain_mae": "gain: mean absolute error",
        "search_within_2x": "search time within a factor of 2",
    }
    rows = [
        [
            title,
            *(
                f"{report['overall'][method][name]['value']:.{3 if name == 'gain_mae' else 2}f}"
                for method in ("advisor", "papers")
            ),
        ]
        for name, title in shown.items()
    ]
    table = Sheet("", ["mean over algorithms", "tune-advisor", "the published method, on the same data"], rows)
    return (
        f"On {report['datasets']} datasets, each advised by a model that never saw its family:\n\n{table.as_markdown()}"
    )


def main() -> None:
    knowledge = KnowledgeBase(shipped_folder(), None)
    with progress() as on_progress:
        evaluation = evaluate(knowledge, shipped_model().card, workers=joblib.cpu_count(), on_progress=on_progress)
    report = evaluation.report
    (shipped_folder() / "evaluation.json").write_text(json.dumps(report) + "\n")
    draw_plots(evaluation, DOCS / "images")

    headline, *details = evaluation_sheets(report)
    scope = (
        f"Model `{report['model_version']}`, scored on {report['datasets']} datasets in {report['families']} families."
    )
    roots = [[name, f"`{about['papers_tree_root']}`"] for name, about in report["labels"].items()]
    details.append(Sheet("The root of the papers' tree", ["algorithm", "first question"], roots))
    fill("accuracy.md", "headline", f"{scope}\n\n{headline.as_markdown()}")
    fill("accuracy.md", "details", "\n\n".join(f"### {sheet.title}\n\n{sheet.as_markdown()}" for sheet in details))
    fill("method.md", "coverage", coverage_sheet(coverage(knowledge)).as_markdown())
    fill("../README.md", "headline", readme_headline(report))
    gains = [
        [
            name,
            f"{own['pay_rate']:.0%}",
            f"{own['worse_rate']:.0%}",
            *(f"{own['gain_quantiles'][i]:z.3f}" for i in (2, 4)),
        ]
        for name, own in report["labels"].items()
    ]
    headers = ["algorithm", "tuning pays", "tuning ends worse", "median gain", "90th percentile"]
    fill("method.md", "gains", Sheet("", headers, gains).as_markdown())


if __name__ == "__main__":
    main()
