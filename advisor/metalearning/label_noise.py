"""How well one run of the whole search predicts another on other folds: the ceiling for any advisor."""

import pandas as pd

from advisor.metalearning.examples import pays
from advisor.metalearning.pace import Pace
from advisor.trials.measurement import Measurement
from advisor.trials.metrics import Metric
from advisor.trials.replay import replay


def second_run_as_advice(
    labels: pd.DataFrame, measurements: list[Measurement], pace: Pace, metric: Metric, min_gain: float
) -> pd.DataFrame:
    """For those of `labels` that were measured again. Its seconds are put on the labels' clock."""
    again = {(m.dataset, m.algorithm): m for m in measurements if m.repeat == 1 and m.status == "ok"}
    keys = zip(labels.index, zip(labels["dataset"], labels["algorithm"], strict=True), strict=True)
    rows = {}
    for index, key in keys:
        if second := again.get(key):
            run = replay(second, metric)
            slowdown = pace.slowdown(second.algorithm, second.speed_index, labels["speed_index"][index])
            seconds = run.search_seconds[-1] * slowdown, run.seconds_to_beat_default * slowdown
            rows[index] = (run.gain[-1], run.gain_to_separate[-1], *seconds)
    advice = pd.DataFrame(
        list(rows.values()),
        index=list(rows),
        columns=["gain", "gain_to_separate", "search_seconds", "seconds_to_beat_default"],
        dtype=float,
    )
    margin = advice["gain"] - advice["gain_to_separate"].clip(lower=min_gain)
    return advice.assign(tune=pays(advice, min_gain), rank=margin, probability_to_beat_default=1.0)
