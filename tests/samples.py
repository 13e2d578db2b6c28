"""Generated tables for tests."""

import numpy as np
import pandas as pd

from advisor.tables import TableOptions, load_dataset
from advisor.trials.evaluator import Evaluator
from advisor.trials.measure import measure


def make_frame(rows=120, classes=2, seed=0):
    """Numbers with gaps, a category and a learnable label `y`."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)).round(3), columns=["a", "b", "c"])
    frame["kind"] = rng.choice(["red", "green", "blue"], rows)
    signal = frame.a + frame.b * frame.c + (frame.kind == "red") + rng.normal(size=rows)
    edges = np.quantile(signal, np.linspace(0, 1, classes + 1)[1:-1] ** 0.7)
    frame.loc[rng.random(rows) < 0.05, "b"] = np.nan
    return frame.assign(y=[f"class{index}" for index in np.digitize(signal, edges)])


def make_dataset(rows=120, classes=2, seed=0):
    return load_dataset(make_frame(rows, classes, seed), TableOptions(target="y"))


def make_prices(rows=120, seed=0):
    """The same features, and an amount `y`."""
    frame = make_frame(rows, seed=seed)
    noise = np.random.default_rng(seed + 1).normal(size=rows)
    return frame.assign(y=(500 + 80 * frame.a + 60 * (frame.kind == "red") + 30 * noise).round(2))


def measured(dataset, algorithm, **options):
    with Evaluator(dataset) as evaluator:
        return measure(evaluator, algorithm, **options)[0]
