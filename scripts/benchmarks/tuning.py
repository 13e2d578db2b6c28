"""Races the tuner against RandomizedSearchCV, Optuna's TPE and FLAML. docs/tuning.md gives the method.

    python scripts/benchmark_tuning.py CORPUS RESULTS.jsonl [--part 0 --parts 2]

Races that RESULTS already holds are not run again. Each part keeps to one core, so parts can run side by side.
"""

import argparse
import json
import logging
import os
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import optuna
import pandas as pd
from flaml.automl.automl import AutoML
from sklearn.model_selection import PredefinedSplit, RandomizedSearchCV
from sklearn.pipeline import Pipeline
from threadpoolctl import threadpool_limits

from advisor.advice.options import DEFAULT_MIN_GAIN
from advisor.algorithms import ALGORITHMS, Algorithm, Params
from advisor.knowledge.base import KnowledgeBase
from advisor.knowledge.records import Kind
from advisor.knowledge.shards import add_shard
from advisor.tables import TableOptions, load_dataset
from advisor.tables.matrix import matrix_encoder
from advisor.trials.candidate import Candidate
from advisor.trials.evaluator import Evaluator
from advisor.trials.metrics import METRICS
from advisor.trials.splits import Split
from advisor.trials.tasks import rarer_class, task_of
from advisor.trials.trial import Request
from advisor.tuning.options import TuningOptions
from advisor.tuning.spaces import as_optuna, as_sklearn, plain_space
from advisor.tuning.splits import TuningSplits
from advisor.tuning.tune import tune_dataset

# Drawn at random within four size bands, from families that played no part in designing the tuner.
DATASETS = (
    "steak-survey", "helprct", "adolescent-placement", "profb", "gsoep9402",
    "nba-rookies-5yrs", "mgus2", "social-insure", "chicago-airbnb", "peakvo2",
    "charles-book-club", "catalog-buy", "kidney-graft-divat3", "botswana-contraception",
    "nhis-2009-health", "occupancy", "bank-customer-churn", "hr-job-change", "sdss-skyserver", "e-commerce-shipping",
)  # fmt: skip
BUDGET_SECONDS_FROM_ROWS = {0: 4.0, 1000: 6.0, 4000: 12.0, 10_000: 24.0}
AUC = METRICS["auc"]


class TimeIsUp(Exception):
    pass


@dataclass(frozen=True)
class Race:
    splits: TuningSplits
    evaluator: Evaluator
    algorithm: Algorithm
    budget: float
    min_gain: float  # ours; the peers never stop early

    def auc(self, params: Params, split: Split) -> float:
        trial = self.evaluator.evaluate(Request(Candidate.of(self.algorithm, self.splits.shape), params, split))
        return 0.5 if trial.failure else float(np.nanmean(trial.scores[AUC.name]))

    def encoder(self) -> Any:
        dataset, native = self.splits.dataset, self.algorithm.boosting is not None
        return matrix_encoder(dataset.values, dataset.categorical.tolist(), dataset.task, native=native)

    def check_clock(self, started: float) -> None:
        if time.monotonic() > started + self.budget:
            raise TimeIsUp


def randomized_search(race: Race) -> Params:
    started, dataset, algorithm = time.monotonic(), race.splits.dataset, race.algorithm
    space, scores = plain_space(algorithm, race.splits.shape, AUC), list[tuple[Params, float]]()
    target = task_of(dataset).target(dataset.labels, rarer_class(dataset), False)

    def score(model: Pipeline, values: np.ndarray, labels: np.ndarray) -> float:
        auc = AUC.function(target.predict(model, values, labels, np.ones(len(labels))))
        race.check_clock(started)
        scores.append(({name: model[-1].get_params()[name] for name in space}, auc))
        return auc

    model = Pipeline([("prepare", race.encoder()), ("model", algorithm.build({}))])
    folds = [(fold.train, fold.held_out) for fold in race.splits.folds]
    search = RandomizedSearchCV(
        model, as_sklearn(space, "model__"), n_iter=500, scoring=score, cv=folds, error_score="raise", random_state=0
    )
    with suppress(TimeIsUp):
        search.set_params(refit=False).fit(dataset.values, dataset.labels)
    trials = [scores[start : start + len(folds)] for start in range(0, len(scores) - len(folds) + 1, len(folds))]
    return max(trials, key=lambda trial: sum(auc for _, auc in trial))[0][0] if trials else {}


