"""The shipped shards and the user's store, read as one."""

from pathlib import Path
from typing import Any

from advisor.features.description import FEATURE_VERSION
from advisor.knowledge.locations import home_folder, shipped_folder
from advisor.knowledge.records import DatasetRecord, DescriptionRecord, Kind, Reject, is_skip
from advisor.knowledge.shards import read_shards
from advisor.knowledge.user_store import UserStore
from advisor.trials.measurement import PROTOCOL_VERSION, Measurement


class KnowledgeBase:
    """Of two records with one key the later counts, and the user's come last. Either part may be left out."""

    def __init__(self, shipped: Path | None, home: Path | None) -> None:
        self.shipped = shipped
        self.home = home

    @classmethod
    def default(cls) -> "KnowledgeBase":
        return cls(shipped_folder(), home_folder())

    @property
    def store(self) -> UserStore:
        assert self.home is not None, "this knowledge base has no user's part"
        return UserStore(self.home)

    def _read(self, kind: Kind) -> list[Any]:
        records = read_shards(self.shipped, kind) if self.shipped else []
        records += self.store.read(kind) if self.home else []
        # A skip only says that nothing was measured, so it never hides a measurement.
        records.sort(key=lambda record: not is_skip(record))
        by_key = {record.key: record for record in records}
        return [by_key[key] for key in sorted(by_key)]

    def datasets(self) -> dict[str, DatasetRecord]:
        return {record.content_hash: record for record in self._read("datasets")}

    def shipped_datasets(self) -> dict[str, DatasetRecord]:
        return KnowledgeBase(self.shipped, None).datasets()

    def measurements(self) -> list[Measurement]:
        return [record for record in self._read("measurements") if record.protocol == PROTOCOL_VERSION]

    def descriptions(self) -> list[DescriptionRecord]:
        return self._read("descriptions")

    def undescribed(self) -> dict[str, list[str]]:
        """For each dataset, the algorithms that are measured on it but not probed in this feature version."""
        described = {record.key for record in self.descriptions()}
        missing: dict[str, list[str]] = {}
        for m in self.measurements():
            if m.gives_labels and (m.dataset, FEATURE_VERSION, m.algorithm) not in described:
                missing.setdefault(m.dataset, []).append(m.algorithm)
        return missing

    def rejects(self) -> list[Reject]:
        return self._read("rejects")
