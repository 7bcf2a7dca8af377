"""Opening the database, and bringing its format up to date."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self

from thermogait.service.errors import UserError
from thermogait.service.store.migrations import MIGRATIONS

BUSY_TIMEOUT, MIGRATION_TIMEOUT = 3, 120  # seconds to wait for another writer


class Database:
    """One connection, for one thread at a time."""

    def __init__(self, path: Path) -> None:
        self._path, self._backup = path, path.with_name(f"{path.name}.before-upgrade")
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
            self.run(f"PRAGMA busy_timeout = {1000 * MIGRATION_TIMEOUT}")
            self._migrate()
            self.run(f"PRAGMA busy_timeout = {1000 * BUSY_TIMEOUT}")
        self._backup.unlink(missing_ok=True)  # or it would keep people who are later erased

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
        _copy(self._connection, path)

    def close(self) -> None:
        self._connection.close()

    def _format(self) -> int:
        return int(self.value("PRAGMA user_version"))

    def _migrate(self) -> None:
        with self.transaction():  # several processes start at once, and one of them does it
            if 0 < self._format() < len(MIGRATIONS):
                with closing(sqlite3.connect(self._path)) as before:
                    _copy(before, self._backup)
            for migration in MIGRATIONS[self._format() :]:
                for statement in migration.split(";"):
                    self.run(statement)
            self.run(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _copy(source: sqlite3.Connection, path: Path) -> None:
    path.unlink(missing_ok=True)
    path.touch(mode=0o600)
    with closing(sqlite3.connect(path)) as copy:
        copy.execute("PRAGMA journal_mode=OFF")  # it is new, so there is nothing to roll back to
        source.backup(copy)
        copy.execute("PRAGMA journal_mode=DELETE")  # so that it is one file
