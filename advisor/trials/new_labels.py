"""Reads the `y` that a pipeline is given, as the table's target was read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from advisor.errors import InputError
from advisor.files.frames import read_values
from advisor.files.table import Column, as_text
from advisor.table_options import TaskName
from advisor.tables import Dataset
from advisor.tables.classes import _labels_only, _original_values
from advisor.tables.conventions import Conventions
from advisor.tables.dataset import MIN_CLASS_ROWS
from advisor.tables.encoding import to_plain
from advisor.tables.labels import Labels
from advisor.tables.levels import find_levels
from advisor.tables.roles import read_numbers


def labels_of(dataset: Dataset) -> Labels:
    usable = np.ones(dataset.n_rows, dtype=bool)
    return Labels(task=dataset.task, usable=usable, values=dataset.labels, class_values=dataset.class_values)


@dataclass(frozen=True)
class LabelReader:
    """Spellings of a class are merged, and rows without a label are flagged. Any number of rows will do."""

    task: TaskName = "classification"
    classes: tuple[str, ...] = ()  # the table's, in the order of their codes; other labels are welcome too
    decimal_mark: str | None = None

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        encodings = dataset.encoder.encodings.values() if dataset.encoder else ()
        has_commas = any(to_plain(how).get("decimal_mark") == "," for how in encodings)
        return cls(dataset.task, dataset.class_names, "," if has_commas else None)

    def read(self, y: Any, like: Sequence[object] = ()) -> Labels:
        """A class that is another spelling of a text in `like` gets that text as its value."""
        if y is None:
            raise InputError("bad_labels", "This estimator requires y to be passed, but the target y is None.")
        column = read_values(y, "label")[1]
        labels = self._amounts(column) if self.task == "regression" else self._classes(column, like)
        if not labels.usable.any():
            raise InputError("bad_labels", "No row has a label in y.")
        return labels

    def _amounts(self, column: Column) -> Labels:
        numbers = read_numbers("y", column, Conventions(decimal_mark=self.decimal_mark))[0]
        if numbers is None:
            raise InputError("target_not_numeric", "y does not hold numbers, which regression needs.")
        usable = np.isfinite(numbers)
        return Labels(task="regression", usable=usable, values=numbers[usable])

    def _classes(self, column: Column, like: Sequence[object]) -> Labels:
        cells = _labels_only(as_text(column))
        levels = find_levels(cells, merge_letters=True)
        codes, n_levels = levels.codes(cells), len(levels.names)
        known = [code for code in dict.fromkeys(map(levels.code, self.classes)) if code < n_levels]
        counts = np.bincount(codes + 1, minlength=n_levels + 1)[1:]
        # Beside the table's classes, a stray label is dropped as it was there.
        fewest = MIN_CLASS_ROWS if len(known) >= 2 else 1
        new = [code for code in range(n_levels) if code not in known and counts[code] >= fewest]
        kept = np.array(sorted(known + new) if new else known, dtype=int)
        places = np.full(n_levels + 1, -1)  # the last entry serves the code -1
        places[kept] = np.arange(len(kept))
        spelt = {levels.code(text): text for text in like if isinstance(text, str)}
        values = tuple(map(spelt.get, kept.tolist(), _original_values(cells, levels, kept), strict=True))
        usable = places[codes] >= 0
        return Labels(task="classification", usable=usable, values=places[codes][usable], class_values=values)
