"""The labelled meta-dataset as one flat table, for researchers."""

from pathlib import Path

import numpy as np
import pandas as pd

from advisor.advice.options import DEFAULT_MIN_GAIN
from advisor.algorithms import ALGORITHMS
from advisor.errors import InputError
from advisor.knowledge.base import KnowledgeBase
from advisor.metalearning.examples import build_examples, pays
from advisor.metalearning.families import is_portfolio_family


def _as_spreadsheet_text(column: pd.Series) -> pd.Series:
    """A spreadsheet would run a name that begins like a formula."""
    return column.str.replace(r"^(\s*[=+\-@]|[\t\r])", r"'\1", regex=True)


def export_examples(knowledge: KnowledgeBase, path: Path) -> int:
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".parquet"):
        raise InputError("bad_option", f"Can't tell the format of {path.name}. End its name in .csv or .parquet.")
    examples = build_examples(knowledge)
    examples = examples.where(~examples.labels["own_baseline"])
    labels = examples.labels.filter(regex="(?<!_curve)$").astype({"openml_id": "Int64"})
    labels = labels.drop(columns=["importances", "own_baseline"])
    labels["algorithm"] = labels["algorithm"].map({key: algorithm.name for key, algorithm in ALGORITHMS.items()})
    labels["tuning_pays"] = pays(labels, DEFAULT_MIN_GAIN)
    labels["portfolio_family"] = labels["family"].map(is_portfolio_family)
    inputs = examples.inputs.filter(regex="^(?!is_)")
    table = pd.concat([labels.replace(np.inf, np.nan), inputs], axis=1)
    if suffix == ".parquet":
        table.to_parquet(path, index=False)
    else:
        texts = table.select_dtypes("str")
        table.assign(**{name: _as_spreadsheet_text(texts[name]) for name in texts}).to_csv(path, index=False)
    return len(table)
