"""Opening the database, and bringing its format up to date."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from thermogait.service.errors import UserError

BUSY_TIMEOUT = 3.0  # seconds to wait for another writer

# Format N is the first N of these. A released one is never edited.
MIGRATIONS = (
    """
    CREATE TABLE site (log TEXT NOT NULL, gallery_version INTEGER NOT NULL);
    INSERT INTO site VALUES (hex(randomblob(13)), 0);
    CREATE TABLE people (
        id TEXT PRIMARY KEY,
        name TEXT NOT NULL UNIQUE,
        enrolled_at REAL NOT NULL,
        expires_at REAL
    );
    CREATE TABLE walks (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        person_id TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
        basis TEXT NOT NULL,
        enrolled_at REAL NOT NULL,
        digest TEXT NOT NULL,
        periods INTEGER NOT NULL,
        headings TEXT NOT NULL,
        geometry TEXT NOT NULL,
        silhouettes BLOB NOT NULL,
        UNIQUE (person_id, digest)
    );
    CREATE INDEX walks_by_digest ON walks (digest);
    CREATE TABLE embeddings (
        walk_id INTEGER PRIMARY KEY REFERENCES walks ON DELETE CASCADE,
        model TEXT NOT NULL,
        headings BLOB NOT NULL,
        paces BLOB NOT NULL,
        vectors BLOB NOT NULL
    );
    CREATE TABLE events (
        sequence INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL,
        key TEXT NOT NULL UNIQUE,
        type TEXT NOT NULL,
        source TEXT NOT NULL,
        time REAL NOT NULL,
        person_id TEXT REFERENCES people ON DELETE SET NULL,
        gallery_version INTEGER,
        data TEXT NOT NULL
    );
    CREATE INDEX events_by_person ON events (person_id) WHERE person_id IS NOT NULL
    """,
    """
    CREATE TABLE faces (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        person_id TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
        basis TEXT NOT NULL,
        enrolled_at REAL NOT NULL,
        digest TEXT NOT NULL UNIQUE,
        eyes_apart REAL NOT NULL,
        chip BLOB NOT NULL
    );
    CREATE INDEX faces_by_person ON faces (person_id)
    """,
)


class Database:
    """One connection, for one thread."""

    def __init__(self, path: Path) -> None:
        self._path = path
        if not path.exists():
            path.touch(mode=0o600)  # SQLite gives its log files the same mode
        self._connection = sqlite3.connect(path, BUSY_TIMEOUT, isolation_level=None)
        if self._format() > len(MIGRATIONS):
            self.close()
            raise UserError(f"{path} was written by a newer thermogait. Upgrade to open it.")
        for pragma in (
            "journal_mode=WAL",
            "synchronous=FULL",
            "secure_delete=ON",
            "foreign_keys=ON",
        ):
            self.run(f"PRAGMA {pragma}")
        if self._format() < len(MIGRATIONS):
            self._migrate()

    def run(self, statement: str, *values: object) -> sqlite3.Cursor:
        return self._connection.execute(statement, values)

    def value(self, query: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        row = self.run(query, *values).fetchone()
        return None if row is None else row[0]

    @contextmanager
    def transaction(self, write: bool = True) -> Iterator[None]:
        """All of it is stored, or none; and all that it reads is of one moment."""
        self.run("BEGIN IMMEDIATE" if write else "BEGIN")
        with self._connection:
            yield

    def scrub(self) -> None:
        """Empty the write-ahead log, which still holds pages of what was deleted."""
        if self.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            raise UserError(
                f"It is deleted, but a copy stays in {self._path.name}-wal while another program "
                "is reading the database. Close that program and restart the service."
            )

    def close(self) -> None:
        self._connection.close()

    def _format(self) -> int:
        return int(self.value("PRAGMA user_version"))

    def _migrate(self) -> None:
        backup = self._path.with_name(f"{self._path.name}.before-upgrade")
        if self._format():
            backup.touch(mode=0o600)
            with closing(sqlite3.connect(backup)) as copy:
                self._connection.backup(copy)
        with self.transaction():
            for migration in MIGRATIONS[self._format() :]:
                for statement in migration.split(";"):
                    self.run(statement)
            self.run(f"PRAGMA user_version = {len(MIGRATIONS)}")
        backup.unlink(missing_ok=True)  # or it would keep people who are later erased
