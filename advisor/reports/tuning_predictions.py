"""A tuned pipeline's predictions as CSV."""

import csv
import io
import re
from typing import Any

import numpy as np

from advisor.files.numerals import is_plain_number

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def _cell(label: object) -> object:
    """A spreadsheet would run a label that begins like a formula."""
    return f"'{label}" if isinstance(label, str) and _FORMULA.match(label) and not is_plain_number(label) else label


def predictions_csv(pipeline: Any, rows: Any) -> str:
    """A line for each row given, with a probability for each class where the model has them."""
    matrix, model = pipeline["prepare"].transform(rows), pipeline["model"]  # once, since a stream can't be read again
    classes = model.classes_.tolist() if hasattr(model, "predict_proba") else []
    probabilities = model.predict_proba(matrix) if classes else np.empty((len(matrix), 0))
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(["prediction", *(f"probability_{label}" for label in classes)])
    writer.writerows(
        [_cell(own), *rest] for own, rest in zip(model.predict(matrix).tolist(), probabilities.tolist(), strict=True)
    )
    return text.getvalue()
