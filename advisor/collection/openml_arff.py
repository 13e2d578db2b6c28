"""OpenML's ARFF, dense or sparse, as a frame.

The `openml` package sizes a sparse table by its last filled cell, and knows no dates, nor text in a sparse table. The
reader of users' files holds every cell as an object, so it stops at a size that most sparse tables here exceed.
"""

import re
from itertools import islice
from pathlib import Path

import arff
import numpy as np
import pandas as pd

from advisor.files.limits import check_shape

CELLS_AT_A_TIME = 1_000_000

_ATTRIBUTE = re.compile(r"""(?i)(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)(date|integer)\b""")
# liac-arff has no date type, and cuts the fraction off any number that is declared an integer.
_READ_AS = {"date": "string", "integer": "numeric"}


def _retyped(line: str) -> str:
    return found[1] + _READ_AS[found[2].lower()] if (found := _ATTRIBUTE.match(line)) else line


def read_openml_arff(path: Path) -> pd.DataFrame:
    """Nominal attributes become categories."""
    with path.open(encoding="utf-8") as file:
        content = arff.load(map(_retyped, file), encode_nominal=True, return_type=arff.DENSE_GEN)
        kinds = dict(content["attributes"])
        is_text = np.array([kind == "STRING" for kind in kinds.values()])
        numbers, texts, n_rows = [np.empty((0, sum(~is_text)))], [np.empty((0, sum(is_text)), dtype=object)], 0
        while rows := list(islice(content["data"], 1 + CELLS_AT_A_TIME // len(kinds))):
            n_rows += len(rows)
            check_shape(n_rows, len(kinds))
            cells = np.array(rows, dtype=object)
            numbers.append(cells[:, ~is_text].astype(float))
            texts.append(cells[:, is_text])
    number_columns, text_columns = iter(np.vstack(numbers).T), iter(np.vstack(texts).T)

    def column(kind: str | list[str]) -> np.ndarray | pd.Categorical:
        values = next(text_columns if kind == "STRING" else number_columns)
        if isinstance(kind, str):
            return values
        return pd.Categorical(np.array([*kind, None], dtype=object)[np.nan_to_num(values, nan=-1).astype(int)])

    return pd.DataFrame({name: column(kind) for name, kind in kinds.items()}, copy=False)
