"""General, statistical and information-theoretic meta-features."""

import math
import time

import numpy as np
import pandas as pd

from advisor.features.sampling import SEED
from advisor.tables import Dataset
from advisor.trials.splits import sample_rows
from advisor.trials.tasks import task_of

MAX_ROWS = 500
MAX_COLUMNS = 40
MAX_CELLS_SCANNED = 1_000_000
_OF_SAMPLE = (
    "binary_share",
    "kurtosis",
    "kurtosis_max",
    "skewness",
    "correlation",
    "correlation_max",
    "sparsity",
    "normalised_attribute_entropy",
    "joint_entropy",
    "mutual_information",
    "mutual_information_max",
)


def _in_equal_frequency_bins(column: np.ndarray) -> np.ndarray:
    edges = np.quantile(column, np.linspace(0, 1, int(len(column) ** (1 / 3)) + 1)[1:])
    return np.digitize(column, np.unique(edges), right=True)


def _through_pymfe(values: np.ndarray, labels: np.ndarray) -> dict[str, float]:
    """By its feature functions. Its MFE front end takes 0.3 s to import and reseeds numpy's global generator."""
    from pymfe.general import MFEGeneral
    from pymfe.info_theory import MFEInfoTheory
    from pymfe.statistical import MFEStatistical

    bins = np.apply_along_axis(_in_equal_frequency_bins, 0, values)
    kurtosis = MFEStatistical.ft_kurtosis(values)
    correlations = MFEStatistical.ft_cor(values) if values.shape[1] > 1 else np.zeros(1)
    attribute_entropy = MFEInfoTheory.ft_attr_ent(bins)
    # The entropy of (bin, class) pairs, which ft_joint_ent takes twenty times as long to find.
    joint_entropy = MFEInfoTheory.ft_attr_ent(bins * (labels.max() + 1) + labels[:, None])
    information = attribute_entropy + MFEInfoTheory.ft_class_ent(labels) - joint_entropy
    found = {
        "binary_share": MFEGeneral.ft_nr_bin(values) / values.shape[1],
        "kurtosis": kurtosis.mean(),
        "kurtosis_max": kurtosis.max(),
        "skewness": abs(MFEStatistical.ft_skewness(values)).mean(),
        "correlation": correlations.mean(),
        "correlation_max": correlations.max(),
        "sparsity": MFEStatistical.ft_sparsity(values).mean(),
        "normalised_attribute_entropy": attribute_entropy.mean() / math.log2(len(values)),
        "joint_entropy": joint_entropy.mean(),
        "mutual_information": information.mean(),
        "mutual_information_max": information.max(),
    }
    return {name: round(float(value), 6) for name, value in found.items()}


def of_sample(sample: Dataset) -> tuple[dict[str, float], float]:
    """For a worker, with the seconds taken. pymfe needs its input without gaps or constant columns, and scaled."""
    from advisor.tables.matrix import matrix_encoder

    started, task = time.thread_time(), task_of(sample)
    encoder = matrix_encoder(sample.values, sample.categorical.tolist(), sample.task, native=False)
    strata = task.strata(sample.labels)
    rows = sample_rows(np.arange(sample.n_rows), strata, MAX_ROWS, 3)
    values = encoder.fit_transform(sample.values, task.target(sample.labels, 1, True).fitted)[rows]
    varying = np.random.RandomState(SEED).permutation(np.flatnonzero(np.ptp(values, axis=0) > 1e-9))[:MAX_COLUMNS]
    found = _through_pymfe(values[:, varying], strata[rows]) if len(varying) else dict.fromkeys(_OF_SAMPLE, math.nan)
    return found, time.thread_time() - started


def of_table(dataset: Dataset) -> dict[str, float]:
    scanned = dataset.values[:: math.ceil(dataset.values.size / MAX_CELLS_SCANNED)]
    shares = np.bincount(task_of(dataset).strata(dataset.labels)) / dataset.n_rows
    shares, deviations = shares[shares > 0], dataset.labels - dataset.labels.mean()
    squares = (deviations / abs(deviations).max()) ** 2
    found = {
        "class_entropy": -shares @ np.log2(shares),
        "categorical_share": dataset.categorical.mean(),
        "missing_share": np.isnan(scanned).mean(),
        "repeated_share": 1 - len(pd.unique(np.array([row.tobytes() for row in scanned], dtype=object))) / len(scanned),
        "grouped": dataset.groups is not None or dataset.times is not None,
        # Heavy tails make squared errors noisy. Of two classes, these tell their balance.
        "label_log_kurtosis": np.log((squares**2).mean() / squares.mean() ** 2),
        "label_outlier_share": squares.max() / squares.sum(),
        "label_commonest_share": pd.Series(dataset.labels).value_counts().iloc[0] / dataset.n_rows,
    }
    return {name: round(float(value), 6) for name, value in found.items()}
