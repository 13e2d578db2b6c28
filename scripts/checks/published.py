"""Compare our advice with other people's measurements, using only models that never saw a dataset's family.

Usage: python scripts/checks/published.py CORPUS PUBLISHED
PUBLISHED holds mantovani_svm.csv, amlb_random_forest.csv and tabarena_lite.csv, each with the columns
dataset_name, openml_id, algorithm, metric, default_score, tuned_score and label.
"""

import re
import sys
from dataclasses import replace
from pathlib import Path

import joblib
import pandas as pd
from sklearn.metrics import roc_auc_score

from advisor.advice.advise import describe_for
from advisor.advice.decision import decide
from advisor.advice.forecast import forecast
from advisor.advice.inputs import derive_inputs
from advisor.advice.model import Model
from advisor.advice.options import AdviceOptions
from advisor.algorithms import ALGORITHMS
from advisor.collection.sources import MANIFEST, folder_sources
from advisor.knowledge.base import KnowledgeBase
from advisor.knowledge.locations import read_portfolio, shipped_folder
from advisor.metalearning.examples import build_examples
from advisor.metalearning.families import family_folds, is_portfolio_family
from advisor.metalearning.train import train
from advisor.tables import Dataset
from advisor.trials.tasks import task_of

FOLDS = 5
OUR_NAMES = {
    "svm_rbf": "svm",
    "random_forest": "random_forest",
    "xgboost": "xgboost",
    "lightgbm": "lightgbm",
    "knn": "knn",
    "linear": "logistic_regression",
    "mlp_torch": "mlp",
}
# OpenML ids whose name is that of a table of ours with another target: cardiotocography and steel-plates-fault.
OTHER_TARGETS = (1466, 1504)
# Each study's rows that are in a metric of ours, and the question to ask about them.
STUDIES = {
    "mantovani_svm": ("balanced_accuracy", AdviceOptions(metric="balanced_accuracy", min_gain=0)),
    "amlb_random_forest": ("roc_auc", AdviceOptions()),
    "tabarena_lite": ("roc_auc", AdviceOptions()),
}


def plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.lower())


def matched_rows(corpus: Path, published: Path) -> pd.DataFrame:
    manifest = pd.read_csv(corpus / MANIFEST)
    by_id = manifest.dropna(subset="openml_id").drop_duplicates("openml_id").set_index("openml_id")["name"]
    by_name = {plain(name): name for name in manifest["name"]}
    studies = [
        pd.read_csv(published / f"{study}.csv").assign(study=study).loc[lambda rows, m=metric: rows["metric"] == m]
        for study, (metric, _) in STUDIES.items()
    ]
    rows = pd.concat(studies, ignore_index=True)
    rows = rows[~rows["openml_id"].isin(OTHER_TARGETS)]
    rows["name"] = rows["openml_id"].map(by_id).fillna(rows["dataset_name"].map(plain).map(by_name))
    rows["algorithm"] = rows["algorithm"].map(OUR_NAMES)
    # Where an id and a name both lead to one table, the id is the surer match.
    rows = rows.dropna(subset=["name", "algorithm"]).sort_values("openml_id", key=lambda ids: ~ids.isin(by_id.index))
    rows = rows.drop_duplicates(["study", "name", "algorithm"]).merge(manifest[["name", "family", "classes"]])
    same_task = (rows["metric"] != "roc_auc") | (rows["classes"] == 2)
    rows = rows[same_task & ~rows["family"].map(is_portfolio_family)]
    return rows.assign(their_gain=rows["tuned_score"] - rows["default_score"])


def _answers(dataset: Dataset, options: AdviceOptions, model: Model) -> dict[str, dict[str, object]]:
    """By algorithm, for those that could be probed."""
    description, metric = describe_for(dataset, options, model), task_of(dataset).metric(options.metric)
    answers: dict[str, dict[str, object]] = {}
    for key, probe in description.probes.items():
        if probe.status == "ok":
            inputs = pd.DataFrame([derive_inputs(ALGORITHMS[key], metric, description.table, probe)], dtype=float)
            row = decide(forecast(model, "standard", [ALGORITHMS[key]], [metric], inputs)[0], options.min_gain)
            assert row.gain is not None
            answers[row.algorithm] = {"tune": row.tune, "probability": row.probability, "gain": row.gain.expected}
    return answers


def with_advice(rows: pd.DataFrame, corpus: Path) -> pd.DataFrame:
    examples = build_examples(KnowledgeBase(shipped_folder(), None))
    sources, answers = {source.name: source for source in folder_sources(corpus)}, dict[int, dict[str, object]]()
    for _, unseen in rows.groupby(family_folds(rows["family"], FOLDS, "published")):
        known = examples.where(~examples.labels["family"].isin(unseen["family"]))
        model = train(known, read_portfolio(), stages=("standard",), threads=joblib.cpu_count())
        for (study, name), own in unseen.groupby(["study", "name"]):
            options = replace(STUDIES[study][1], algorithms=tuple(own["algorithm"]))
            found = _answers(sources[name].fetch()[1], options, model)
            answers |= {index: found[algorithm] for index, algorithm in own["algorithm"].items() if algorithm in found}
    return rows.join(pd.DataFrame.from_dict(answers, orient="index"), how="inner")


def rank_correlation(rows: pd.DataFrame) -> float:
    return rows["gain"].corr(rows["their_gain"], method="spearman")


def main(corpus: Path, published: Path) -> None:
    studies = dict(list(with_advice(matched_rows(corpus, published), corpus).groupby("study")))
    svm, forest, arena = (studies[study] for study in STUDIES)
    tune = svm["label"] == "tune"
    print(
        f"Mantovani, {len(svm)} datasets: {(svm['tune'] == tune).mean():.1%} right, always tuning {tune.mean():.1%}, "
        f"ROC AUC {roc_auc_score(tune, svm['probability']):.2f}, Spearman of gains {rank_correlation(svm):.2f}"
    )
    print(
        f"Forest control, {len(forest)} datasets: we say tune on {forest['tune'].sum()}; "
        f"mean gain {forest['gain'].mean():.4f} ours, {forest['their_gain'].mean():.4f} theirs"
    )
    by_algorithm = ", ".join(f"{name} {rank_correlation(own):.2f}" for name, own in arena.groupby("algorithm"))
    print(f"TabArena, {arena['name'].nunique()} datasets: Spearman {rank_correlation(arena):.2f}; {by_algorithm}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
