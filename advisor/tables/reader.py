"""The scikit-learn transformer from raw rows to the matrix. It is apart, since importing scikit-learn is slow."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from advisor.tables.dataset import Dataset
from advisor.tables.encoder import Encoder
from advisor.tables.encoding import from_plain, to_plain


class TableReader(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns raw rows (a frame, an array, a path...) into floats like `Dataset.values`, one row for each row given.

    `columns` gives each column's role and format, such as `{"price": {"role": "numeric", "decimal_mark": ","}}`.
    These are decided on the whole table, so that every fold reads it alike; only the levels of categories are learned
    by `fit`. `sheet` and `encoding` serve for rows that come as a file.
    """

    def __init__(
        self, columns: Mapping[str, Mapping[str, Any]], *, sheet: str | None = None, encoding: str | None = None
    ) -> None:
        self.columns = columns
        self.sheet = sheet
        self.encoding = encoding

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        """Unfitted, with the roles and formats of the dataset's columns."""
        encoder = _encoder_of(dataset)
        columns = {name: to_plain(encoder.encodings.get(name)) for name in encoder.names}
        return cls(columns, sheet=encoder.sheet, encoding=encoder.file_encoding)

    @classmethod
    def fitted(cls, dataset: Dataset) -> Self:
        """Holding the dataset's levels, so that its own rows give `dataset.values`."""
        reader = cls.of(dataset)
        reader.encoder_ = _encoder_of(dataset)
        return reader

    @property
    def categorical(self) -> tuple[bool, ...]:
        """One flag per feature that comes out. It is known before fitting."""
        return tuple(self._unfitted().categorical.tolist())

    @property
    def feature_names_in_(self) -> np.ndarray:
        return np.array(self.encoder_.names, dtype=object)

    @property
    def n_features_in_(self) -> int:
        return len(self.encoder_.names)

    def fit(self, X: Any, y: Any = None) -> Self:
        encoder = self._unfitted()
        self.encoder_ = encoder.with_levels_of(encoder.read(X))
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        encoder = self._unfitted()
        table = encoder.read(X)  # once, since a stream can't be read again
        self.encoder_ = encoder.with_levels_of(table)
        return self.encoder_.transform_table(table)

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.encoder_.transform(X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array(self._unfitted().feature_names, dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        inputs = tags.input_tags
        inputs.allow_nan = inputs.categorical = inputs.string = inputs.sparse = True
        return tags

    def _unfitted(self) -> Encoder:
        encodings = {name: how for name, plain in self.columns.items() if (how := from_plain(plain))}
        return Encoder(encodings, tuple(self.columns), self.sheet, self.encoding)


def _encoder_of(dataset: Dataset) -> Encoder:
    if dataset.encoder is None:
        raise ValueError("This dataset was not read from a table, so there is no way to read rows like it.")
    return dataset.encoder
