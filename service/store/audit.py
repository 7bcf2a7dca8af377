"""Who did what. A row holds a person's id, so an erased name is gone from here too."""

import getpass
import time
from collections.abc import Iterator
from typing import Any

from thermogait.service.store.database import Database
from thermogait.service.store.events import iso_time

FIELDS = ("id", "time", "actor", "action", "person_id", "person", "detail")
PAGE = 1000


def local_user() -> str:
    return f"{getpass.getuser()} (shell)"


class Audit:
    def __init__(self, database: Database) -> None:
        self._database = database

    def note(self, actor: str, action: str, person_id: str | None = None, detail: str = "") -> None:
        """Within the caller's transaction, if there is one."""
        statement = "INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?)"
        self._database.run(statement, time.time(), actor, action, person_id, detail)

    def page(self, before: int, limit: int, person_id: str | None = None) -> list[dict[str, Any]]:
        """Newest first."""
        rows = self._database.run(
            "SELECT audit.id, time, actor, action, person_id, name, detail"
            " FROM audit LEFT JOIN people ON people.id = person_id"
            " WHERE audit.id < ? AND (? IS NULL OR person_id = ?) ORDER BY audit.id DESC LIMIT ?",
            before, person_id, person_id, limit,
        )  # fmt: skip
        return [dict(zip(FIELDS, row, strict=True)) | {"time": iso_time(row[1])} for row in rows]

    def all(self, person_id: str | None = None) -> Iterator[dict[str, Any]]:
        before = 2**63 - 1
        while page := self.page(before, PAGE, person_id):
            yield from page
            before = page[-1]["id"]
