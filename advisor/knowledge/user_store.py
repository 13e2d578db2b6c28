"""The user's part of the knowledge base: one SQLite file. Each write is one transaction."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from advisor.errors import StoreError
from advisor.knowledge.damage import Damage, warn_once
from advisor.knowledge.files import locked, make_private, replace_file
from advisor.knowledge.records import (
    FORMAT_VERSION,
    KINDS,
    DatasetRecord,
    DescriptionRecord,
    Kind,
    Record,
    from_table,
    to_table,
)
from advisor.text import quoted

_SCHEMA = "CREATE TABLE records (kind TEXT, key TEXT, arrow BLOB NOT NULL, PRIMARY KEY (kind, key))"
_CHECKSUM_MARK = b"crc:"  # it follows the end of the Arrow stream; records of version 0.1.0 have none


def _checksum(stream: bytes) -> bytes:
    return _CHECKSUM_MARK + zlib.crc32(stream).to_bytes(4)


def _to_bytes(record: Record) -> bytes:
    table, sink = to_table(KINDS[type(record)], [record]), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    stream = sink.getvalue().to_pybytes()
    return stream + _checksum(stream)


def _from_bytes(kind: Kind, blob: bytes) -> Record | None:
    """None if it is damaged."""
    if blob[-8:-4] == _CHECKSUM_MARK and blob[-8:] != _checksum(blob[:-8]):
        return None
    with suppress(Exception):  # which one depends on the byte that was hit
        table = pa.ipc.open_stream(blob).read_all()
        table.validate(full=True)
        (record,) = from_table(kind, table)
        if isinstance(record, DescriptionRecord):
            json.loads(record.content)
        return record
    return None


@dataclass(frozen=True)
class _Row:
    kind: Kind
    stored_key: str
    record: Record | None

    @property
    def key(self) -> tuple[Any, ...]:
        if self.record:
            return self.record.key
        with suppress(ValueError, TypeError):
            first, *rest = json.loads(self.stored_key)
            return (str(first), *rest)
        return (str(self.stored_key),)

    @property
    def subject(self) -> str:
        """A dataset's content hash; for a reject, its name."""
        return self.key[0]


class UserStore:
    """Nothing is created until the first write."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.path = home / "knowledge.sqlite"

    def _create(self) -> None:
        """The file appears whole, so an empty one is always damage."""
        with locked(self.home, "knowledge"), closing(sqlite3.connect(":memory:")) as connection:
            if not self.path.exists():
                connection.execute(_SCHEMA)
                connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
                replace_file(self.path, connection.serialize())

    def _unusable(self, cause: object, *, damaged: bool) -> StoreError:
        way_out = "Restore it, move it away to start an empty store," if damaged else "Mend that and try again,"
        message = f"Can't use the store {self.path}: {cause}. {way_out} or set ADVISOR_HOME to another folder."
        return StoreError("store_unusable", message)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            if not self.path.stat().st_size:
                raise self._unusable("the file is empty", damaged=True)
            with closing(sqlite3.connect(self.path, timeout=60)) as connection, connection:
                if (version := connection.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
                    raise StoreError("newer_format", f"{self.path} has format {version}. Upgrade tune-advisor.")
                connection.execute("SELECT kind, key, arrow FROM records LIMIT 0")  # or it is another program's
                make_private(self.path)
                connection.execute("PRAGMA secure_delete = ON")
                yield connection
        except (sqlite3.DatabaseError, OSError) as error:
            name = getattr(error, "sqlite_errorname", "")
            damaged = name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR"))
            raise self._unusable(error, damaged=damaged) from error

    def add(self, *records: Record) -> None:
        rows = [(KINDS[type(record)], json.dumps(record.key), _to_bytes(record)) for record in records]
        if not self.path.exists():
            self._create()
        with self._transaction() as connection:
            connection.executemany("INSERT OR REPLACE INTO records VALUES (?, ?, ?)", rows)
            connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _delete(self, kinds_and_keys: list[tuple[Kind, str]]) -> None:
        if self.path.exists():
            with self._transaction() as connection:
                connection.executemany("DELETE FROM records WHERE kind = ? AND key = ?", kinds_and_keys)

    def remove(self, *records: Record) -> None:
        self._delete([(KINDS[type(record)], json.dumps(record.key)) for record in records])

    def erase_dataset(self, content_hash: str, name: str) -> None:
        """Remove all its records, damaged ones too, and rewrite the file so that no scrap of them stays in it."""
        if not self.path.exists():
            return
        doomed = [row for row in self._rows() if row.subject == (name if row.kind == "rejects" else content_hash)]
        self._delete([(row.kind, row.stored_key) for row in doomed])
        with self._transaction() as connection:
            connection.execute("VACUUM")

    def _rows(self, condition: str = "1", *values: str) -> list[_Row]:
        if not self.path.exists():
            return []
        with self._transaction() as connection:
            query = f"SELECT kind, key, coalesce(CAST(arrow AS BLOB), x'') FROM records WHERE {condition}"
            rows = connection.execute(query, values).fetchall()
        return [_Row(kind, key, _from_bytes(kind, blob)) for kind, key, blob in rows]

    def read(self, kind: Kind, key_part: str = "") -> list[Record]:
        """Leaves out, with a warning, damaged records and those that make no sense without them."""
        rows = self._rows("kind = ? AND instr(key, ?)", kind, key_part)
        if rows and kind != "datasets":
            rows += self._rows("kind = 'datasets'")
        damaged = [row for row in rows if row.record is None]
        for damage in self._damage(damaged, rows):
            warn_once(damage)
        nameless = {row.subject for row in damaged if row.kind == "datasets"}
        # A table's description and its probes are made, and used, together.
        incomplete = {row.key[:2] for row in damaged if row.kind == "descriptions"}
        return [
            row.record
            for row in rows
            if row.record and row.kind == kind and row.subject not in nameless and row.key[:2] not in incomplete
        ]

    def damage(self) -> list[Damage]:
        rows = self._rows()
        return self._damage([row for row in rows if row.record is None], rows)

    def _damage(self, damaged: list[_Row], rows: list[_Row]) -> list[Damage]:
        names = {row.subject: row.record.provenance.name for row in rows if isinstance(row.record, DatasetRecord)}

        def message(row: _Row) -> str:
            name = quoted(names.get(row.subject, row.subject))
            return (
                f"In {self.path}, a record of {name} ({row.kind}) is damaged, and is left out. "
                f"Learn or collect that table again, or run `advisor forget {quoted(row.subject)}`."
            )

        return [Damage(str(self.path), message(row), row.subject) for row in damaged]