def optuna_tpe(race: Race) -> Params:
    started, space = time.monotonic(), as_optuna(plain_space(race.algorithm, race.splits.shape, AUC))
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
    with suppress(TimeIsUp):
        while True:
            trial, scores = study.ask(space), []
            for fold in race.splits.folds:
                scores.append(race.auc(trial.params, fold))
                race.check_clock(started)
            study.tell(trial, float(np.mean(scores)))
    return study.best_params if len(study.trials) > 1 else {}


def flaml_automl(race: Race) -> Params:
    """FLAML searches its own space, since its method depends on knowing which settings are cheap."""
    splits, automl = race.splits, AutoML()
    fold_of_row = np.full(splits.dataset.n_rows, -1)
    for index, fold in enumerate(splits.folds):
        fold_of_row[fold.held_out] = index
    searched = splits.searched()
    automl.fit(
        race.encoder().fit_transform(searched.values),
        searched.labels,
        task="classification",
        estimator_list=["lgbm"],
        metric="roc_auc" if len(searched.class_names) == 2 else "roc_auc_ovr",
        time_budget=race.budget,
        eval_method="cv",
        split_type=PredefinedSplit(fold_of_row[splits.final.train]),
        auto_augment=False,
        retrain_full=False,
        n_jobs=1,
        seed=0,
        verbose=0,
    )
    params = dict(automl.best_config)
    params["max_bin"] = 2 ** params.pop("log_max_bin") - 1
    return params


PEERS: dict[str, dict[str, Callable[[Race], Params]]] = {
    "lightgbm": {"RandomizedSearchCV": randomized_search, "Optuna TPE": optuna_tpe, "FLAML": flaml_automl},
    "svm": {"RandomizedSearchCV": randomized_search, "Optuna TPE": optuna_tpe},
}


def run_race(race: Race, knowledge: KnowledgeBase) -> dict[str, Any]:
    def held_out(params: str) -> float:
        return race.auc(json.loads(params), race.splits.final)

    options = TuningOptions(
        algorithms=(race.algorithm.name,), budget_seconds=race.budget, min_gain=race.min_gain, n_jobs=1
    )
    tuning = tune_dataset(race.splits.dataset, options, knowledge=knowledge)
    curve, best = [], -np.inf
    for trial in tuning.trials:
        if trial.score is not None and trial.score > best:
            best = trial.score
            curve.append((trial.elapsed_seconds, held_out(json.dumps(trial.params))))
    peers = {name: held_out(json.dumps(peer(race))) for name, peer in PEERS[race.algorithm.name].items()}
    facts = {"seconds": tuning.seconds, "trials": tuning.results[0].trials}
    return {"budget": race.budget, "default": held_out("{}"), "curve": curve, "peers": peers} | facts


def knowledge_without(families: set[str], folder: Path) -> KnowledgeBase:
    """A copy of the knowledge base that lacks these families."""
    whole = KnowledgeBase.default()
    kept = {key: d for key, d in whole.datasets().items() if d.provenance.family not in families}
    parts: dict[Kind, list[Any]] = {
        "datasets": list(kept.values()),
        "measurements": [record for record in whole.measurements() if record.dataset in kept],
        "descriptions": [record for record in whole.descriptions() if record.dataset in kept],
    }
    for kind, records in parts.items():
        add_shard(folder, kind, records)
    return KnowledgeBase(folder, None)


