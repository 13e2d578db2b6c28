"""Validation score against time."""

import io

import numpy as np
from matplotlib.figure import Figure  # not pyplot, which keeps global state and may want a display

from advisor.trials.metrics import metric_of_result
from advisor.tuning.result import Tuning


def score_plot(tuning: Tuning) -> bytes:
    figure = Figure(figsize=(7, 4.2))
    figure.subplots_adjust(left=0.13, right=0.97, bottom=0.12, top=0.91)
    axes = figure.subplots()
    end = tuning.trials[-1].elapsed_seconds
    for row in tuning.results:
        points = [(t.elapsed_seconds, t.score) for t in tuning.trials if t.algorithm == row.algorithm]
        if scored := [point for point in points if point[1] is not None]:
            seconds, scores = np.array(scored).T
            best = (np.minimum if metric_of_result(tuning.metric, tuning.task).is_error else np.maximum).accumulate(
                scores
            )
            (line,) = axes.step([*seconds, end], [*best, best[-1]], where="post", label=row.algorithm)
            axes.plot(seconds[1:], scores[1:], ".", color=line.get_color(), alpha=0.5)
            axes.plot(seconds[0], scores[0], "o", color=line.get_color(), markerfacecolor="white")
    axes.set(xlabel="seconds", ylabel=f"validation {tuning.metric}", xlim=(0, None))
    axes.set_title("Best so far. A ring is the default, a dot a complete trial.", fontsize=10)
    axes.legend(loc="best", fontsize=8)
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=110)
    return image.getvalue()
