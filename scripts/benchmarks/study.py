"""Advice beside the real study that it speaks of: 100 trials of Optuna's TPE on five folds. Both run on all cores.

A fifth of the rows is kept from both, to score what they suggest. Run it with nothing else on the machine.
"""

import argparse
import logging
import math
import time
from dataclasses import replace
from pathlib import Path

import joblib
import numpy as np
from peers import Race, optuna_tpe

from advisor.advice.advise import Question, advise_dataset
from advisor.advice.options import AdviceOptions
from advisor.tables import TableOptions, load_dataset
from advisor.trials.evaluator import Evaluator
from advisor.trials.splits import FOLDS, make_splits
from advisor.tuning.splits import TuningSplits

TRIALS = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("--target")
    parser.add_argument("--algorithm", choices=("lightgbm", "xgboost"), default="lightgbm")
    given = parser.parse_args()
    logging.disable(logging.WARNING)
    dataset = load_dataset(given.table, TableOptions(target=given.target))
    splits, options = TuningSplits.of(dataset), AdviceOptions(algorithms=(given.algorithm,), trials=TRIALS)
    splits = replace(
        splits, folds=tuple(make_splits(dataset, FOLDS, np.random.RandomState(0), rows=splits.final.train))
    )
    searched, question = splits.searched(), Question.of(dataset, options)
    advise_dataset(searched.take(np.arange(0, searched.n_rows, 20)), options)  # loads the libraries

    started = time.monotonic()
    advice = advise_dataset(searched, options)
    advice_seconds = time.monotonic() - started
    print(f"{advice.summary}\nThe advice took {advice_seconds:.1f} s.", flush=True)
    with Evaluator(dataset, n_jobs=joblib.cpu_count()) as evaluator:
        race, started = Race(splits, evaluator, question.algorithms[0], question.metric), time.monotonic()
        studied = optuna_tpe(race, TRIALS, math.inf)
        seconds = time.monotonic() - started
        print(f"The study took {seconds:.0f} s: {seconds / advice_seconds:.0f} times as long.")
        for name, params in {"default": {}, "try_first": advice.advice[0].try_first or {}, "study": studied}.items():
            print(f"Held-out {question.metric.name}, {name}: {race.held_out_score(params):.4f}")


if __name__ == "__main__":
    main()
