"""The log of events. A row holds a person's id, and their name is joined to it on reading."""

import json
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

from ulid import ULID

from thermogait.service.store.database import Database

Event = dict[str, Any]
TYPE_PREFIX = "thermogait."
DECISIONS = ("match", "unknown", "insufficient")
PAGE = 1000


def source_of(site: str, camera: str | None = None) -> str:
    return f"/{quote(site, safe='')}" + (f"/{camera}" if camera else "")


def topic_of(event: Event) -> str:
    return f"{kind_of(event)}/{event['data'].get('camera', '')}/"


def kind_of(event: Event) -> str:
    return str(event["type"]).removeprefix(TYPE_PREFIX)


class EventLog:
    def __init__(self, database: Database) -> None:
        self._database = database

    def has(self, key: str) -> bool:
        return bool(self._database.value("SELECT 1 FROM events WHERE key = ?", key))

    def append(
        self, key: str, kind: str, source: str, data: dict[str, Any],
        gallery_version: int | None = None,
    ) -> bool:  # fmt: skip
        """Within the caller's transaction. A repeated key stores nothing, and returns False."""
        if self.has(key):  # an insert that is ignored would still use up a sequence number
            return False
        nameless = data | {"person": None, "person_id": None} if kind in DECISIONS else data
        person_id = data["person_id"] if kind in DECISIONS else None
        self._database.run(
            "INSERT INTO events (id, key, type, source, time, person_id, gallery_version, data)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            str(ULID()), key, kind, source, time.time(), person_id, gallery_version,
            json.dumps(nameless),
        )  # fmt: skip
        return True

    def last_sequence(self) -> int:
        return int(self._database.value("SELECT coalesce(max(sequence), 0) FROM events"))

    def since(self, sequence: int) -> Iterator[Event]:
        """CloudEvents after that number, read a page at a time so that no lock is held long."""
        while rows := self._database.run(
            "SELECT sequence, events.id, type, source, time, log, person_id, name, data"
            " FROM events CROSS JOIN site LEFT JOIN people ON people.id = person_id"
            " WHERE sequence > ? ORDER BY sequence LIMIT ?",
            sequence, PAGE,
        ).fetchall():  # fmt: skip
            for sequence, event_id, kind, source, at, log, person_id, name, stored in rows:
                data = json.loads(stored)
                if person_id:
                    data |= {"person": name, "person_id": person_id}
                moment = datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds")
                yield {
                    "specversion": "1.0",
                    "id": event_id,
                    "source": source,
                    "type": TYPE_PREFIX + kind,
                    "time": moment.replace("+00:00", "Z"),
                    "sequence": f"{sequence:020}",
                    "log": log,
                    "data": data,
                }
