"""Evaluate the shipped model, and write the result beside it and into the manual's tables and plots."""

import json
import re
from pathlib import Path
from typing import Any

import joblib

from advisor.advice.options import DEFAULT_MIN_GAIN
from advisor.advice.registry import shipped_model
from advisor.cli.output import progress
from advisor.knowledge.base import KnowledgeBase
from advisor.knowledge.coverage import coverage
from advisor.knowledge.locations import shipped_folder
from advisor.metalearning.evaluate import GOOD_RANK, Evaluation, evaluate
from advisor.metalearning.figures import MIN_DATASETS
from advisor.reports.evaluation import FIGURE_NAMES, METHOD_NAMES, RIVALS, evaluation_sheets, figure_row
from advisor.reports.evaluation_plots import draw_plots
from advisor.reports.knowledge import coverage_sheet
from advisor.reports.sheet import Sheet
from advisor.trials.metrics import METRICS

ROOT = Path(__file__).parents[1]
README_FIGURES = ("verdict_auc", "verdict_accuracy", "gain_spearman", "search_within_2x")
WEAKEST_SHOWN = 6


def fill(page: str, name: str, text: str) -> None:
    """Replace what stands between `<!-- name -->` and `<!-- /name -->`."""
    path, marked = ROOT / page, f"<!-- {name} -->\n{text}\n<!-- /{name} -->"
    filled, count = re.subn(f"<!-- {name} -->.*<!-- /{name} -->", lambda _: marked, path.read_text("utf-8"), flags=re.S)
    assert count == 1, f"{page} has no place for {name}"
    path.write_text(filled, "utf-8")


def readme_headline(report: dict[str, Any]) -> str:
    rows = [
        [f"{task}, {FIGURE_NAMES[name][0]}", *figure_row(methods, name, RIVALS, interval=False)]
        for task, methods in report["tasks"].items()
        for name in README_FIGURES
    ]
    table = Sheet("", ["mean over algorithms", "tables", *(METHOD_NAMES[m] for m in ("advisor", *RIVALS))], rows)
    return (
        f"On {report['datasets']} tables, each advised by a model that never saw its family:\n\n{table.as_markdown()}"
    )


def gains(report: dict[str, Any]) -> str:
    rows = [
        [
            name,
            str(own["datasets"]),
            METRICS[own["metric"]].title,
            f"{own['pay_rate']:.0%}",
            f"{own['worse_rate']:.0%}",
            *(METRICS[own["metric"]].format_gain(own["gain_quantiles"][place]) for place in (2, 4)),
        ]
        for name, own in report["labels"].items()
    ]
    headers = ["algorithm", "tables", "metric", "tuning pays", "tuning ends worse", "median gain", "90th percentile"]
    return Sheet("", headers, rows).as_markdown()


def scope(report: dict[str, Any]) -> str:
    return (
        f"Model `{report['model_version']}`, scored on {report['datasets']} tables in {report['families']} families, "
        f"with `min_gain` {DEFAULT_MIN_GAIN}. Brackets hold 95% bootstrap intervals over families. With fewer than "
        f"{MIN_DATASETS} tables there is no interval or ranking figure, and an algorithm is left out of a mean."
    )


def weak_spots(report: dict[str, Any]) -> str:
    slices = {
        title: methods
        for section in ("algorithms", "sizes", "metrics", "own_settings")
        for title, methods in report[section].items()
    }
    slices |= {f"LightGBM and XGBoost: {title}": methods for title, methods in report["large_boosters"].items()}

    def value(title: str, name: str, method: str = "advisor") -> float:
        return slices[title][method][name]["value"]

    scored = [title for title in slices if "verdict_auc" in slices[title]["advisor"]]
    weakest = sorted(scored, key=lambda title: value(title, "verdict_accuracy"))[:WEAKEST_SHOWN]
    findings = {
        "The verdict is least often right for": [f"{t} ({value(t, 'verdict_accuracy'):.0%})" for t in weakest],
        "The raw probe ranks the tables at least as well for": [
            title for title in scored if value(title, "verdict_auc", "raw_probe") >= value(title, "verdict_auc")
        ],
        "The base rate is right at least as often for": [
            t for t in scored if value(t, "verdict_accuracy", "base_rate") >= value(t, "verdict_accuracy")
        ],
        "Too few tables, or too few of one outcome, to judge": [title for title in slices if title not in scored],
    }
    return "\n".join(f"- **{finding}:** {'; '.join(titles)}." for finding, titles in findings.items() if titles)


def as_section(sheets: list[Sheet]) -> str:
    tables = [sheet.as_markdown() if sheet.rows else "No such table is scored." for sheet in sheets]
    if len(sheets) == 1:
        return tables[0]
    return "\n\n".join(f"### {sheet.title}\n\n{table}" for sheet, table in zip(sheets, tables, strict=True))


def publish(evaluation: Evaluation, knowledge: KnowledgeBase) -> None:
    report = evaluation.report
    (shipped_folder() / "evaluation.json").write_text(json.dumps(report, allow_nan=False) + "\n")
    draw_plots(evaluation, ROOT / "docs" / "images")
    blocks = {section: as_section(sheets) for section, sheets in evaluation_sheets(report).items()}
    blocks["own_settings"] += f"\n\nGood settings beat at least {GOOD_RANK:.0%} of those that the search draws from."
    for name, text in (blocks | {"scope": scope(report), "weak_spots": weak_spots(report)}).items():
        fill("docs/accuracy.md", name, text)
    fill("docs/method.md", "coverage", coverage_sheet(coverage(knowledge)).as_markdown())
    fill("docs/method.md", "gains", gains(report))
    fill("README.md", "headline", readme_headline(report))


def main() -> None:
    knowledge = KnowledgeBase(shipped_folder(), None)
    with progress() as on_progress:
        evaluation = evaluate(knowledge, shipped_model().card, workers=joblib.cpu_count(), on_progress=on_progress)
    publish(evaluation, knowledge)


if __name__ == "__main__":
    main()
