"""Races the tuner against Optuna's TPE and FLAML on large tables. docs/tuning.md gives the method.

A new tuner can meet the peers' stored scores. The plot is saved beside RESULTS.
Run it with nothing else on the machine.
"""

import json
import logging
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from peers import MAX_STUDY_SECONDS, Race, flaml_search, flaml_zero_shot, optuna_tpe
from unseen import Tables, parser_of

from advisor.algorithms import Params, select_algorithms
from advisor.errors import InputError
from advisor.knowledge.base import KnowledgeBase
from advisor.knowledge.records import DatasetRecord
from advisor.reports.sheet import Sheet
from advisor.tables import Dataset
from advisor.trials.evaluator import Evaluator
from advisor.trials.protocol import trial_cost
from advisor.trials.tasks import task_of
from advisor.tuning.options import TuningOptions
from advisor.tuning.splits import TuningSplits
from advisor.tuning.tune import tune_dataset

ROWS = range(10_000, 500_001)
OUR_SHARES = (0.05, 0.25)  # of the study's time
FEWEST_STUDY_TRIALS = 5  # a table on which fewer fit into the study's time makes no race
STUDY = "Optuna TPE"

Tuner = Callable[[Race, float], Params]  # the number is the study's seconds
PEERS: dict[str, Tuner] = {
    STUDY: lambda race, _: optuna_tpe(race),
    "FLAML": flaml_search,
    "FLAML, zero-shot": lambda race, _: flaml_zero_shot(race),
}


def makes_a_race(record: DatasetRecord) -> bool:
    (lightgbm,), shape = select_algorithms(["lightgbm"], record.task), record.shape
    trial_seconds = trial_cost(lightgbm, shape.with_rows(shape.rows * 4 // 5))
    return shape.rows in ROWS and FEWEST_STUDY_TRIALS * trial_seconds <= MAX_STUDY_SECONDS


def ours(knowledge: KnowledgeBase, share: float, race: Race, study_seconds: float) -> Params:
    options = TuningOptions(algorithms=(race.algorithm.name,), budget_seconds=share * study_seconds)
    try:
        return tune_dataset(race.splits.dataset, options, knowledge=knowledge).params
    except InputError as error:
        if error.code != "budget_too_short":
            raise
        return {}


def run_race(dataset: Dataset, name: str, tuners: dict[str, Tuner], study_seconds: float) -> Iterator[dict[str, Any]]:
    """The study comes first, unless its seconds are known."""
    (algorithm,), metric = select_algorithms([name], dataset.task), task_of(dataset).metric(None)
    race_on = partial(Race, TuningSplits.of(dataset), algorithm=algorithm, metric=metric)
    with Evaluator(dataset) as evaluator:
        default = race_on(evaluator).held_out_score({})
    for tuner, search in tuners.items():
        with Evaluator(dataset, n_jobs=joblib.cpu_count()) as evaluator:
            race, started = race_on(evaluator), time.monotonic()
            params = search(race, study_seconds)
            seconds = time.monotonic() - started
            gain = float(metric.gain(race.held_out_score(params), default))
        study_seconds = seconds if tuner == STUDY else study_seconds
        yield {"tuner": tuner, "seconds": seconds, "time": seconds / study_seconds, "gain": gain, "params": params}


def mean_with_interval(values: pd.Series) -> tuple[float, float, float]:
    means = np.random.default_rng(0).choice(values, (2000, len(values))).mean(axis=1)
    return values.mean(), *np.quantile(means, [0.025, 0.975])


def report(results: pd.DataFrame, plot: Path) -> None:
    """Of the races that every tuner has run. A few tables have most of the gain, so differences are paired."""
    tuners = results.groupby(["algorithm", "table"])["tuner"].transform("nunique")
    by_algorithm = results[tuners == tuners.max()].set_index("table").groupby("algorithm")
    rows, figure = [], Figure(figsize=(6 * len(by_algorithm), 4), layout="constrained")
    for axes, (algorithm, races) in zip(
        figure.subplots(1, len(by_algorithm), squeeze=False)[0], by_algorithm, strict=True
    ):
        study = races.loc[races["tuner"] == STUDY, "gain"]
        for tuner, own in races.groupby("tuner", sort=False):
            (gain, low, high), spent = mean_with_interval(own["gain"]), own["time"].mean()
            lead = "{:+z.4f} ({:+z.4f} to {:+z.4f})".format(*mean_with_interval(own["gain"] - study))
            figures = f"{spent:.0%}", f"{gain:+.4f}", f"{own['gain'].median():+.4f}", "-" if tuner == STUDY else lead
            rows.append([algorithm, tuner, str(len(own)), *figures])
            axes.errorbar(spent, gain, [[max(0, gain - low)], [max(0, high - gain)]], marker="o", label=tuner)
        axes.set(title=algorithm, xlabel="share of the study's time", ylabel="mean held-out gain")
        axes.legend(loc="upper center")
    figure.savefig(plot)
    headers = ["algorithm", "tuner", "tables", "time used", "mean gain", "median gain", "mean lead over the study"]
    print(Sheet("", headers, rows).as_markdown())


def main() -> None:
    parser = parser_of(__doc__)
    parser.add_argument("--tables", type=int, default=24)
    parser.add_argument("--xgboost-tables", type=int, default=10, help="every second table, up to so many")
    parser.add_argument("--side", choices=("peers", "ours"), help="run only that one; ours needs a stored study")
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)

    tables, tuners = Tables(given, makes_a_race, given.tables), {} if given.side == "ours" else dict(PEERS)
    races = [(table, "lightgbm") for table in tables.records]
    races += [(table, "xgboost") for table in tables.records[::2][: given.xgboost_tables]]
    if given.side != "peers":
        knowledge = tables.hide_families()
        tuners |= {f"ours, given {share:.0%}": partial(ours, knowledge, share) for share in OUR_SHARES}
    given.results.touch()
    for table, algorithm in races:
        race = {"table": table.provenance.name, "rows": table.shape.rows, "algorithm": algorithm}
        stored = map(json.loads, given.results.read_text().splitlines())
        seconds = {row["tuner"]: row["seconds"] for row in stored if race.items() <= row.items()}
        left = {name: tuner for name, tuner in tuners.items() if name not in seconds}
        if left and STUDY in seconds | left:
            for row in run_race(tables.dataset(table), algorithm, left, seconds.get(STUDY, 0)):
                with given.results.open("a") as file:
                    print(json.dumps(race | row, default=float), file=file)
    report(pd.read_json(given.results, lines=True), given.results.with_suffix(".png"))


if __name__ == "__main__":
    main()
