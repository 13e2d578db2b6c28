"""How many verdicts change when a table's rows are shuffled."""

import argparse
from pathlib import Path

import numpy as np

from advisor.advice.advise import advise_dataset
from advisor.advice.options import AdviceOptions
from advisor.collection.sources import folder_sources
from advisor.errors import InputError
from advisor.tables import Dataset

MAX_ROWS = 20_000


def verdicts(dataset: Dataset) -> list[bool | None]:
    return [row.tune for row in advise_dataset(dataset, AdviceOptions()).advice]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tables", type=int, default=20, help=f"drawn at random from those of up to {MAX_ROWS} rows")
    given, rng = parser.parse_args(), np.random.default_rng(0)
    sources, changed = folder_sources(given.folder), list[list[bool]]()
    for number in rng.permutation(len(sources)):
        try:
            dataset = sources[number].fetch()[1]
        except InputError:
            continue
        if dataset.n_rows <= MAX_ROWS:
            pairs = zip(verdicts(dataset), verdicts(dataset.take(rng.permutation(dataset.n_rows))), strict=True)
            changed.append([before != after for before, after in pairs if before is not None])
            print(f"{sources[number].name}, {dataset.n_rows:,} rows: {sum(changed[-1])} changed", flush=True)
        if len(changed) == given.tables:
            break
    flags = np.concatenate(changed)
    print(f"{flags.sum()} of {len(flags)} verdicts changed, on {len(changed)} tables: {flags.mean():.1%}.")


if __name__ == "__main__":
    main()