def read_results(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def _comparison(races: list[dict[str, Any]], rival: str, targets: list[float]) -> str:
    at_half, at_end, time_shares = [], [], []
    for race, target in zip(races, targets, strict=True):
        # Until our first trial ends we have nothing, which scores as chance.
        in_time = [0.5, *(score for seconds, score in race["curve"] if seconds <= race["budget"] / 2)]
        at_half.append(round(in_time[-1] - target, 6))
        at_end.append(round(race["curve"][-1][1] - target, 6))
        # A pick that passes the target by luck, and is then replaced by a worse one, has not reached it.
        staying = takewhile(lambda step: round(step[1] - target, 6) >= 0, reversed(race["curve"]))  # noqa: B023
        time_shares.append(min((seconds for seconds, _ in staying), default=np.inf) / race["budget"])
    resampled = np.median(np.random.default_rng(0).choice(at_half, (2000, len(races))), axis=1)
    (low, high), share = np.quantile(resampled, [0.025, 0.975]), np.median(time_shares)
    half = f"{np.median(at_half):+z.4f} ({low:+z.4f} to {high:+z.4f})"
    record = " / ".join(str(np.sum(np.sign(at_half) == sign)) for sign in (1, 0, -1))
    reach = f"{share:.0%}" if np.isfinite(share) else "never"
    return f"| {races[0]['algorithm']} | {rival} | {half} | {record} | {np.median(at_end):+z.4f} | {reach} |"


def print_summary(results: list[dict[str, Any]]) -> None:
    print("| algorithm | against | our lead at half time | won / tied / lost | lead at the end | time to reach |")
    print("|---|---|---|---|---|---|")
    for algorithm, peers in PEERS.items():
        if races := [race for race in results if race["algorithm"] == algorithm]:
            for peer in peers:
                print(_comparison(races, peer, [race["peers"][peer] for race in races]))
            print(_comparison(races, "the best on each table", [max(race["peers"].values()) for race in races]))
            print(_comparison(races, "the default", [race["default"] for race in races]))
    spent = [race["seconds"] / race["budget"] for race in results]
    print(
        f"\n{len(results)} races. We used {np.median(spent):.0%} of the budget in the median, {max(spent):.0%} at most."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="a folder of NAME.parquet files, with a manifest.csv of families")
    parser.add_argument("results", type=Path)
    parser.add_argument("--part", type=int, default=0)
    parser.add_argument("--parts", type=int, default=1)
    parser.add_argument("--datasets", nargs="+", default=list(DATASETS))
    parser.add_argument("--budget-factor", type=float, default=1.0)
    parser.add_argument("--min-gain", type=float, default=DEFAULT_MIN_GAIN)
    parser.add_argument("--algorithms", nargs="+", choices=PEERS, default=list(PEERS))
    arguments = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, {cores[arguments.part % len(cores)]})
    for library in ("lightgbm", "skopt", "sklearn.svm", "scipy.stats.qmc"):
        import_module(library)  # nobody's clock includes imports
    threadpool_limits(1)
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)

    families = pd.read_csv(arguments.corpus / "manifest.csv", index_col="name").family
    done = {(race["dataset"], race["algorithm"]) for race in read_results(arguments.results)}
    own_names = arguments.datasets[arguments.part :: arguments.parts]
    with TemporaryDirectory() as folder:
        knowledge = knowledge_without(set(families[arguments.datasets]), Path(folder))
        for name, algorithm in ((n, a) for n in own_names for a in arguments.algorithms if (n, a) not in done):
            dataset = load_dataset(arguments.corpus / f"{name}.parquet", TableOptions(target="target"))
            budget = max(seconds for rows, seconds in BUDGET_SECONDS_FROM_ROWS.items() if dataset.n_rows >= rows)
            with Evaluator(dataset) as evaluator:
                seconds = budget * arguments.budget_factor
                race = Race(TuningSplits.of(dataset), evaluator, ALGORITHMS[algorithm], seconds, arguments.min_gain)
                result = {"dataset": name, "rows": dataset.n_rows, "algorithm": algorithm} | run_race(race, knowledge)
            with arguments.results.open("a") as file:
                print(json.dumps(result), file=file)
    print_summary(read_results(arguments.results))


if __name__ == "__main__":
    main()
