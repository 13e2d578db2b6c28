"""A target column once it is read, and the rows that it leaves usable."""

from dataclasses import dataclass

import numpy as np

from advisor.errors import InputError
from advisor.files.limits import MIN_ROWS
from advisor.files.notices import Notice
from advisor.table_options import TaskName
from advisor.text import counted, quoted


@dataclass(frozen=True, kw_only=True)
class Labels:
    task: TaskName
    usable: np.ndarray  # one bool per row of the table
    values: np.ndarray  # one per usable row
    class_names: tuple[str, ...] = ()
    class_values: tuple[object, ...] = ()
    notices: tuple[Notice, ...] = ()


def usable_rows(name: str, labelled: np.ndarray, dated: np.ndarray | None) -> tuple[np.ndarray, dict[str, int]]:
    """The rows with a label and, if one is needed, a time; and how many others there are, by cause."""
    usable = labelled if dated is None else labelled & dated
    check_rows(name, int(usable.sum()), len(usable))
    return usable, {"with no label": int((~labelled).sum()), "with no time": int((labelled & ~usable).sum())}


def check_rows(name: str, n_usable: int, n_rows: int) -> None:
    if n_usable < MIN_ROWS:
        cause = f" (of {n_rows:,}; the rest have no usable label in {quoted(name)})" if n_usable < n_rows else ""
        raise InputError(
            "too_few_rows",
            f"The table has {counted(n_usable, 'usable row')}{cause}. At least {MIN_ROWS} are needed: add more rows.",
        )


def dropped_notices(name: str, dropped: dict[str, int]) -> list[Notice]:
    causes = [f"{counted(count, 'row')} {cause}" for cause, count in dropped.items() if count]
    return [Notice("rows_dropped", f"Dropped {' and '.join(causes)}.", name)] if causes else []
