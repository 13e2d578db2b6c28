"""Races the tuner's own searches against each other, with the same budget. Run it with nothing else on the machine."""

import argparse
from pathlib import Path

import pandas as pd

from advisor.collection.sources import folder_sources
from advisor.tables import Dataset
from advisor.tuning.options import TuningOptions
from advisor.tuning.strategies import STRATEGIES
from advisor.tuning.tune import tune_dataset


def held_out_gain(dataset: Dataset, algorithm: str, search: str, seconds: float) -> float | None:
    options = TuningOptions(algorithms=(algorithm,), search=search, budget_seconds=seconds, min_gain=0)
    scores = tune_dataset(dataset, options)[algorithm].held_out
    return scores.gain.value if scores else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--only", nargs="+", metavar="NAME", required=True, help="the tables")
    parser.add_argument("--algorithm", default="lightgbm")
    parser.add_argument("--searches", nargs="+", choices=STRATEGIES, default=list(STRATEGIES))
    parser.add_argument("--seconds", type=float, default=10)
    given = parser.parse_args()
    sources = {source.name: source for folder in given.folders for source in folder_sources(folder)}
    datasets = {name: sources[name].fetch()[1] for name in given.only}
    held_out_gain(datasets[given.only[0]], given.algorithm, "random", given.seconds)  # loads the libraries
    gains = pd.DataFrame(
        {
            search: {name: held_out_gain(own, given.algorithm, search, given.seconds) for name, own in datasets.items()}
            for search in given.searches
        },
        dtype=float,
    )
    gains.loc["mean"] = gains.dropna().mean()
    print(gains.round(4).to_string())


if __name__ == "__main__":
    main()
