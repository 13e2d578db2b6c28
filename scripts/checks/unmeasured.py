"""Advice on each algorithm as if it were a user's unknown estimator: by models that saw neither it nor the family.

To save time, only the metamodels behind the verdict are trained, and on each task's default metric alone.
"""

import sys
from dataclasses import replace

import joblib
import pandas as pd

from advisor.advice.forecast import forecast
from advisor.advice.inputs import as_unmeasured
from advisor.advice.model import Model
from advisor.advice.options import DEFAULT_MIN_GAIN
from advisor.advice.registry import shipped_model
from advisor.algorithms import ALGORITHM_NAMES, ALGORITHMS
from advisor.knowledge.base import KnowledgeBase
from advisor.metalearning.baselines import baseline_advice
from advisor.metalearning.evaluate import DEFAULT_METRICS
from advisor.metalearning.examples import Examples, build_examples
from advisor.metalearning.figures import figures_of
from advisor.metalearning.judging import judge
from advisor.metalearning.out_of_family import decide_all, evaluation_splits
from advisor.metalearning.train import train
from advisor.reports.evaluation import figure_row
from advisor.reports.sheet import Sheet
from advisor.trials.metrics import METRICS

VERDICT_QUANTITIES = ("gain", "gain_to_separate")
FIGURES = ("verdict_auc", "verdict_accuracy")


def verdict_model(known: Examples) -> Model:
    """All that has no say in the verdict on a standard search is the shipped model's."""
    shipped = shipped_model()
    trained = train(known, shipped.card.portfolio, stages=("standard",), quantities=VERDICT_QUANTITIES)
    stage = trained.card.stages["standard"]
    stage = stage.model_copy(update={"heads": shipped.card.stages["standard"].heads | stage.heads})
    return Model(shipped.card.model_copy(update={"stages": {"standard": stage}}), shipped.trees | trained.trees)


def advise_blindly(known: Examples, unseen: Examples, name: str) -> dict[str, pd.DataFrame]:
    unseen = unseen.where(~unseen.labels["own_baseline"] & is_of(unseen, name))
    if (labels := unseen.labels).empty:
        return {}
    model = verdict_model(known.where(~is_of(known, name)))
    algorithms = [replace(ALGORITHMS[key], prototype=object(), n_settings=32) for key in labels["algorithm"]]
    inputs = pd.DataFrame(map(as_unmeasured, unseen.inputs.to_dict("records")), index=labels.index, dtype=float)
    forecasts = forecast(model, "standard", algorithms, [METRICS[metric] for metric in labels["metric"]], inputs)
    ours = decide_all(pd.Series(forecasts, index=labels.index), labels, DEFAULT_MIN_GAIN).assign(advice_seconds=0)
    return {"advisor": ours, "raw_probe": baseline_advice(known, unseen, DEFAULT_MIN_GAIN)["raw_probe"]}


def is_of(examples: Examples, name: str) -> pd.Series:
    return examples.labels["algorithm"].map(lambda key: ALGORITHMS[key].name == name).astype(bool)


def main() -> None:
    examples = build_examples(KnowledgeBase.default())
    examples = examples.where(examples.labels["metric"].isin(DEFAULT_METRICS))
    rows = []
    for name in ALGORITHM_NAMES:
        calls = (joblib.delayed(advise_blindly)(*split, name) for split in evaluation_splits(examples))
        parts = [part for part in joblib.Parallel(joblib.cpu_count())(calls) if part]
        advice = {method: pd.concat(part[method] for part in parts) for method in parts[0]}
        labels = examples.labels.loc[advice["advisor"].index].assign(algorithm_name=name)
        found = {m: figures_of(judge(labels, own, DEFAULT_MIN_GAIN), pooled=True) for m, own in advice.items()}
        (count, *ranking), (_, *accuracy) = (figure_row(found, figure, ("raw_probe",)) for figure in FIGURES)
        rows.append([name, count, *ranking, *accuracy])
        print(*rows[-1], sep="  ", file=sys.stderr)
    headers = ["left out", "tables", "verdict: ROC AUC", "raw probe", "verdict: accuracy", "raw probe"]
    print(Sheet("", headers, rows).as_markdown())


if __name__ == "__main__":
    main()
