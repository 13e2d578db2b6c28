"""Write each Parquet table of a folder as CSV, read it back, and check that nothing was lost on the way.

Usage: python scripts/checks/reader.py FOLDER    (each table's label is in the column `target`: numbers for regression)
"""

import argparse
from pathlib import Path

import pandas as pd

from advisor.errors import InputError
from advisor.tables import Dataset, TableOptions, TaskName, load_dataset
from advisor.tables.dataset import MIN_CLASS_ROWS

TARGET = "target"


def faults(frame: pd.DataFrame, dataset: Dataset) -> list[str]:
    """Judged against the frame itself, so that a mistake made in both formats is still seen."""
    regression = dataset.task == "regression"
    usable = frame if regression else frame[frame[TARGET].map(frame[TARGET].value_counts()) >= MIN_CLASS_ROWS]
    if (dataset.n_rows, dataset.rows_dropped) != (len(usable), len(frame) - len(usable)):
        return [f"{dataset.n_rows} rows in place of {len(usable)}"]
    found = []
    if regression:
        if not _same(usable[TARGET], pd.Series(dataset.labels)):
            found.append("the amounts differ")
    elif pd.factorize(usable[TARGET])[0].tolist() != pd.factorize(dataset.labels)[0].tolist():
        found.append("the classes differ")
    features = usable.drop(columns=TARGET)
    if len(features.columns) != len(dataset.roles):
        return [*found, f"{len(dataset.roles)} columns in place of {len(features.columns)}"]
    places = {name: index for index, name in enumerate(dataset.feature_names)}
    for (_, column), (name, role) in zip(features.items(), dataset.roles.items(), strict=True):
        if role == "ignored":
            if column.nunique(dropna=False) > 1 and dataset.ignored.get(name) in ("constant", "empty"):
                found.append(f"{name!r} varies but is ignored ({dataset.ignored[name]})")
        elif column.dtype.kind in "fi":
            finite = column.mask(column.abs() == float("inf"))
            if role != "numeric" or not _same(finite, pd.Series(dataset.values[:, places[name]])):
                found.append(f"the numbers of {name!r} differ")
    return found


def _same(written: pd.Series, read: pd.Series) -> bool:
    return read.astype(written.dtype).equals(written.reset_index(drop=True))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    paths = sorted(parser.parse_args().folder.glob("*.parquet"))
    n_right = 0
    for path in paths:
        frame = pd.read_parquet(path)
        task: TaskName = "regression" if frame[TARGET].dtype.kind in "fi" else "classification"
        try:
            dataset = load_dataset(frame.to_csv(index=False).encode(), TableOptions(target=TARGET, task=task))
        except InputError as error:
            print(f"FAULT {path.stem}: {error}")
            continue
        for name in (name for name, role in dataset.roles.items() if role == "ignored"):
            print(f"ignored {path.stem}: {name!r} ({dataset.ignored.get(name, 'the group')})")
        found = faults(frame, dataset)
        for fault in found:
            print(f"FAULT {path.stem}: {fault}")
        n_right += not found
    print(f"{n_right} of {len(paths)} tables read back with their rows, labels and numbers")
    return 0 if paths and n_right == len(paths) else 1


if __name__ == "__main__":
    raise SystemExit(main())
