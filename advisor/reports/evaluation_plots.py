"""Plots of an evaluation."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from advisor.advice.options import DEFAULT_MIN_GAIN
from advisor.algorithms import ALGORITHMS
from advisor.metalearning.evaluate import Evaluation
from advisor.metalearning.figures import GAIN_TO_KEEP, calibration_bins, savings_curve
from advisor.reports.evaluation import METHOD_NAMES

GUIDE: dict[str, Any] = {"color": "0.6", "linewidth": 0.8, "linestyle": "--"}
COLOURS = {method: f"C{index}" for index, method in enumerate(METHOD_NAMES)}
GAIN_TICKS = (-0.03, 0, 0.01, 0.03, 0.1, 0.3)


def _gain_axis(axes: Axes, axis: str) -> None:
    getattr(axes, f"set_{axis}scale")("asinh", linear_width=0.015)
    getattr(axes, f"set_{axis}ticks")(GAIN_TICKS, [f"{tick:g}" for tick in GAIN_TICKS])
    axes.minorticks_off()


def _calibration(axes: Axes, evaluation: Evaluation) -> None:
    axes.axline((0, 0), slope=1, **GUIDE)
    for method in ("advisor", "quick", "papers"):
        predicted, observed, _ = calibration_bins(evaluation.judged[method])
        axes.plot(predicted, observed, "o-", markersize=4, color=COLOURS[method], label=METHOD_NAMES[method])
    axes.set(title="Calibration", xlabel="stated chance that tuning pays", ylabel="share where it paid")
    axes.legend(frameon=False)


def _gains(axes: Axes, evaluation: Evaluation) -> None:
    rows = evaluation.judged["advisor"]
    axes.plot([-0.03, 0.4], [-0.03, 0.4], **GUIDE)
    for index, name in enumerate(ALGORITHMS):
        own = rows["algorithm"] == index
        axes.scatter(rows["gain"][own], rows["true_gain"][own], s=6, alpha=0.6, linewidths=0, label=name)
    _gain_axis(axes, "x")
    _gain_axis(axes, "y")
    axes.set(title="Gain in AUC", xlabel="predicted", ylabel="measured")
    axes.legend(frameon=False, fontsize=7, markerscale=2, loc="lower right")


def _savings(axes: Axes, evaluation: Evaluation) -> None:
    axes.axhline(GAIN_TO_KEEP, **GUIDE)
    for method in ("advisor", "quick", "raw_probe", "papers"):
        kept, saved = savings_curve(evaluation.judged[method])
        axes.plot(saved, kept, color=COLOURS[method], label=METHOD_NAMES[method])
    axes.set(title="SVM, MLP, forest and boosting", xlabel="search time saved", ylabel="gain kept", ylim=(0.4, 1.01))
    axes.legend(frameon=False)


def _learning(axes: Axes, evaluation: Evaluation) -> None:
    curve = evaluation.report["learning_curve"]
    for name, label in (("verdict_auc", "verdict ROC AUC"), ("verdict_accuracy", "verdict accuracy")):
        value, low, high = np.array([list(figures[name].values()) for figures in curve.values()], dtype=float).T
        axes.plot(list(map(int, curve)), value, "o-", markersize=4, label=label)
        axes.fill_between(list(map(int, curve)), low, high, alpha=0.15)
    axes.set(title="Life-long learning", xlabel="datasets learned from", ylabel="mean over algorithms")
    axes.legend(frameon=False)


def _gain_by_algorithm(axes: Axes, evaluation: Evaluation) -> None:
    about = sorted(evaluation.report["labels"].items(), key=lambda item: item[1]["gain_quantiles"][2])
    boxes = [
        dict(zip(("whislo", "q1", "med", "q3", "whishi"), own["gain_quantiles"], strict=True))
        | {"label": f"{name}\npays on {own['pay_rate']:.0%} of {own['datasets']}"}
        for name, own in about
    ]
    axes.axvline(DEFAULT_MIN_GAIN, **GUIDE)
    axes.bxp(boxes, orientation="horizontal", showfliers=False)
    _gain_axis(axes, "x")
    axes.set(xlabel="gain in AUC from tuning: median, quartiles, 10th and 90th percentiles", xlim=(-0.03, 0.3))


def draw_plots(evaluation: Evaluation, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    pages = {
        "accuracy.png": ((10, 8), (2, 2), (_calibration, _gains, _savings, _learning)),
        "gains.png": ((8, 4.6), (1, 1), (_gain_by_algorithm,)),
    }
    for name, (size, grid, panels) in pages.items():
        figure = Figure(figsize=size, layout="constrained")
        for axes, draw in zip(figure.subplots(*grid, squeeze=False).flat, panels, strict=True):
            axes.spines[["top", "right"]].set_visible(False)
            draw(axes, evaluation)
        figure.savefig(folder / name, dpi=100)
