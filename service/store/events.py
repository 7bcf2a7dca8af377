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


def happened_at(event: Event) -> float:
    """Unix time, by the camera's frames where there are any; it may have been stored later."""
    data = event["data"]
    stored = datetime.fromisoformat(event["time"]).timestamp()
    return float(data.get("settled_at") or data.get("at") or stored)


def iso_time(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class EventLog:
    def __init__(self, database: Database) -> None:
        self._database = database

    def has(self, key: str) -> bool:
        return bool(self._database.value("SELECT 1 FROM events WHERE key = ?", key))

    def append(
        self, key: str, kind: str, source: str, data: dict[str, Any],
        gallery_version: int | None = None, still: bytes = b"",
    ) -> bool:  # fmt: skip
        """Within the caller's transaction. A repeated key stores nothing, and returns False."""
        if self.has(key):  # an insert that is ignored would still use up a sequence number
            return False
        nameless = data | {"person": None, "person_id": None} if kind in DECISIONS else data
        person_id = data["person_id"] if kind in DECISIONS else None
        now = time.time()
        sequence = self._database.run(
            "INSERT INTO events (id, key, type, source, time, person_id, gallery_version, data,"
            " camera) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            str(ULID()), key, kind, source, now, person_id, gallery_version,
            json.dumps(nameless), data.get("camera"),
        ).lastrowid  # fmt: skip
        if still:
            self._database.run("INSERT INTO stills VALUES (?, ?, ?)", sequence, now, still)
        return True

    def last_sequence(self) -> int:
        """Also if that event has been removed."""
        query = "SELECT seq FROM sqlite_sequence WHERE name = 'events'"
        return int(self._database.value(query) or 0)

    def since(self, sequence: int) -> Iterator[Event]:
        """CloudEvents after that number, read a page at a time so that no lock is held long."""
        while page := self.where("sequence > ? ORDER BY sequence LIMIT ?", sequence, PAGE):
            yield from page
            sequence = int(page[-1]["sequence"])

    def following(self, sequence: int) -> Iterator[Event | range]:
        """The same, and the numbers of any that have been removed, in their place."""
        last = self.last_sequence()
        for event in self.since(sequence):
            if (number := int(event["sequence"])) > sequence + 1:
                yield range(sequence + 1, number)
            yield event
            sequence = number
        if sequence < last:
            yield range(sequence + 1, last + 1)

    def where(self, condition: str, *values: object, index: str | None = None) -> list[Event]:
        rows = self._database.run(
            "SELECT sequence, events.id, type, source, time, log, person_id, name, data"
            f" FROM events {f'INDEXED BY {index}' if index else ''} CROSS JOIN site"
            f" LEFT JOIN people ON people.id = person_id WHERE {condition}",
            *values,
        )
        return [
            {
                "specversion": "1.0",
                "id": event_id,
                "source": source,
                "type": TYPE_PREFIX + kind,
                "time": iso_time(at),
                "sequence": f"{sequence:020}",
                "log": log,
                "data": json.loads(data)
                | ({"person": name, "person_id": person} if person else {}),
            }
            for sequence, event_id, kind, source, at, log, person, name, data in rows
        ]

    def camera_state(self, camera: str) -> str | None:
        """The latest of its `camera_up` and `camera_down`."""
        latest = "(SELECT max(sequence) FROM events WHERE camera = ?1 AND type = 'camera_{}')"
        both = f"({latest.format('up')}, {latest.format('down')})"
        query = f"SELECT type FROM events WHERE sequence IN {both} ORDER BY sequence DESC"
        state: str | None = self._database.value(query, camera)
        return state

    def still(self, sequence: int) -> bytes | None:
        """A small thermal JPEG."""
        query = "SELECT jpeg FROM stills WHERE sequence = ?"
        found: bytes | None = self._database.value(query, sequence)
        return found
