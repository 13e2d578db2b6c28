"""Sets the advice on estimators that the knowledge base lacks beside real searches of them, by the protocol."""

import json
from dataclasses import replace
from importlib import import_module
from typing import Any

import joblib
import numpy as np
import pandas as pd
from unseen import Tables, parser_of

from advisor.advice.advise import Question, advise_dataset
from advisor.advice.options import DEFAULT_MIN_GAIN, AdviceOptions
from advisor.knowledge.records import DatasetRecord
from advisor.reports.sheet import Sheet
from advisor.tables import Dataset
from advisor.trials.evaluator import Evaluator
from advisor.trials.measure import measure
from advisor.trials.protocol import folds_to_run
from advisor.trials.replay import block_scores, replay

TABLES = 25
# The module, and the class without its task.
ESTIMATORS = {
    "histogram": ("sklearn.ensemble", "HistGradientBoosting"),
    "extra-trees": ("sklearn.ensemble", "ExtraTrees"),
    "catboost": ("catboost", "CatBoost"),
}


def suits(record: DatasetRecord) -> bool:
    """With rows enough for a clear label, and few enough for a search of minutes."""
    shape = record.shape
    return folds_to_run(shape) <= 2 and shape.rows <= 20_000 and shape.width <= 40 and shape.classes <= 3


def search(dataset: Dataset, question: Question) -> dict[str, Any]:
    algorithm = replace(question.algorithms[0], hand_made=None)
    with Evaluator(dataset, n_jobs=joblib.cpu_count()) as evaluator:
        measured, _ = measure(evaluator, algorithm)
    scores = block_scores(measured, question.metric)
    assert scores is not None
    found = replay(measured, scores, np.arange(1, measured.n_trials), trials=algorithm.search_trials)
    return {"pays": found.pays(DEFAULT_MIN_GAIN), "gain": found.gain[-1]}


def compare(dataset: Dataset, name: str, stored: dict[str, Any] | None) -> dict[str, Any]:
    module, stem = ESTIMATORS[name]
    estimator = getattr(import_module(module), stem + ("Classifier" if dataset.class_names else "Regressor"))()
    options = AdviceOptions(estimator=estimator)
    (advised,), found = (
        advise_dataset(dataset, options).advice,
        stored or search(dataset, Question.of(dataset, options)),
    )
    assert advised.gain is not None
    covered = bool(advised.gain.low <= round(found["gain"], 4) <= advised.gain.high)
    return found | {"tune": advised.tune, "predicted": advised.gain.expected, "covered": covered}


def report(results: pd.DataFrame) -> None:
    rows = [
        [
            str(name),
            str(len(own)),
            f"{own['pays'].mean():.0%}",
            f"{(own['tune'] == own['pays']).mean():.0%}",
            f"{own['predicted'].corr(own['gain'], method='spearman'):.2f}",
            f"{own['covered'].mean():.0%}",
        ]
        for name, own in results.groupby("estimator", sort=False)
    ]
    headers = ["estimator", "tables", "tuning pays", "same verdict", "gain: rank correlation", "cover of 80% interval"]
    print(Sheet("", headers, rows).as_markdown())


def main() -> None:
    parser = parser_of(__doc__)
    parser.add_argument("--estimators", nargs="+", choices=ESTIMATORS, default=list(ESTIMATORS))
    parser.add_argument("--advise-again", action="store_true", help="and keep the stored searches")
    given = parser.parse_args()
    tables = Tables(given, suits, TABLES)
    tables.hide_families()
    given.results.touch()
    rows = {(row["table"], row["estimator"]): row for row in map(json.loads, given.results.read_text().splitlines())}
    for name in given.estimators:
        for record in tables.records:
            if (key := (record.provenance.name, name)) not in rows or given.advise_again:
                rows[key] = {"table": key[0], "estimator": name} | compare(tables.dataset(record), name, rows.get(key))
                given.results.write_text("".join(f"{json.dumps(row)}\n" for row in rows.values()))
    report(pd.read_json(given.results, lines=True))


if __name__ == "__main__":
    main()
