"""Finding events, newest first, and what people have said of them."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from thermogait.service.settings.sinks import Kind
from thermogait.service.store.database import Database
from thermogait.service.store.events import DECISIONS, Event, EventLog

Review = Literal["confirmed", "rejected"]
UnixTime = Annotated[float | None, Field(description="Unix time")]
LAST = 2**63 - 1


class Search(BaseModel, extra="forbid", allow_inf_nan=False):
    camera: str | None = None
    type: Kind | None = None
    person_id: str | None = None
    review: Review | None = None
    held: bool = False
    start: UnixTime = None
    end: UnixTime = None
    before: Annotated[int, Field(ge=0, le=LAST, description="A sequence number")] = LAST
    limit: Annotated[int, Field(ge=1, le=1000)] = 50

    @property
    def index(self) -> str | None:
        """The one that leaves the fewest rows to look at; SQLite has no statistics to tell."""
        choices = {
            "events_held": self.held,
            "events_by_review": self.review,
            "events_by_person": self.person_id,
            "events_by_camera_and_type": self.camera and self.type,
            "events_by_camera": self.camera,
            "events_by_type": self.type,
        }
        return next((index for index, fits in choices.items() if fits), None)


def find(database: Database, search: Search) -> list[Event]:
    """Each has `review`, `held` and whether it has a `still`, beside its CloudEvents fields."""
    first, before = 0, search.before
    # Numbers follow time, so times become a range of numbers, which every index is ordered by.
    at_or_after = "SELECT sequence FROM events WHERE time >= ? ORDER BY time LIMIT 1"
    if search.start is not None:
        first = database.value(at_or_after, search.start) or LAST
    if search.end is not None:
        before = min(before, database.value(at_or_after, search.end) or LAST)
    equal = {n: v for n in ("camera", "type", "person_id", "review") if (v := getattr(search, n))}
    tests = ["sequence >= ?", "sequence < ?", *(f"{name} = ?" for name in equal)]
    events = EventLog(database).where(
        " AND ".join(tests + ["held"] * search.held) + " ORDER BY sequence DESC LIMIT ?",
        first, before, *equal.values(), search.limit, index=search.index,
    )  # fmt: skip
    for event in events:
        review, held, still = database.run(
            "SELECT review, held, stills.time FROM events LEFT JOIN stills USING (sequence)"
            " WHERE sequence = ?",
            int(event["sequence"]),
        ).fetchone() or (None, False, None)
        event |= {"review": review, "held": bool(held), "still": still is not None}
    return events


def find_all(database: Database, search: Search) -> Iterator[Event]:
    search = search.model_copy(update={"limit": 1000})
    while page := find(database, search):
        yield from page
        search.before = int(page[-1]["sequence"])


def set_review(database: Database, sequence: int, review: Review | None) -> bool:
    """Whether there is such a decision."""
    statement = "UPDATE events SET review = ? WHERE sequence = ? AND type IN (?, ?, ?)"
    return bool(database.run(statement, review, sequence, *DECISIONS).rowcount)


def set_held(database: Database, sequence: int, held: bool) -> bool:
    return bool(
        database.run("UPDATE events SET held = ? WHERE sequence = ?", held, sequence).rowcount
    )


def tally(database: Database) -> dict[str, dict[str, Any]]:
    """How many decisions of each kind were confirmed and rejected."""
    counts = {kind: {"confirmed": 0, "rejected": 0} for kind in DECISIONS}
    for review, kind, count in database.run(
        "SELECT review, type, count(*) FROM events INDEXED BY events_by_review"
        " WHERE review IS NOT NULL GROUP BY review, type"
    ):
        counts[kind][review] = count
    return counts
