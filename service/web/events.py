"""Events: searched, streamed, reviewed and exported."""

import asyncio
import itertools
import json
import time
from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import APIRouter, Body, Header, HTTPException, Query, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse

from thermogait.service import export
from thermogait.service.site import Site
from thermogait.service.store import search
from thermogait.service.store.audit import FIELDS, Audit
from thermogait.service.store.database import Database
from thermogait.service.store.events import EventLog
from thermogait.service.web.context import Actor, Sequence, Store, TheSite, download
from thermogait.service.web.guard import account_of

POLL, KEEP_ALIVE, RECHECK = 0.1, 15.0, 2.0  # seconds
BATCH = 200
PLACE = r"^([0-9A-F]+/)?\d{1,20}$"
router = APIRouter(prefix="/api", tags=["events"])
Search = Annotated[search.Search, Query()]


@router.get("/events")
def list_events(wanted: Search, database: Store) -> JSONResponse:
    """Newest first. For the next page, give the last one's sequence as `before`."""
    return JSONResponse(search.find(database, wanted))


@router.get("/events.csv")
def export_events(wanted: Search, database: Store, actor: Actor) -> StreamingResponse:
    """All that match, whatever the `limit`."""
    Audit(database).note(actor, "export events", wanted.person_id)
    rows = map(export.event_row, search.find_all(database, wanted))
    return StreamingResponse(
        export.as_csv(export.EVENT_COLUMNS, rows), 200, download("events.csv"), "text/csv"
    )


@router.get("/events/{sequence}/still")
def still(sequence: Sequence, database: Store) -> Response:
    if (picture := EventLog(database).still(sequence)) is None:
        raise HTTPException(404, "It has no still, or that has been removed.")
    return Response(picture, media_type="image/jpeg")


@router.put("/events/{sequence}/review", status_code=204)
def review(
    sequence: Sequence, database: Store, actor: Actor,
    review: Annotated[search.Review | None, Body(embed=True)] = None,
) -> None:  # fmt: skip
    """Say whether a decision was right. Null takes that back."""
    with database.transaction():
        if not search.set_review(database, sequence, review):
            raise HTTPException(404, "There is no such decision.")
        Audit(database).note(actor, "review", None, f"event {sequence}: {review or 'undone'}")


@router.put("/events/{sequence}/hold", status_code=204)
def hold(
    sequence: Sequence, held: Annotated[bool, Body(embed=True)], database: Store, actor: Actor
) -> None:
    """Keep an event and its still past retention, or let them go."""
    with database.transaction():
        if not search.set_held(database, sequence, held):
            raise HTTPException(404, "There is no such event.")
        Audit(database).note(actor, "hold" if held else "release", None, f"event {sequence}")


@router.get("/reviews")
def reviews(database: Store) -> dict[str, dict[str, Any]]:
    """The site's own error figures, over the events that it still has."""
    return search.tally(database)


@router.get("/audit", tags=["audit"])
def audit(
    database: Store,
    before: Annotated[int, Query(ge=0, le=search.LAST)] = search.LAST,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
) -> list[dict[str, Any]]:
    return Audit(database).page(before, limit)


@router.get("/audit.csv", tags=["audit"])
def export_audit(database: Store, actor: Actor) -> StreamingResponse:
    Audit(database).note(actor, "export audit")
    return StreamingResponse(
        export.as_csv(FIELDS, Audit(database).all()), 200, download("audit.csv"), "text/csv"
    )


@router.get("/stream")
def stream(
    request: Request, site: TheSite, database: Store,
    last_event_id: Annotated[str | None, Header(pattern=PLACE)] = None,
    since: Annotated[str | None, Query(pattern=PLACE)] = None,
    wait: bool = True,
) -> StreamingResponse:  # fmt: skip
    """Server-sent events after `Last-Event-ID`, else after `since`, else from now on.

    One called `gap` gives the `first` and `last` numbers of events that have been removed.
    """
    log, restored_at = database.run("SELECT log, restored_at_sequence FROM site").fetchone()
    last = EventLog(database).last_sequence()
    their_log, _, number = (last_event_id or since or str(last)).rpartition("/")
    # Another log shares with this one only what the backup held.
    sequence = min(int(number), last if their_log in ("", log) else restored_at)
    messages = _messages(request, site, database, log, sequence, wait)
    return StreamingResponse(messages, 200, {"X-Accel-Buffering": "no"}, "text/event-stream")


async def _messages(
    request: Request, site: Site, database: Database, log: str, sequence: int, wait: bool
) -> AsyncIterator[str]:
    yield f"retry: 1000\nid: {log}/{sequence}\n\n"
    spoke_at = checked_at = time.monotonic()
    while True:
        batch = []
        for item in itertools.islice(EventLog(database).following(sequence), BATCH):
            if isinstance(item, range):
                sequence, name, data = (
                    item[-1],
                    "event: gap\n",
                    {"first": item[0], "last": item[-1]},
                )
            else:
                sequence, name, data = int(item["sequence"]), "", item
            batch.append(f"{name}id: {log}/{sequence}\ndata: {json.dumps(data)}\n\n")
        now = time.monotonic()
        if now - checked_at > RECHECK:  # an account that is removed hears no more
            checked_at = now
            if account_of(site, request) is None:
                return
        if batch or now - spoke_at > KEEP_ALIVE:
            yield "".join(batch) or ": still here\n\n"
            spoke_at = now
        elif not wait:
            return
        await asyncio.sleep(0 if batch else POLL)
