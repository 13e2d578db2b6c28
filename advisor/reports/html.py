"""Advice as HTML. The web page, `--html` and notebooks all show the one report template."""

import base64
import hashlib
from functools import cache
from importlib.resources import files

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from advisor.advice.decision import action_for, best_first
from advisor.advice.result import Advice
from advisor.reports.chart import score_axis, tuned_score
from advisor.reports.snippet import code_to_copy
from advisor.text import duration, listing
from advisor.trials.metrics import Metric

METRIC_NAMES: dict[Metric, str] = {
    "auc": "AUC",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "f1": "Macro F1",
    "average_precision": "Average precision",
}


@cache
def templates(package: str = __package__) -> Environment:
    """A package's templates, beside the report's. Every value is escaped."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader(__package__)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"duration": duration, "listing": listing, "as": format}
    return environment


@cache
def _asset(name: str) -> Markup:
    return Markup((files(__package__) / "static" / name).read_text(encoding="utf-8"))


def content_policy(origin: str = "") -> str:
    """Allows the report's own style and script, what comes from `origin`, and nothing else."""
    style, script = (base64.b64encode(hashlib.sha256(_asset(n).encode()).digest()) for n in ("report.css", "report.js"))
    none = "'none'"
    return (
        f"default-src {origin or none}; base-uri {none}; "
        f"style-src 'sha256-{style.decode()}' {origin}; script-src 'sha256-{script.decode()}' {origin}"
    )


def _render_report(advice: Advice) -> Markup:
    rows = best_first(advice.advice)
    lead, stop, rest = advice.summary.partition(". ")
    report = templates().get_template("report.html")
    return Markup(
        report.render(
            advice=advice,
            rows=rows,
            lead=lead + stop.strip(),
            rest=rest,
            metric=METRIC_NAMES[advice.metric],
            axis=score_axis(rows),
            action_for=action_for,
            tuned_score=tuned_score,
            code_to_copy=code_to_copy,
        )
    )


def render_document(advice: Advice) -> str:
    """One file that loads nothing."""
    return (
        templates()
        .get_template("document.html")
        .render(report=_render_report(advice), asset=_asset, policy=content_policy())
    )


def render_for_notebook(advice: Advice) -> str:
    """No script, and a style that reaches nothing outside the report."""
    return str(
        Markup('<style>{}</style><div class="advisor">{}</div>').format(_asset("report.css"), _render_report(advice))
    )
