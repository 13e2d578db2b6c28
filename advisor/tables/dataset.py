"""A table as the rest of the product sees it: numbers, class codes, and what was decided on the way."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from advisor.files.notices import Notice
from advisor.tables.encoding import Encoder, Role

MIN_CLASS_ROWS = 5


Names = str | Iterable[str] | None


def as_names(names: Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else () if names is None else tuple(names)


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """What the user says about a table. Each entry overrules a guess."""

    target: str | None = None
    ignore: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    group: str | None = None
    time: str | None = None

    @classmethod
    def of(
        cls, target: str | None, ignore: Names, categorical: Names, numeric: Names, group: str | None, time: str | None
    ) -> "TableOptions":
        """From the looser forms that callers give: one name, several, or none."""
        return cls(
            target=target,
            ignore=as_names(ignore),
            categorical=as_names(categorical),
            numeric=as_names(numeric),
            group=group,
            time=time,
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class Dataset:
    values: np.ndarray  # float64, rows x features; NaN is a gap; a category holds its level's rank in sorted order
    categorical: np.ndarray  # one bool per feature
    labels: np.ndarray  # one index into class_names per row
    class_names: tuple[str, ...]
    feature_names: tuple[str, ...]
    target: str
    roles: dict[str, Role] = field(default_factory=dict)
    rows_dropped: int = 0
    groups: np.ndarray | None = None  # one integer per row, where rows must stay together
    times: np.ndarray | None = None  # one number per row, where later rows are to be predicted from earlier
    notices: tuple[Notice, ...] = ()
    class_values: tuple[object, ...] = ()  # each class as the user's table has it, for giving predictions back
    ignored: dict[str, str] = field(default_factory=dict)  # why a column is ignored, unless the user said so
    encoder: Encoder | None = None  # turns new raw rows into rows like `values`

    @property
    def n_rows(self) -> int:
        return len(self.labels)

    @property
    def class_counts(self) -> np.ndarray:
        return np.bincount(self.labels, minlength=len(self.class_names))

    def content_hash(self) -> str:
        """The dataset's identity in the knowledge base. Names and the file format play no part."""
        digest = hashlib.sha256(str(self.values.shape).encode())
        digest.update(self.categorical.astype(np.uint8).tobytes())
        digest.update(self.labels.astype("<i8").tobytes())
        for column in self.values.T:
            # NaN and zero each have several bit patterns.
            digest.update(np.where(np.isnan(column), np.inf, column + 0.0).astype("<f8").tobytes())
        return digest.hexdigest()[:20]

    def take(self, rows: np.ndarray) -> "Dataset":
        return replace(
            self,
            values=self.values[rows],
            labels=self.labels[rows],
            groups=None if self.groups is None else self.groups[rows],
            times=None if self.times is None else self.times[rows],
        )
