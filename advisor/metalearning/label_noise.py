"""How well one run of the whole search predicts another on other folds: the ceiling for any advisor."""

import pandas as pd

from advisor.metalearning.examples import pays
from advisor.trials.measurement import Measurement
from advisor.trials.metrics import Metric
from advisor.trials.replay import replay


def second_run_as_advice(
    labels: pd.DataFrame, measurements: list[Measurement], metric: Metric, min_gain: float
) -> pd.DataFrame:
    """For those of `labels` that were measured again."""
    again = {(m.dataset, m.algorithm): m for m in measurements if m.repeat == 1 and m.status == "ok"}
    keys = zip(labels.index, zip(labels["dataset"], labels["algorithm"], strict=True), strict=True)
    replays = {index: replay(again[key], metric) for index, key in keys if key in again}
    advice = pd.DataFrame(
        [
            (r.gain[-1], r.gain_to_separate[-1], r.search_seconds[-1], r.seconds_to_beat_default)
            for r in replays.values()
        ],
        index=list(replays),
        columns=["gain", "gain_to_separate", "search_seconds", "seconds_to_beat_default"],
        dtype=float,
    )
    margin = advice["gain"] - advice["gain_to_separate"].clip(lower=min_gain)
    return advice.assign(tune=pays(advice, min_gain), rank=margin, probability_to_beat_default=1.0)
