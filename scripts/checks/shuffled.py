"""The protocol's own test: with shuffled labels, tuning must gain nothing over a constant. Nothing is stored.

Usage: python scripts/checks/shuffled.py FOLDER... --algorithm KEY [--tables 8] [--changed]
It takes the cheapest tables of the knowledge base on each side of the nesting line.
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

import joblib
import numpy as np

from advisor.algorithms import ALGORITHMS, Shape
from advisor.collection.sources import Source, folder_sources
from advisor.knowledge.base import KnowledgeBase
from advisor.trials.cluster import run_tasks
from advisor.trials.evaluator import Evaluator
from advisor.trials.measure import estimate_seconds, measure
from advisor.trials.protocol import is_nested
from advisor.trials.replay import replay_default
from advisor.trials.tasks import task_of
from advisor.trials.worker import Workers

MIN_ROWS = 500  # on fewer, one table's figure is mostly noise
TOLERANCE = 0.003


def lead_over_chance(source: Source, key: str, seed: int, workers: Workers) -> tuple[tuple[str, bool], float]:
    """In AUC, the gain. In regression a search does gain, by overfitting less, so there it is the tuned R²."""
    dataset = source.fetch()[1]
    shuffled, shape = (
        replace(dataset, labels=np.random.default_rng(seed).permutation(dataset.labels)),
        Shape.of(dataset),
    )
    with Evaluator(shuffled, workers=workers) as evaluator:
        measurement, _ = measure(evaluator, ALGORITHMS[key])
    replayed = replay_default(measurement, shape, task_of(dataset).metric("auc" if shape.classes else "r2"))
    assert replayed is not None
    return (key, is_nested(shape)), replayed.gain[-1] + (0 if shape.classes else replayed.baseline_score)


def main(folders: list[Path], algorithm: list[str], tables: int, changed: bool) -> None:
    sources = {source.name: source for folder in folders for source in folder_sources(folder)}
    records = [r for r in KnowledgeBase.default().datasets().values() if r.provenance.name in sources and r.splitting]
    records = [
        r
        for r in records
        if r.shape.rows >= MIN_ROWS and (not changed or r.shape.many_levelled or r.splitting != "rows")
    ]
    tasks = []
    for key in algorithm:
        own = [record for record in records if record.task == ALGORITHMS[key].task]
        own.sort(key=lambda record: estimate_seconds(ALGORITHMS[key], record.shape))
        for nested in (True, False):
            chosen = [record for record in own if is_nested(record.shape) == nested][:tables]
            tasks += [partial(lead_over_chance, sources[r.provenance.name], key, seed) for seed, r in enumerate(chosen)]
    leads = defaultdict(list)
    with run_tasks(tasks, n_jobs=joblib.cpu_count()) as results:
        for which, lead in results:
            leads[which].append(lead)
    for (key, nested), found in sorted(leads.items()):
        mean, error = np.mean(found), np.std(found, ddof=1) / np.sqrt(len(found))
        verdict = "no gain" if mean <= max(TOLERANCE, error) else "A GAIN"
        print(f"{key:20} {'' if nested else 'not '}nested: {mean:+.4f} ± {error:.4f}, {len(found)} tables: {verdict}")
        print(f"{'':20} {np.sort(found).round(3).tolist()}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--algorithm", choices=ALGORITHMS, action="append", required=True)
    parser.add_argument("--tables", type=int, default=8)
    parser.add_argument("--changed", action="store_true", help="only tables with target encoding, copies or groups")
    main(**vars(parser.parse_args()))
