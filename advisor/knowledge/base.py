"""The shipped shards and the user's store, read as one."""

from pathlib import Path
from typing import Any

from advisor.algorithms import ALGORITHMS
from advisor.features.description import FEATURE_VERSION
from advisor.knowledge.locations import home_folder, shipped_folder
from advisor.knowledge.records import DatasetRecord, DescriptionRecord, Kind, Reject, completeness
from advisor.knowledge.shards import read_shards
from advisor.knowledge.user_store import UserStore
from advisor.trials.candidate import fingerprint
from advisor.trials.measurement import Measurement


def is_current(measurement: Measurement, dataset: DatasetRecord | None) -> bool:
    """Whether measuring again would give the same scores."""
    if dataset is None:
        return False
    return measurement.fingerprint == fingerprint(ALGORITHMS[measurement.algorithm], dataset.shape, dataset.splitting)


class KnowledgeBase:
    """Of two records with one key the later counts, and the user's come last. Either part may be left out."""

    def __init__(self, shipped: Path | None, home: Path | None) -> None:
        self.shipped = shipped
        self.home = home

    @classmethod
    def default(cls) -> KnowledgeBase:
        return cls(shipped_folder(), home_folder())

    @property
    def store(self) -> UserStore:
        assert self.home is not None, "this knowledge base has no user's part"
        return UserStore(self.home)

    def _read(self, kind: Kind) -> list[Any]:
        records = read_shards(self.shipped, kind) if self.shipped else []
        records += self.store.read(kind) if self.home else []
        by_key = {record.key: record for record in sorted(records, key=completeness)}
        return [by_key[key] for key in sorted(by_key)]

    def datasets(self) -> dict[str, DatasetRecord]:
        return {record.content_hash: record for record in self._read("datasets")}

    def shipped_datasets(self) -> dict[str, DatasetRecord]:
        return KnowledgeBase(self.shipped, None).datasets()

    def all_measurements(self) -> list[Measurement]:
        """The outdated ones too."""
        return self._read("measurements")

    def measurements(self, datasets: dict[str, DatasetRecord] | None = None) -> list[Measurement]:
        """The current ones, by what is known of the `datasets`. One that was lengthened is there once."""
        datasets = datasets or self.datasets()
        current = (m for m in self.all_measurements() if is_current(m, datasets.get(m.dataset)))
        longest = {(m.dataset, m.algorithm, m.repeat, m.sampler): m for m in sorted(current, key=completeness)}
        return [longest[key] for key in sorted(longest)]

    def descriptions(self) -> list[DescriptionRecord]:
        return self._read("descriptions")

    def undescribed(self) -> dict[str, list[Measurement]]:
        """For each dataset, the measurements whose algorithm is not probed on it in this feature version."""
        described = {record.key for record in self.descriptions()}
        missing: dict[str, list[Measurement]] = {}
        for m in self.measurements():
            if m.gives_labels and (m.dataset, FEATURE_VERSION, m.algorithm) not in described:
                missing.setdefault(m.dataset, []).append(m)
        return missing

    def rejects(self) -> list[Reject]:
        return self._read("rejects")
