"""How well one run of the whole search predicts another on other folds: the ceiling for any advisor."""

import pandas as pd

from advisor.knowledge.records import DatasetRecord
from advisor.metalearning.examples import pays
from advisor.metalearning.pace import Pace
from advisor.trials.measurement import Measurement
from advisor.trials.metrics import METRICS
from advisor.trials.replay import replay_default


def second_run_as_advice(
    labels: pd.DataFrame,
    measurements: list[Measurement],
    datasets: dict[str, DatasetRecord],
    pace: Pace,
    min_gain: float,
) -> pd.DataFrame:
    """For those of `labels` that were measured again. Its seconds are put on the labels' clock."""
    again = {
        (m.dataset, m.algorithm): m for m in measurements if m.repeat == 1 and m.status == "ok" and m.sampler == "fixed"
    }
    rows = {}
    for index, dataset, key, metric, clock in labels[["dataset", "algorithm", "metric", "speed_index"]].itertuples():
        second = again.get((dataset, key))
        if second and (run := replay_default(second, datasets[dataset].shape, METRICS[metric])):
            slowdown = pace.slowdown(key, second.speed_index, clock)
            seconds = run.search_seconds[-1] * slowdown, run.seconds_to_beat_default * slowdown
            rows[index] = (run.gain[-1], run.gain_to_separate[-1], *seconds)
    advice = pd.DataFrame(
        list(rows.values()),
        index=list(rows),
        columns=["gain", "gain_to_separate", "search_seconds", "seconds_to_beat_default"],
        dtype=float,
    )
    return advice.assign(
        tune=pays(advice, min_gain),
        rank=advice["gain"] - advice["gain_to_separate"].clip(lower=min_gain),
        probability_to_beat_default=1.0,
        advice_seconds=advice["search_seconds"],
    )
