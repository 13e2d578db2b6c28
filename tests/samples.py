"""Generated tables for tests."""

import numpy as np
import pandas as pd

from advisor.tables import TableOptions, load_dataset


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
