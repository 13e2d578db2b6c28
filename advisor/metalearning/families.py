"""Splits of the knowledge base that keep every family of datasets on one side."""

import hashlib

import numpy as np
import pandas as pd


def family_number(family: str, salt: str) -> int:
    """A fixed random number for a family, so that it keeps its side of a split as the base grows."""
    return int.from_bytes(hashlib.sha256(f"{salt}:{family}".encode()).digest()[:4])


def is_portfolio_family(family: str) -> bool:
    """The quarter of the families that the probes' settings are learned on, and that no reported figure includes."""
    return family_number(family, "portfolio") % 4 == 0


def family_folds(families: pd.Series, count: int, salt: str) -> np.ndarray:
    order = sorted(set(families), key=lambda family: family_number(family, salt))
    return families.map({family: position % count for position, family in enumerate(order)}).to_numpy()
