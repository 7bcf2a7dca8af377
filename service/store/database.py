"""Opening the database, and bringing its format up to date."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self

from thermogait.service.errors import UserError
from thermogait.service.store.migrations import MIGRATIONS

BUSY_TIMEOUT = 3.0  # seconds to wait for another writer


class Database:
    """One connection, for one thread at a time."""

    def __init__(self, path: Path) -> None:
        self._path = path
        if not path.exists():
            path.touch(mode=0o600)  # SQLite gives its log files the same mode
        self._connection = sqlite3.connect(
            path, BUSY_TIMEOUT, isolation_level=None, check_same_thread=False
        )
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

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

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

    def copy_to(self, path: Path) -> None:
        """As of one moment, while others go on writing."""
        path.touch(mode=0o600)
        with closing(sqlite3.connect(path)) as copy:
            self._connection.backup(copy)
            copy.execute("PRAGMA journal_mode=DELETE")  # so that it is one file

    def close(self) -> None:
        self._connection.close()

    def _format(self) -> int:
        return int(self.value("PRAGMA user_version"))

    def _migrate(self) -> None:
        backup = self._path.with_name(f"{self._path.name}.before-upgrade")
        if self._format():
            self.copy_to(backup)
        with self.transaction():
            for migration in MIGRATIONS[self._format() :]:
                for statement in migration.split(";"):
                    self.run(statement)
            self.run(f"PRAGMA user_version = {len(MIGRATIONS)}")
        backup.unlink(missing_ok=True)  # or it would keep people who are later erased
