"""Fits boosted regression trees out of family, and turns them into plain arrays."""

from typing import Any

import numpy as np

from advisor.advice.trees import Trees, without_gaps

_COMMON: dict[str, Any] = {
    "objective": "l2",
    "extra_trees": True,  # random thresholds smooth the fit, which a few hundred noisy datasets need
    "feature_fraction": 0.5,
    "max_bin": 63,
    "use_missing": False,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
}


def _as_trees(model_texts: list[str]) -> Trees:
    """The mean of several LightGBM models, from their text form."""
    roots, features, thresholds, children, values, start = [], [], [], [], [], 0
    for block in (block for text in model_texts for block in text.partition("end of trees")[0].split("Tree=")[1:]):
        tree = {key: numbers.split() for key, _, numbers in (line.partition("=") for line in block.splitlines())}
        inner, leaves = len(tree["split_feature"]), len(tree["leaf_value"])
        below = np.array([tree["left_child"], tree["right_child"]], dtype=int).T
        leaf_nodes = inner + np.arange(leaves)
        roots.append(start)
        features += [*tree["split_feature"], *["0"] * leaves]
        thresholds += [*tree["threshold"], *["0"] * leaves]
        children.append(start + np.vstack([np.where(below < 0, inner + ~below, below), np.c_[leaf_nodes, leaf_nodes]]))
        values += [*tree["internal_value"], *tree["leaf_value"]]
        start += inner + leaves
    return Trees(
        roots=np.array(roots, dtype=np.int32),
        feature=np.array(features, dtype=np.uint8),
        threshold=np.array(thresholds, dtype=np.float32),
        children=np.vstack(children).astype(np.int32),
        value=np.array(values, dtype=np.float32) / len(model_texts),
    )


def fit_out_of_fold(
    inputs: np.ndarray, target: np.ndarray, weights: np.ndarray, folds: np.ndarray, params: dict[str, Any]
) -> tuple[Trees, np.ndarray]:
    """One model for each fold left out. Returns their mean, and each row's prediction by the model that never saw it.

    Rows whose target is not finite are predicted but not learned from.
    """
    import lightgbm

    inputs, held_out, texts = without_gaps(inputs), np.zeros(len(target)), []
    for fold in np.unique(folds).tolist():
        train, settings = (folds != fold) & np.isfinite(target), _COMMON | params | {"seed": fold}
        rounds, known = settings.pop("rounds"), target
        if not train.any():  # such as the count of trees, in a base without boosters: leave the first guess as it is
            train, known = folds != fold, np.full(len(target), float(settings["objective"] == "gamma"))
        booster = lightgbm.train(settings, lightgbm.Dataset(inputs[train], known[train], weight=weights[train]), rounds)
        held_out[folds == fold] = booster.predict(inputs[folds == fold], num_threads=1)
        texts.append(booster.model_to_string())
    return _as_trees(texts), held_out
