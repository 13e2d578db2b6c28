"""An evaluation as tables, for the terminal and for the manual."""

from typing import Any

from rich.console import Group, RenderableType
from rich.text import Text

from advisor.metalearning.figures import GAIN_TO_KEEP, Figure
from advisor.metalearning.judging import CLEARLY_WORSE
from advisor.reports.sheet import Sheet

ByMethod = dict[str, dict[str, Figure]]

METHOD_NAMES = {
    "advisor": "tune-advisor",
    "quick": "quick effort",
    "raw_probe": "raw probe",
    "papers": "papers' method",
    "base_rate": "base rate",
}
# Each figure's title and number format.
FIGURE_NAMES = {
    "pay_rate": ("tuning pays on", ".0%"),
    "verdict_auc": ("verdict: ROC AUC", ".2f"),
    "verdict_accuracy": ("verdict: accuracy", ".0%"),
    "same_as_study": ("same verdict as a real TPE study", ".0%"),
    "calibration_error": ("chance that tuning pays: calibration error", ".3f"),
    "gain_spearman": ("gain: rank correlation", ".2f"),
    "gain_pearson": ("gain: Pearson r", ".2f"),
    "gain_mae": ("gain: mean error", ".4f"),
    "gain_error_share": ("gain: error as a share of a constant answer's", ".2f"),
    "cover_gain": ("gain: cover of the 80% interval", ".0%"),
    "gain_width": ("gain: median width of that interval", ".3f"),
    "try_first_share": ("try_first: share of the search's gain", ".0%"),
    "try_first_worse": (f"try_first: worse than the baseline by over {CLEARLY_WORSE}", ".0%"),
    "default_score_error": ("default_score: mean error", ".3f"),
    "cover_default_score": ("default_score: cover of the 80% interval", ".0%"),
    "search_within_2x": ("search time: within a factor of 2", ".0%"),
    "cover_search_seconds": ("search time: cover of the 80% interval", ".0%"),
    "beats_in_time_accuracy": ("beats the default within the median time: accuracy", ".0%"),
    "cover_seconds_to_beat_default": ("time to beat the default: cover of the 80% interval", ".0%"),
    "cover_seconds_to_most_gain": ("time to most of the gain: cover of the 80% interval", ".0%"),
    "time_saved": (f"search time saved, keeping {GAIN_TO_KEEP:.0%} of the gain", ".0%"),
    "time_saved_as_advised": ("search time saved by following the verdicts", ".0%"),
    "gain_kept_as_advised": ("gain kept by following the verdicts", ".0%"),
    "score_lost": ("score lost by the recommendation", ".4f"),
}
LARGE_TABLE_FIGURES = (
    "pay_rate",
    "verdict_auc",
    "verdict_accuracy",
    "same_as_study",
    "gain_spearman",
    "gain_error_share",
    "cover_gain",
    "gain_width",
    "try_first_share",
    "try_first_worse",
    "default_score_error",
)
SLICE_FIGURES = ("verdict_auc", "verdict_accuracy", "gain_spearman", "cover_gain")
RIVALS = ("raw_probe", "papers", "base_rate")


def cell(figure: Figure | None, style: str, *, interval: bool = False) -> str:
    if figure is None:
        return "-"
    value = f"{figure['value']:z{style}}"
    if not interval or figure["low"] is None or figure["high"] is None:
        return value
    return f"{value} ({figure['low']:z{style}} to {figure['high']:z{style}})"


def _count(figure: Figure | None) -> str:
    return str(figure["datasets"] if figure else 0)


def figure_row(methods: ByMethod, name: str, others: tuple[str, ...], *, interval: bool = True) -> list[str]:
    """The count of tables, the advisor's figure, and the others'."""
    ours, style = methods["advisor"].get(name), FIGURE_NAMES[name][1]
    return [_count(ours), cell(ours, style, interval=interval), *(cell(methods[m].get(name), style) for m in others)]


def _by_figure(title: str, methods: ByMethod, names: tuple[str, ...], others: tuple[str, ...]) -> Sheet:
    rows = [[FIGURE_NAMES[name][0], *figure_row(methods, name, others)] for name in names if methods["advisor"]]
    return Sheet(title, ["figure", "tables", *(METHOD_NAMES[m] for m in ("advisor", *others))], rows)


def _by_slice(title: str, first: str, slices: dict[str, ByMethod], others: tuple[str, ...] = RIVALS) -> Sheet:
    def tables(methods: ByMethod) -> str:
        return str(max((figure["datasets"] for figure in methods["advisor"].values()), default=0))

    def with_others(methods: ByMethod, name: str) -> str:
        count, ours, *theirs = figure_row(methods, name, others)
        if count not in ("0", tables(methods)):
            ours += f" on {count}"
        return f"{ours}; {' / '.join(theirs)}" if ours != "-" and set(theirs) != {"-"} else ours

    rows = [
        [
            label,
            tables(methods),
            *(with_others(methods, name) for name in SLICE_FIGURES),
        ]
        for label, methods in slices.items()
    ]
    return Sheet(title, [first, "tables", *(FIGURE_NAMES[name][0] for name in SLICE_FIGURES)], rows)


def evaluation_sheets(report: dict[str, Any]) -> dict[str, list[Sheet]]:
    """By section of the report."""
    return {
        "tasks": [
            _by_figure(task.capitalize(), methods, tuple(FIGURE_NAMES), ("quick", *RIVALS))
            for task, methods in report["tasks"].items()
        ],
        "large_boosters": [
            _by_figure(f"LightGBM and XGBoost: {title}", methods, LARGE_TABLE_FIGURES, RIVALS)
            for title, methods in report["large_boosters"].items()
        ],
        "algorithms": [_by_slice("By algorithm", "algorithm", report["algorithms"])],
        "sizes": [_by_slice("By size", "size", report["sizes"])],
        "metrics": [_by_slice("By metric", "metric", report["metrics"])],
        "own_settings": [_by_slice("Your own settings as the baseline", "baseline", report["own_settings"])],
        "label_noise": [
            _by_slice("Against a second search on other folds", "algorithm", report["label_noise"], ("second_run",))
        ],
    }


def headline_sheet(report: dict[str, Any]) -> Sheet:
    rows = [[own["name"], _count(own), cell(own, own["style"], interval=True)] for own in report["headline"]]
    return Sheet("In short", ["figure", "tables", "value (95% interval)"], rows)


def render_evaluation(report: dict[str, Any]) -> RenderableType:
    parts: list[RenderableType] = []
    for algorithm, about in report["labels"].items():
        parts += [Text(f"The papers' tree for {algorithm}", "bold"), Text(about["papers_tree"])]
    details = [sheet for sheets in evaluation_sheets(report).values() for sheet in sheets]
    for sheet in (*details, headline_sheet(report)):  # a terminal shows the end
        parts += [Text(sheet.title, "bold"), sheet if sheet.rows else Text("No such table is scored.", "dim"), ""]
    rivals = " / ".join(METHOD_NAMES[method] for method in RIVALS)
    scope = f"Out of family, on {report['datasets']} tables in {report['families']} families."
    return Group(*parts, Text(f"{scope} After a semicolon: {rivals}, or the second search."))
