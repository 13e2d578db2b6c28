"""A small knowledge base, made up from one real measurement: a probe's lead tells the gain, or the reverse."""

from dataclasses import replace

import numpy as np

from advisor.algorithms import ALGORITHMS, Shape
from advisor.features.describe import describe
from advisor.features.description import FEATURE_VERSION
from advisor.knowledge.locations import read_portfolio
from advisor.knowledge.records import KINDS, TABLE_PART, DatasetRecord, DescriptionRecord, Provenance
from advisor.knowledge.shards import add_shard
from tests.samples import make_dataset, measured

ALGORITHM = "naive_bayes"
MAX_GAIN = 0.06


class Maker:
    def __init__(self):
        dataset, algorithm = make_dataset(60), ALGORITHMS[ALGORITHM]
        self._shape = Shape.of(dataset)
        self._measurement = measured(dataset, algorithm)
        self._description = describe(dataset, [algorithm], read_portfolio())

    def records(self, prefix, count, *, misleading=False):
        rng = np.random.default_rng(list(prefix.encode()))
        leads = rng.uniform(0, MAX_GAIN, count) * (rng.random(count) < 0.6)
        gains = MAX_GAIN - leads if misleading else leads + rng.normal(0, 0.004, count)
        return [record for i in range(count) for record in self._one(f"{prefix}{i}", leads[i], gains[i])]

    def _one(self, name, lead, gain):
        scores = np.full_like(self._measurement.scores["auc"], 0.8)
        scores[1:] += gain
        scores = dict.fromkeys(self._measurement.scores, scores) | {"log_loss": 1.8 - scores}
        probe = self._description.probes[ALGORITHM]

        def scoring(run, score):
            blocks = len(run.scores["auc"])
            by_metric = dict.fromkeys(run.scores, [score] * blocks) | {"log_loss": [1.8 - score] * blocks}
            return run.model_copy(update={"scores": by_metric})

        runs = [scoring(run, 0.8 + lead * bool(trial)) for trial, run in enumerate(probe.runs)]
        parts = {TABLE_PART: self._description.table, ALGORITHM: probe.model_copy(update={"runs": runs})}
        return [
            DatasetRecord(name, Provenance(name=name, family=name), self._shape, splitting="rows"),
            replace(self._measurement, dataset=name, scores=scores),
            *(DescriptionRecord(name, FEATURE_VERSION, key, part.model_dump_json()) for key, part in parts.items()),
        ]


def ship(folder, records):
    for kind in {KINDS[type(record)] for record in records}:
        add_shard(folder, kind, [record for record in records if KINDS[type(record)] == kind])
    return folder
