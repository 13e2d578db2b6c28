"""A small knowledge base, made up from one real measurement: a probe's lead tells the gain, or the reverse."""

from dataclasses import replace

import numpy as np

from advisor.algorithms import ALGORITHMS, Shape
from advisor.features.describe import describe
from advisor.features.description import FEATURE_VERSION
from advisor.knowledge.locations import read_portfolio
from advisor.knowledge.records import KINDS, TABLE_PART, DatasetRecord, DescriptionRecord, Provenance
from advisor.knowledge.shards import add_shard
from advisor.trials.measure import measure
from tests.samples import make_dataset

ALGORITHM = "naive_bayes"
MAX_GAIN = 0.06


class Maker:
    def __init__(self, sandbox):
        dataset, algorithm = make_dataset(60), ALGORITHMS[ALGORITHM]
        self._shape = Shape.of(dataset)
        self._measurement = measure(dataset, algorithm, sandbox)[0]
        self._description = describe(dataset, [algorithm], read_portfolio())

    def records(self, prefix, count, *, misleading=False):
        rng = np.random.default_rng(list(prefix.encode()))
        leads = rng.uniform(0, MAX_GAIN, count) * (rng.random(count) < 0.6)
        gains = MAX_GAIN - leads if misleading else leads + rng.normal(0, 0.004, count)
        return [record for i in range(count) for record in self._one(f"{prefix}{i}", leads[i], gains[i])]

    def _one(self, name, lead, gain):
        scores = np.full_like(self._measurement.scores, 0.8)
        scores[1:] += gain
        probe = self._description.probes[ALGORITHM]
        runs = [
            run.model_copy(update={"scores": np.full(np.shape(run.scores), 0.8 + lead * bool(trial)).tolist()})
            for trial, run in enumerate(probe.runs)
        ]
        parts = {TABLE_PART: self._description.table, ALGORITHM: probe.model_copy(update={"runs": runs})}
        return [
            DatasetRecord(name, Provenance(name=name, family=name), self._shape),
            replace(self._measurement, dataset=name, scores=scores),
            *(DescriptionRecord(name, FEATURE_VERSION, key, part.model_dump_json()) for key, part in parts.items()),
        ]


def ship(folder, records):
    for kind in {KINDS[type(record)] for record in records}:
        add_shard(folder, kind, [record for record in records if KINDS[type(record)] == kind])
    return folder
