"""General, statistical and information-theoretic meta-features."""

import math

import numpy as np
import pandas as pd
from pymfe.general import MFEGeneral
from pymfe.info_theory import MFEInfoTheory
from pymfe.statistical import MFEStatistical

from advisor.features.sampling import SEED, sample_keeping_rare_classes
from advisor.tables import Dataset
from advisor.trials.fitting import PreparedSplit

MAX_ROWS = 500
MAX_COLUMNS = 40
MAX_CELLS_SCANNED = 1_000_000


def _in_equal_frequency_bins(column: np.ndarray) -> np.ndarray:
    edges = np.quantile(column, np.linspace(0, 1, int(len(column) ** (1 / 3)) + 1)[1:])
    return np.digitize(column, np.unique(edges), right=True)


def _through_pymfe(values: np.ndarray, labels: np.ndarray) -> dict[str, float]:
    """By its feature functions. Its MFE front end takes 0.3 s to import and reseeds numpy's global generator."""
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


def meta_features(dataset: Dataset, split: PreparedSplit) -> dict[str, float]:
    """`split` is an encoded sample: pymfe needs its input without gaps or constant columns, and scaled."""
    rng = np.random.RandomState(SEED)
    rows = sample_keeping_rare_classes(np.arange(len(split.train_labels)), split.train_labels, MAX_ROWS, 3)
    values = split.train_values[rows]
    varying = rng.permutation(np.flatnonzero(np.ptp(values, axis=0) > 1e-9))[:MAX_COLUMNS]
    found = _through_pymfe(values[:, varying], split.train_labels[rows]) if len(varying) else {}

    scanned = dataset.values[:: math.ceil(dataset.values.size / MAX_CELLS_SCANNED)]
    shares = dataset.class_counts / dataset.n_rows
    return found | {
        "class_entropy": float(-shares @ np.log2(shares)),
        "categorical_share": float(dataset.categorical.mean()),
        "missing_share": float(np.isnan(scanned).mean()),
        "repeated_share": 1 - len(pd.unique(np.array([row.tobytes() for row in scanned], dtype=object))) / len(scanned),
    }
