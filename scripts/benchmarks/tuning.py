"""Races the tuner against Optuna's TPE and FLAML on large tables. docs/tuning.md gives the method.

Races that RESULTS already holds are not run again. Run it with nothing else on the machine.
"""

import argparse
import json
import logging
import os
import time
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import joblib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from peers import Race, flaml_search, flaml_zero_shot, optuna_tpe

from advisor.advice.registry import promote
from advisor.algorithms import Params, select_algorithms
from advisor.collection.plan import spread_over_families
from advisor.collection.runner import Collection, CollectOptions
from advisor.collection.sources import folder_sources
from advisor.errors import InputError
from advisor.knowledge.base import KnowledgeBase
from advisor.knowledge.locations import read_portfolio
from advisor.knowledge.records import Kind
from advisor.knowledge.shards import add_shard
from advisor.metalearning.examples import build_examples
from advisor.metalearning.families import is_portfolio_family
from advisor.metalearning.train import train
from advisor.reports.sheet import Sheet
from advisor.tables import Dataset
from advisor.trials.evaluator import Evaluator
from advisor.trials.tasks import task_of
from advisor.tuning.options import TuningOptions
from advisor.tuning.splits import TuningSplits
from advisor.tuning.tune import tune_dataset

ROWS = range(10_000, 500_001)
OUR_SHARES = (0.05, 0.25)  # of the study's time


def knowledge_without(families: set[str], folder: Path) -> KnowledgeBase:
    """A copy of the knowledge base that lacks these families. A model of it answers from then on."""
    whole = KnowledgeBase.default()
    kept = {key: d for key, d in whole.datasets().items() if d.provenance.family not in families}
    parts: dict[Kind, list[Any]] = {
        "datasets": list(kept.values()),
        "measurements": [record for record in whole.measurements() if record.dataset in kept],
        "descriptions": [record for record in whole.descriptions() if record.dataset in kept],
    }
    for kind, records in parts.items():
        add_shard(folder / "base", kind, records)
    knowledge = KnowledgeBase(folder / "base", None)
    promote(train(build_examples(knowledge), read_portfolio(), threads=joblib.cpu_count()), {}, folder / "home")
    os.environ["ADVISOR_HOME"] = str(folder / "home")
    return knowledge


def ours(race: Race, seconds: float, knowledge: KnowledgeBase) -> Params:
    options = TuningOptions(algorithms=(race.algorithm.name,), budget_seconds=seconds)
    try:
        return tune_dataset(race.splits.dataset, options, knowledge=knowledge).params
    except InputError as error:
        if error.code != "budget_too_short":
            raise
        return {}


def run_race(dataset: Dataset, name: str, knowledge: KnowledgeBase) -> list[dict[str, Any]]:
    (algorithm,), metric = select_algorithms([name], dataset.task), task_of(dataset).metric(None)
    rows: list[dict[str, Any]] = []
    with Evaluator(dataset, n_jobs=joblib.cpu_count()) as evaluator:
        race = Race(TuningSplits.of(dataset), evaluator, algorithm, metric)
        default = race.held_out_score({})

        def enter(tuner: str, search: Any, *arguments: Any) -> float:
            started = time.monotonic()
            params = search(race, *arguments)
            seconds = time.monotonic() - started
            gain = float(metric.gain(race.held_out_score(params), default))
            rows.append({"tuner": tuner, "seconds": seconds, "gain": gain})
            return seconds

        study_seconds = enter("Optuna TPE", optuna_tpe)
        enter("FLAML", flaml_search, study_seconds)
        enter("FLAML, zero-shot", flaml_zero_shot)
        for share in OUR_SHARES:
            enter(f"ours, given {share:.0%}", ours, share * study_seconds, knowledge)
    return [row | {"algorithm": name, "task": dataset.task, "time": row["seconds"] / study_seconds} for row in rows]


def report(results: pd.DataFrame, plot: Path) -> None:
    rows, figure = [], Figure(figsize=(11, 4), layout="constrained")
    by_algorithm = results.groupby("algorithm")
    for axes, (algorithm, races) in zip(
        figure.subplots(1, len(by_algorithm), squeeze=False)[0], by_algorithm, strict=True
    ):
        for tuner, own in races.groupby("tuner", sort=False):
            gain, spent = own["gain"].mean(), own["time"].mean()
            means = np.random.default_rng(0).choice(own["gain"], (2000, len(own))).mean(axis=1)
            low, high = np.quantile(means, [0.025, 0.975])
            rows.append([algorithm, tuner, str(len(own)), f"{spent:.0%}", f"{gain:+.4f} ({low:+.4f} to {high:+.4f})"])
            axes.errorbar(spent, gain, [[max(0, gain - low)], [max(0, high - gain)]], marker="o", label=tuner)
        axes.set(title=algorithm, xscale="log", xlabel="share of the study's time", ylabel="mean held-out gain")
        axes.legend()
    figure.savefig(plot)
    print(Sheet("", ["algorithm", "tuner", "tables", "time used", "mean held-out gain"], rows).as_markdown())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="JSON lines; the plot is saved beside it")
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--algorithm", choices=("lightgbm", "xgboost"), default="lightgbm")
    parser.add_argument("--tables", type=int, default=24)
    parser.add_argument("--only", nargs="+", metavar="NAME", help="choose among these tables")
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)

    collection = Collection(KnowledgeBase.default(), CollectOptions(workers=joblib.cpu_count(), only="describe"))
    sources = {s.name: s for f in given.folders for s in folder_sources(f) if not given.only or s.name in given.only}
    collection.survey(list(sources.values()))
    usable = [r for r in collection.datasets if r.shape.rows in ROWS and not is_portfolio_family(r.provenance.family)]
    chosen = [record.provenance for record in spread_over_families(usable)[: given.tables]]
    given.results.touch()
    done = {(row["table"], row["algorithm"]) for row in map(json.loads, given.results.read_text().splitlines())}
    with TemporaryDirectory() as folder:
        knowledge = knowledge_without({table.family for table in chosen}, Path(folder))
        for name in (table.name for table in chosen if (table.name, given.algorithm) not in done):
            rows = run_race(sources[name].fetch()[1], given.algorithm, knowledge)
            with given.results.open("a") as file:
                file.writelines(f"{json.dumps(row | {'table': name})}\n" for row in rows)
    report(pd.read_json(given.results, lines=True), given.results.with_suffix(".png"))


if __name__ == "__main__":
    main()
