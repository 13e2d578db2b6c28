"""Which parameters a measurement's scores depend on."""

import numpy as np
import pandas as pd

from advisor.algorithms import Params

PENALTY = 1.0  # a few dozen trials can't pin down two terms for each parameter


def parameter_terms(settings: list[Params]) -> dict[str, np.ndarray]:
    """For each parameter that varies, trials x terms: its rank and the square of that, or a flag for each option."""
    terms = {}
    for name in settings[0]:
        values = [setting[name] for setting in settings]
        if all(type(value) in (int, float) for value in values) and len(set(values)) > 2:
            rank = pd.Series(values).rank(pct=True).to_numpy() - 0.5
            columns = np.column_stack([rank, rank**2])
        else:
            codes = np.unique([repr(value) for value in values], return_inverse=True)[1]
            columns = (codes[:, None] == np.arange(1, codes.max() + 1)).astype(float)
        if (columns := columns[:, columns.std(axis=0) > 0]).size:
            terms[name] = (columns - columns.mean(axis=0)) / columns.std(axis=0)
    return terms


def importances(terms: dict[str, np.ndarray], gains: np.ndarray) -> dict[str, float]:
    """Each parameter's share of the variance that an additive model explains. The worst trials count as merely bad."""
    gains = np.nan_to_num(gains, nan=-np.inf)
    gains = (
        np.maximum(gains, np.quantile(gains[np.isfinite(gains)], 0.25))
        if np.isfinite(gains).any()
        else np.zeros(len(gains))
    )
    if not terms or not np.ptp(gains):
        return {}
    matrix = np.hstack(list(terms.values()))
    weights = np.linalg.solve(matrix.T @ matrix + PENALTY * np.eye(matrix.shape[1]), matrix.T @ (gains - gains.mean()))
    parts = np.split(weights, np.cumsum([columns.shape[1] for columns in terms.values()])[:-1])
    variances = {
        name: float((columns @ part).var()) for (name, columns), part in zip(terms.items(), parts, strict=True)
    }
    return {name: variance / (sum(variances.values()) or 1) for name, variance in variances.items()}
