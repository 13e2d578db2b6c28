"""Advice as HTML. The web page, `--html` and notebooks all show the one report template."""

import base64
import hashlib
from functools import cache
from importlib.resources import files

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from advisor.advice.decision import best_first
from advisor.advice.result import Advice
from advisor.reports import chart, snippet, wording
from advisor.reports.origin import Origin
from advisor.text import counted, duration, listing
from advisor.trials.metrics import metric_of_result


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
    environment.filters |= {"duration": duration, "listing": listing, "counted": counted, "as": format}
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


def _render_report(advice: Advice, origin: Origin) -> Markup:
    metric = metric_of_result(advice.metric, advice.task)
    rows = best_first(advice.advice, metric)
    lead, stop, rest = advice.summary.partition(". ")
    report = templates().get_template("report.html")
    return Markup(
        report.render(
            advice=advice,
            origin=origin,
            rows=rows,
            lead=lead + stop.strip(),
            rest=rest,
            metric=metric,
            axis=chart.score_axis(rows, metric),
            chart=chart,
            snippet=snippet,
            wording=wording,
        )
    )


def render_document(advice: Advice, origin: Origin) -> str:
    """One file that loads nothing."""
    report, document = _render_report(advice, origin), templates().get_template("document.html")
    return document.render(advice=advice, origin=origin, report=report, asset=_asset, policy=content_policy())


def render_for_notebook(advice: Advice, origin: Origin) -> str:
    """No script, and a style that reaches nothing outside the report."""
    frame = Markup('<style>{}</style><div class="advisor">{}</div>')
    return str(frame.format(_asset("report.css"), _render_report(advice, origin)))
