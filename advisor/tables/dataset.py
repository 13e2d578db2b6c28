"""A table as the rest of the product sees it: numbers, class codes, and what was decided on the way."""

import hashlib
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from advisor.files.notices import Notice
from advisor.table_options import TaskName as TaskName
from advisor.tables.encoder import Encoder
from advisor.tables.encoding import Role

MIN_CLASS_ROWS = 5
_PER_ROW = ("values", "labels", "groups", "times", "weights", "copies", "source_rows", "given")


@dataclass(frozen=True, kw_only=True, eq=False)
class Dataset:
    values: np.ndarray  # float64, rows x features; NaN is a gap; a category holds its level's rank in sorted order
    categorical: np.ndarray  # one bool per feature
    labels: np.ndarray  # per row, an index into class_names, or in regression a float64 in the user's units
    class_names: tuple[str, ...]
    feature_names: tuple[str, ...]
    target: str
    task: TaskName = "classification"
    roles: dict[str, Role] = field(default_factory=dict)
    rows_dropped: int = 0
    groups: np.ndarray | None = None  # one integer per row, where rows must stay together
    times: np.ndarray | None = None  # one number per row, where later rows are to be predicted from earlier
    weights: np.ndarray | None = None  # one per row: finite, not negative, and not all zero
    copies: np.ndarray | None = None  # one integer per row that its copies share, where there are many
    source_rows: np.ndarray | None = None  # each row's position in the user's table
    given: Any = None  # the rows as the user's own estimator takes them: a frame, an array or a sparse matrix
    cv: tuple[tuple[np.ndarray, np.ndarray], ...] = ()  # the user's own splits, as positions in their table
    metric: Any = None  # made from the user's own scorer
    notices: tuple[Notice, ...] = ()
    class_values: tuple[object, ...] = ()  # each class as the user's table has it, for giving predictions back
    ignored: dict[str, str] = field(default_factory=dict)  # why a column is ignored, unless the user said so
    encoder: Encoder | None = None  # turns new raw rows into rows like `values`

    @property
    def n_rows(self) -> int:
        return len(self.labels)

    @property
    def class_counts(self) -> np.ndarray:
        if self.task == "regression":
            return np.zeros(0, dtype=np.intp)
        return np.bincount(self.labels, minlength=len(self.class_names))

    def content_hash(self) -> str:
        """The dataset's identity in the knowledge base. Names and the file format play no part."""
        digest = hashlib.sha256(str(self.values.shape).encode())
        digest.update(self.categorical.astype(np.uint8).tobytes())
        if self.task == "regression":
            digest.update(b"amounts" + _float_bytes(self.labels))
        else:
            digest.update(self.labels.astype("<i8").tobytes())
        for column in self.values.T:
            digest.update(_float_bytes(column))
        groups = None if self.groups is None else pd.factorize(self.groups)[0]
        for tag, per_row in ((b"groups", groups), (b"times", self.times), (b"weights", self.weights)):
            if per_row is not None:
                digest.update(tag + _float_bytes(per_row))
        return digest.hexdigest()[:20]

    def take(self, rows: np.ndarray) -> Dataset:
        per_row = {name: getattr(self, name) for name in _PER_ROW}
        return replace(self, **{name: take_rows(array, rows) for name, array in per_row.items() if array is not None})


def take_rows(matrix: Any, rows: np.ndarray | slice) -> Any:
    return matrix.iloc[rows] if hasattr(matrix, "iloc") else matrix[rows]


def _float_bytes(numbers: np.ndarray) -> bytes:
    # NaN and zero each have several bit patterns.
    return np.where(np.isnan(numbers), np.inf, numbers + 0.0).astype("<f8").tobytes()
