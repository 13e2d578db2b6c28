"""Plots of an evaluation."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from advisor.advice.options import DEFAULT_MIN_GAIN
from advisor.metalearning.evaluate import Evaluation
from advisor.metalearning.figures import GAIN_TO_KEEP, as_columns, calibration_bins, savings_curves
from advisor.reports.evaluation import METHOD_NAMES
from advisor.trials.tasks import TASKS, Task

GUIDE: dict[str, Any] = {"color": "0.6", "linewidth": 0.8, "linestyle": "--"}
GAIN_TICKS = (-0.03, 0, 0.01, 0.03, 0.1, 0.3)


def _style(method: str) -> dict[str, Any]:
    return {"color": f"C{list(METHOD_NAMES).index(method)}", "label": METHOD_NAMES[method]}


def _gain_axis(axes: Axes, axis: str) -> None:
    getattr(axes, f"set_{axis}scale")("asinh", linear_width=0.015)
    getattr(axes, f"set_{axis}ticks")(GAIN_TICKS, [f"{tick:g}" for tick in GAIN_TICKS])
    axes.minorticks_off()


def _calibration(axes: Axes, evaluation: Evaluation) -> None:
    axes.axline((0, 0), slope=1, **GUIDE)
    for method in ("advisor", "quick", "papers"):
        bins, style = calibration_bins(evaluation.judged[method]), _style(method)
        axes.plot(bins["predicted"], bins["observed"], "o-", markersize=4, **style)
    axes.set(title="Calibration", xlabel="stated chance that tuning pays", ylabel="share where it paid")
    axes.legend(frameon=False)


def _gains(task: Task, axes: Axes, evaluation: Evaluation) -> None:
    rows = evaluation.judged["advisor"]
    axes.plot([-0.03, 0.4], [-0.03, 0.4], label="exact", **GUIDE)
    for name, own in rows[rows["task"] == task.name].groupby("algorithm"):
        axes.scatter(own["gain"], own["true_gain"], s=8, alpha=0.7, linewidths=0, label=name)
    _gain_axis(axes, "x")
    _gain_axis(axes, "y")
    axes.set(title=f"Gain in {task.metrics[0].title}", xlabel="predicted", ylabel="measured")
    axes.legend(frameon=False, fontsize=7, markerscale=2, loc="lower right")


def _savings(axes: Axes, evaluation: Evaluation) -> None:
    axes.axhline(GAIN_TO_KEEP, label=f"{GAIN_TO_KEEP:.0%} of the gain", **GUIDE)
    for method in ("advisor", "quick", "raw_probe", "papers"):
        rows = evaluation.judged[method]
        rows = rows[(rows["task"] == "classification") & rows["costly_gain"].notna()].drop(columns="task")
        if rows["costly_gain"].any():
            kept, saved = savings_curves(as_columns(rows), np.ones((1, len(rows))))
            axes.plot(saved[0], kept[0], **_style(method))
    title = "SVM, MLP, forest and boosting, by AUC"
    axes.set(title=title, xlabel="search time saved", ylabel="gain kept", ylim=(0.4, 1.01))
    axes.legend(frameon=False)


def _gain_by_algorithm(task: Task, axes: Axes, evaluation: Evaluation) -> None:
    metric = task.metrics[0]
    about = sorted(evaluation.report["labels"].items(), key=lambda item: item[1]["gain_quantiles"][2])
    boxes = [
        dict(zip(("whislo", "q1", "med", "q3", "whishi"), own["gain_quantiles"], strict=True))
        | {"label": f"{name.split()[0]}\npays on {own['pay_rate']:.0%} of {own['datasets']}"}
        for name, own in about
        if own["metric"] == metric.name
    ]
    axes.axvline(DEFAULT_MIN_GAIN, **GUIDE)
    if boxes:
        axes.bxp(boxes, orientation="horizontal", showfliers=False)
    _gain_axis(axes, "x")
    unit = f"as a share of the {metric.title}" if metric.is_error else f"in {metric.title}"
    label = f"gain {unit}:\nmedian, quartiles, 10th and 90th percentiles"
    axes.set(title=task.name.capitalize(), xlabel=label, xlim=(-0.03, 0.5))


def draw_plots(evaluation: Evaluation, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    pages: dict[str, tuple[Any, ...]] = {
        "accuracy.png": ((10, 8), (2, 2), [_calibration, _savings, *(partial(_gains, t) for t in TASKS.values())]),
        "gains.png": ((11, 4.8), (1, 2), [partial(_gain_by_algorithm, task) for task in TASKS.values()]),
    }
    for name, (size, grid, panels) in pages.items():
        figure = Figure(figsize=size, layout="constrained")
        for axes, draw in zip(figure.subplots(*grid, squeeze=False).flat, panels, strict=True):
            axes.spines[["top", "right"]].set_visible(False)
            draw(axes, evaluation)
        figure.savefig(folder / name, dpi=100)
