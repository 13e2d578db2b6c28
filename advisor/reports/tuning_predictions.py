"""A tuned pipeline's predictions as CSV."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from sklearn.base import is_classifier

from advisor.files.numerals import is_plain_number

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def _cell(label: object) -> object:
    """A spreadsheet would run a label that begins like a formula."""
    return f"'{label}" if isinstance(label, str) and _FORMULA.match(label) and not is_plain_number(label) else label


def _line(cells: Iterable[object]) -> str:
    csv.writer(text := io.StringIO(), lineterminator="\r\n").writerow(cells)  # so that both breaks get quotes
    return text.getvalue().removesuffix("\r\n")


def predictions_csv(pipeline: Any, rows: Any) -> str:
    """A line for each row given, with a probability for each class where the model has them."""
    matrix, model = pipeline["prepare"].transform(rows), pipeline["model"]  # once, since a stream can't be read again
    header, columns = ["prediction"], []
    if is_classifier(model):
        codes, probabilities = model.predict_codes(matrix)
        columns.append(pa.array([_line([_cell(label)]) for label in model.labels_by_code_.tolist()]).take(codes))
        if probabilities is not None:
            header += [f"probability_{label}" for label in model.classes_.tolist()]
            columns += map(pa.array, probabilities.T)
    else:
        columns.append(pa.array(model.predict(matrix)))
    lines = pc.binary_join_element_wise(*(column.cast(pa.string()) for column in columns), ",")
    return "\n".join([_line(header), *lines.to_pylist(), ""])
