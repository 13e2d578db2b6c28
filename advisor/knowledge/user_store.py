"""The user's part of the knowledge base: one SQLite file. Each write is one transaction."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import pyarrow as pa

from advisor.errors import StoreError
from advisor.knowledge.records import FORMAT_VERSION, KINDS, Kind, Record, from_table, to_table

_SCHEMA = "CREATE TABLE IF NOT EXISTS records (kind TEXT, key TEXT, arrow BLOB NOT NULL, PRIMARY KEY (kind, key))"


def _to_bytes(record: Record) -> bytes:
    table, sink = to_table(KINDS[type(record)], [record]), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()


class UserStore:
    """Nothing is created until the first write."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.path = home / "knowledge.sqlite"

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=60)) as connection, connection:
                version = connection.execute("PRAGMA user_version").fetchone()[0]
                if version > FORMAT_VERSION:
                    raise StoreError("newer_format", f"{self.path} has format {version}. Upgrade tune-advisor.")
                if version == 0:
                    connection.execute(_SCHEMA)
                    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
                connection.execute("PRAGMA secure_delete = ON")
                yield connection
        except (sqlite3.DatabaseError, OSError) as error:
            message = f"Can't use the store {self.path}: {error}. Restore it, or set ADVISOR_HOME to another folder."
            raise StoreError("store_unusable", message) from error

    def add(self, *records: Record) -> None:
        rows = [(KINDS[type(record)], json.dumps(record.key), _to_bytes(record)) for record in records]
        with self._transaction() as connection:
            connection.executemany("INSERT OR REPLACE INTO records VALUES (?, ?, ?)", rows)

    def remove(self, *records: Record) -> None:
        rows = [(KINDS[type(record)], json.dumps(record.key)) for record in records]
        with self._transaction() as connection:
            connection.executemany("DELETE FROM records WHERE kind = ? AND key = ?", rows)

    def compact(self) -> None:
        """Rewrite the file, so that no scrap of a removed record stays in it."""
        with self._transaction() as connection:
            connection.execute("VACUUM")

    def read(self, kind: Kind, key_part: str = "") -> list[Record]:
        if not self.path.exists():
            return []
        with self._transaction() as connection:
            query = "SELECT arrow FROM records WHERE kind = ? AND instr(key, ?)"
            rows = connection.execute(query, [kind, key_part]).fetchall()
        return [record for (blob,) in rows for record in from_table(kind, pa.ipc.open_stream(blob).read_all())]
