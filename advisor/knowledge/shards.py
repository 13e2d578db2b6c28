"""The shipped part of the knowledge base: Parquet shards, which are added and never rewritten."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from advisor.errors import StoreError
from advisor.knowledge.records import FORMAT_VERSION, Kind, Record, from_table, is_skip, to_table


def _shard_paths(folder: Path, kind: Kind) -> list[Path]:
    return sorted((folder / "knowledge" / kind).glob("*.parquet"))


def shard_tables(folder: Path, kind: Kind, columns: list[str] | None = None) -> Iterator[pa.Table]:
    """Oldest first."""
    for path in _shard_paths(folder, kind):
        table = pq.ParquetFile(path).read(columns)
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
    varied = [f"{name}.list.element" for name in ("average_precision", "log_loss", "fit_seconds", "predict_seconds")]
    pq.write_table(
        table, unfinished, compression="zstd", compression_level=19, use_dictionary=False, use_byte_stream_split=varied
    )
    return unfinished.replace(path)


def add_missing(folder: Path, kind: Kind, records: list[Record]) -> int:
    """Add a shard of the records that the folder lacks, or has only as skips. Returns their number."""
    present = {record.key: record for record in read_shards(folder, kind)}
    missing = [r for r in records if r.key not in present or (is_skip(present[r.key]) and not is_skip(r))]
    if missing:
        add_shard(folder, kind, missing)
    return len(missing)
