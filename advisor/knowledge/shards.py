"""The shipped part of the knowledge base: Parquet shards, in which a later record overrules an earlier one."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from advisor.errors import StoreError
from advisor.knowledge.records import FORMAT_VERSION, DatasetRecord, Kind, Record, completeness, from_table, to_table

_VARIED = ("average_precision", "log_loss", "rmse", "mae", "r2", "fit_seconds", "predict_seconds")


def _shard_paths(folder: Path, kind: Kind) -> list[Path]:
    return sorted((folder / "knowledge" / kind).glob("*.parquet"))


def shard_tables(folder: Path, kind: Kind, columns: list[str] | None = None) -> Iterator[pa.Table]:
    """Oldest first."""
    for path in _shard_paths(folder, kind):
        file = pq.ParquetFile(path)
        table = file.read(columns and [name for name in columns if name in file.schema_arrow.names])
        if (version := int(table.schema.metadata[b"format_version"])) > FORMAT_VERSION:
            raise StoreError("newer_format", f"{path} has format {version}. Upgrade tune-advisor.")
        yield table


def read_shards(folder: Path, kind: Kind) -> list[Record]:
    return [record for table in shard_tables(folder, kind) for record in from_table(kind, table)]


def add_shard(folder: Path, kind: Kind, records: list[Record]) -> Path:
    number = 1 + max((int(path.stem) for path in _shard_paths(folder, kind)), default=0)
    path = folder / "knowledge" / kind / f"{number:04d}.parquet"
    path.parent.mkdir(parents=True, exist_ok=True)
    table = to_table(kind, sorted(records, key=lambda record: record.key))
    table = table.replace_schema_metadata({"format_version": str(FORMAT_VERSION)})
    unfinished = path.with_suffix(".part")
    # Columns with few repeated values pack better byte by byte.
    varied = [f"{name}.list.element" for name in _VARIED]
    pq.write_table(
        table, unfinished, compression="zstd", compression_level=19, use_dictionary=False, use_byte_stream_split=varied
    )
    return unfinished.replace(path)


def _adds_to(record: Record, present: Record | None) -> bool:
    if present is None or completeness(record) > completeness(present):
        return True
    return isinstance(record, DatasetRecord) and bool(record.splitting) and record != present


def add_missing(folder: Path, kind: Kind, records: list[Record]) -> int:
    """Add a shard of the records that the folder lacks, or has only in part. Returns their number."""
    present = {record.key: record for record in read_shards(folder, kind)}
    missing = [record for record in records if _adds_to(record, present.get(record.key))]
    if missing:
        add_shard(folder, kind, missing)
    return len(missing)


def replace_shards(folder: Path, kind: Kind, records: list[Record]) -> None:
    earlier = _shard_paths(folder, kind)
    add_shard(folder, kind, records)
    for path in earlier:
        path.unlink()
