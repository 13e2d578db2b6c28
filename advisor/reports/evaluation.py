"""An evaluation as tables, for the terminal and for the manual."""

from typing import Any

from rich.console import Group, RenderableType
from rich.text import Text

from advisor.metalearning.figures import INTERVALS, Figure
from advisor.reports.sheet import Sheet

METHOD_NAMES = {
    "advisor": "advisor",
    "quick": "quick",
    "raw_probe": "raw probe",
    "papers": "papers",
    "base_rate": "base rate",
}
BY_ALGORITHM_TITLES = {
    "verdict_auc": "Verdict ROC AUC",
    "verdict_accuracy": "Verdict accuracy",
    "gain_pearson": "Gain, Pearson r",
    "gain_spearman": "Gain, Spearman",
    "gain_mae": "Gain, mean absolute error",
    "search_within_2x": "Search seconds within a factor of 2",
    "beats_in_time_accuracy": "Beats the default within the median time: accuracy",
}
POOLED_TITLES = {
    "calibration_error": "calibration error",
    "time_saved": "time saved at 96% of the gain",
    "gain_kept_as_advised": "gain kept, as advised",
    "time_saved_as_advised": "time saved, as advised",
    "score_lost": "score lost by the recommendation",
}
_SMALL_FIGURES = ("gain_mae", "score_lost", "calibration_error")


def _cell(figure: Figure, name: str = "", *, interval: bool = True) -> str:
    digits = 4 if name in _SMALL_FIGURES[:2] else 3 if name in _SMALL_FIGURES else 2
    value, low, high = ("-" if number is None else f"{number:z.{digits}f}" for number in figure.values())
    return f"{value} ({low} to {high})" if interval and value != "-" else value


def _methods(figures: dict[str, Any], name: str) -> list[str]:
    return [_cell(figures[m][name], name, interval=m == "advisor") if m in figures else "-" for m in METHOD_NAMES]


def _by_algorithm(report: dict[str, Any], name: str, title: str) -> Sheet:
    rows = [
        [algorithm, f"{figures['advisor']['datasets']['value']:.0f}", *_methods(figures, name)]
        for algorithm, figures in (report["algorithms"] | {"mean": report["overall"]}).items()
    ]
    return Sheet(title, ["algorithm", "datasets", *METHOD_NAMES.values()], rows)


def _slices(report: dict[str, Any]) -> list[Sheet]:
    slices = {"auc, min_gain 0.01": report["overall"]} | report["slices"]
    sheets = [
        Sheet(
            f"{title}, mean over algorithms, by slice",
            ["slice", *METHOD_NAMES.values()],
            [[label, *_methods(figures, name)] for label, figures in slices.items()],
        )
        for name, title in BY_ALGORITHM_TITLES.items()
        if name in ("verdict_auc", "verdict_accuracy", "gain_spearman")
    ]
    savings = [
        [
            label,
            _cell(f["advisor"]["time_saved"]),
            f"{f['advisor']['recommendations']['value']:.0f}",
            *(_cell(f[method]["score_lost"], "score_lost", interval=False) for method in ("advisor", "base_rate")),
        ]
        for label, f in slices.items()
        if "base_rate" in f
    ]
    headers = ["slice", "time saved", "datasets with all nine", "score lost", "by always tuning LightGBM"]
    sheets.append(Sheet("Time saved at 96% of the gain, and score lost, by slice", headers, savings))
    names = ["calibration_error", *(f"cover_{name}" for name in INTERVALS)]
    rows = [[label, *(_cell(f["advisor"][n], n, interval=False) for n in names)] for label, f in slices.items()]
    headers = ["slice", "calibration", "gain", "default", "search", "to beat", "to most"]
    return [*sheets, Sheet("Calibration error, and cover of the 80% intervals", headers, rows)]


def _label_noise(report: dict[str, Any]) -> Sheet:
    names = ("verdict_auc", "verdict_accuracy", "gain_pearson", "beats_in_time_accuracy")
    rows = [
        [
            algorithm,
            f"{runs['advisor']['datasets']['value']:.0f}",
            *(" / ".join(_cell(run[name], interval=False) for run in runs.values()) for name in names),
        ]
        for algorithm, runs in report["label_noise"].items()
    ]
    headers = ["algorithm", "datasets", *(BY_ALGORITHM_TITLES[name] for name in names)]
    return Sheet("A second search on other folds / the advisor, on the same datasets", headers, rows)


def evaluation_sheets(report: dict[str, Any]) -> list[Sheet]:
    """The headline first."""
    headline = [
        [
            entry["name"],
            _cell({end: entry[end] for end in ("value", "low", "high")}),
            f"{entry['target']:g}",
            "yes" if entry["met"] else "no",
        ]
        for entry in report["headline"]
    ]
    pooled = [[title, *_methods(report["overall"], name)] for name, title in POOLED_TITLES.items()]
    sheets = [
        Sheet("Against the targets", ["figure", "value (95% interval)", "target", "met"], headline),
        *(_by_algorithm(report, name, title) for name, title in BY_ALGORITHM_TITLES.items()),
        Sheet("Over all algorithms", ["figure", *METHOD_NAMES.values()], pooled),
        *_slices(report),
        _label_noise(report),
    ]
    return [sheet for sheet in sheets if sheet.rows]


def render_evaluation(report: dict[str, Any]) -> RenderableType:
    parts: list[RenderableType] = []
    for algorithm, about in report["labels"].items():
        parts += [Text(f"The papers' tree for {algorithm}", "bold"), Text(about["papers_tree"])]
    headline, *details = evaluation_sheets(report)
    for sheet in (*details, headline):  # a terminal shows the end
        parts += [Text(sheet.title, "bold"), sheet, ""]
    return Group(*parts, Text(f"Out of family, on {report['datasets']} datasets in {report['families']} families."))
