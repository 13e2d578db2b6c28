"""Real tables for a benchmark, and a model that has seen none of their families."""

import argparse
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import joblib

from advisor.advice.registry import promote
from advisor.collection.plan import spread_over_families
from advisor.collection.runner import Collection, CollectOptions
from advisor.collection.sources import folder_sources
from advisor.knowledge.base import KnowledgeBase
from advisor.knowledge.locations import read_portfolio
from advisor.knowledge.records import DatasetRecord, Kind
from advisor.knowledge.shards import add_shard
from advisor.metalearning.examples import build_examples
from advisor.metalearning.families import is_portfolio_family
from advisor.metalearning.train import train
from advisor.tables import Dataset


def parser_of(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("results", type=Path, help="JSON lines; what it already holds is not run again")
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="choose among these tables")
    return parser


class Tables:
    """One of each family, from the end of the order in which tables are measured, so that few leave the base."""

    def __init__(self, given: argparse.Namespace, suits: Callable[[DatasetRecord], bool], count: int) -> None:
        every = (source for folder in given.folders for source in folder_sources(folder))
        self._sources = {source.name: source for source in every if not given.only or source.name in given.only}
        collection = Collection(KnowledgeBase.default(), CollectOptions(workers=joblib.cpu_count(), only="describe"))
        collection.survey(list(self._sources.values()))
        firsts: dict[str, DatasetRecord] = {}
        for record in spread_over_families(filter(suits, collection.datasets)):
            if not is_portfolio_family(record.provenance.family):
                firsts.setdefault(record.provenance.family, record)
        self.records, self._folder = list(firsts.values())[::-1][:count], given.results.with_suffix(".unseen")

    def dataset(self, record: DatasetRecord) -> Dataset:
        return self._sources[record.provenance.name].fetch()[1]

    def hide_families(self) -> KnowledgeBase:
        """A copy of the knowledge base without them, kept beside the results. A model of it answers from then on."""
        base, home = self._folder / "base", self._folder / "home"
        knowledge = KnowledgeBase(base, None)
        if not home.exists():
            whole, families = KnowledgeBase.default(), {record.provenance.family for record in self.records}
            kept = {key: d for key, d in whole.datasets().items() if d.provenance.family not in families}
            parts: dict[Kind, list[Any]] = {
                "datasets": list(kept.values()),
                "measurements": [record for record in whole.measurements() if record.dataset in kept],
                "descriptions": [record for record in whole.descriptions() if record.dataset in kept],
            }
            for kind, records in parts.items():
                add_shard(base, kind, records)
            promote(train(build_examples(knowledge), read_portfolio(), threads=joblib.cpu_count()), {}, home)
        os.environ["ADVISOR_HOME"] = str(home)
        return knowledge
