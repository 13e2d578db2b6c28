"""General, statistical and information-theoretic meta-features."""

import math

import numpy as np
import pandas as pd

from advisor.features.sampling import SEED, sample_keeping_rare_classes
from advisor.tables import Dataset
from advisor.trials.fitting import PreparedSplit

MAX_ROWS = 500
MAX_COLUMNS = 16
MAX_CELLS_SCANNED = 1_000_000

_EXTRACTED = {
    "kurtosis.mean": "kurtosis",
    "kurtosis.max": "kurtosis_max",
    "skewness.mean": "skewness",
    "cor.mean": "correlation",
    "cor.max": "correlation_max",
    "sparsity.mean": "sparsity",
    "attr_ent.mean": "attribute_entropy",
    "joint_ent.mean": "joint_entropy",
    "class_ent": "sample_class_entropy",
    "nr_bin": "binary_share",
}


def _through_pymfe(values: np.ndarray, labels: np.ndarray) -> dict[str, float]:
    from pymfe.mfe import MFE

    caller_state = np.random.get_state()  # noqa: NPY002 - pymfe reseeds the global generator
    try:
        features = sorted({key.partition(".")[0] for key in _EXTRACTED})
        extractor = MFE(groups=["general", "statistical", "info-theory"], features=features, summary=["mean", "max"])
        extractor.fit(values, labels, cat_cols=None, transform_cat=None, precomp_groups=None, suppress_warnings=True)
        extracted = dict(zip(*extractor.extract(suppress_warnings=True), strict=True))
    finally:
        np.random.set_state(caller_state)  # noqa: NPY002
    found = {name: float(extracted[key]) for key, name in _EXTRACTED.items()}
    found["binary_share"] /= values.shape[1]
    found["mutual_information"] = (
        found["attribute_entropy"] + found.pop("sample_class_entropy") - found["joint_entropy"]
    )
    found["normalised_attribute_entropy"] = found["attribute_entropy"] / math.log2(len(values))
    return found


def meta_features(dataset: Dataset, split: PreparedSplit) -> dict[str, float]:
    """`split` is an encoded sample: pymfe needs its input without gaps or constant columns, and scaled."""
    rng = np.random.RandomState(SEED)
    rows = sample_keeping_rare_classes(np.arange(len(split.train_labels)), split.train_labels, MAX_ROWS, 3)
    values = split.train_values[rows]
    varying = rng.permutation(np.flatnonzero(np.ptp(values, axis=0) > 0))[:MAX_COLUMNS]
    found = _through_pymfe(values[:, varying], split.train_labels[rows]) if len(varying) else {}

    scanned = dataset.values[:: math.ceil(dataset.values.size / MAX_CELLS_SCANNED)]
    shares = dataset.class_counts / dataset.n_rows
    return found | {
        "class_entropy": float(-shares @ np.log2(shares)),
        "categorical_share": float(dataset.categorical.mean()),
        "missing_share": float(np.isnan(scanned).mean()),
        "repeated_share": 1 - len(pd.unique(np.array([row.tobytes() for row in scanned], dtype=object))) / len(scanned),
    }
