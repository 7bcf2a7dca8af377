"""Changing and erasing what is held of people, on request and when its time is up."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta, tzinfo
from typing import Any

from thermogait.service.errors import UsageError
from thermogait.service.site import ERASURES, Site
from thermogait.service.store.accounts import Accounts, Kind
from thermogait.service.store.audit import Audit
from thermogait.service.store.database import Database
from thermogait.service.store.events import EventLog, iso_time, source_of
from thermogait.service.store.people import People, clean_name

DAY = 86400
BATCH = 2000  # rows in one transaction, so that no decision waits long
# Seconds by which retention's clock may advance in one sweep. A machine's clock that is set years
# ahead by mistake then leaves someone half a day to notice before a month of events is gone.
FASTEST_SWEEP = 3600


def end_of_day(day: str, zone: tzinfo | None) -> float:
    """The Unix time at which an expiry date is over."""
    try:
        end = datetime.combine(date.fromisoformat(day) + timedelta(1), datetime.min.time(), zone)
        moment = end.timestamp()
    except (ValueError, OverflowError) as error:
        raise UsageError(f"The expiry {day} is not a date such as 2030-12-31.") from error
    if moment <= time.time():
        raise UsageError(f"The expiry {day} is in the past.")
    return moment


def change_person(
    site: Site,
    database: Database,
    actor: str,
    person_id: str,
    name: str | None,
    expires: str | None,
) -> None:
    """`expires` is a date, or "never"."""
    people, audit = People(database), Audit(database)
    with database.transaction():
        if name is not None:
            people.rename(person_id, clean_name(name))
            audit.note(actor, "rename", person_id)
        if expires is not None:
            ends = None if expires == "never" else end_of_day(expires, site.settings.timezone)
            people.set_expiry(person_id, ends)
            audit.note(actor, "set expiry", person_id, expires)
        people.mark_changed()


def erase_person(site: Site, database: Database, actor: str, person_id: str) -> None:
    _remember(site, {"person_id": person_id})
    _forget(site, database, actor, person_id)
    database.scrub()


def erase_events(site: Site, database: Database, actor: str, start: float, end: float) -> int:
    """All that were stored in that time, held or not. Returns how many."""
    end = min(end, time.time())
    _remember(site, {"start": start, "end": end})
    count = _delete(database, "events", "time >= ? AND time < ?", start, end)
    _delete(database, "edge_tracks", "last_seen >= ? AND first_seen < ?", start, end)
    Audit(database).note(
        actor, "erase events", None, f"{count} from {iso_time(start)} to {iso_time(end)}"
    )
    database.scrub()
    return count


def remove_account(site: Site, database: Database, actor: str, kind: Kind, name: str) -> None:
    with database.transaction():
        added_at = Accounts(database).remove(kind, name)
        Audit(database).note(actor, f"remove {kind}", None, name)
    _remember(site, {"account_added_at": added_at})


def erase_again(site: Site, database: Database) -> None:
    """In a database that has come back from a backup."""
    for erasure in _remembered(site):
        if "person_id" in erasure:
            _forget(site, database, "restore", erasure["person_id"])
        elif "account_added_at" in erasure:
            _delete(database, "accounts", "added_at = ?", erasure["account_added_at"])
        else:
            _delete(database, "events", "time >= ? AND time < ?", erasure["start"], erasure["end"])


def sweep(site: Site, database: Database) -> None:
    """Apply retention. What is older than the setting itself counts from when that came."""
    began, swept_at = database.run("SELECT retained_from, swept_at FROM site").fetchone()
    now, days = min(time.time(), swept_at + FASTEST_SWEEP), site.settings.retention

    def cut_off(kept_days: float) -> float:
        return now - kept_days * DAY if now - kept_days * DAY > began else 0

    not_held = "NOT (SELECT held FROM events WHERE events.sequence = stills.sequence)"
    removed = _delete(database, "stills", f"time < ? AND {not_held}", cut_off(days.still_days))
    removed += _delete(database, "events", "time < ? AND NOT held", cut_off(days.event_days))
    removed += _delete(database, "audit", "time < ?", cut_off(days.audit_days))
    _delete(database, "edge_tracks", "last_seen < ?", now - DAY)
    query = "SELECT id FROM people WHERE expires_at < ?"
    for (person_id,) in database.run(query, cut_off(days.expired_days)).fetchall():
        erase_person(site, database, "retention", person_id)
    database.run("UPDATE site SET swept_at = ?", now)
    if removed:
        database.scrub()


def _forget(site: Site, database: Database, actor: str, person_id: str) -> None:
    people = People(database)
    with database.transaction():
        if person_id not in people.names():
            return
        database.run(
            "WITH theirs AS (SELECT key FROM events WHERE person_id = ?)"
            " DELETE FROM stills WHERE sequence IN (SELECT sequence FROM events"
            " WHERE key IN (SELECT key FROM theirs UNION SELECT 'lingering/' || key FROM theirs))",
            person_id,
        )
        people.remove(person_id)
        people.mark_changed()
        data = {"person_id": person_id}
        EventLog(database).append(
            f"erased/{person_id}", "person_erased", source_of(site.name), data
        )
        Audit(database).note(actor, "erase", person_id)


def _delete(database: Database, table: str, condition: str, *values: float) -> int:
    some = f"SELECT rowid FROM {table} WHERE {condition} LIMIT {BATCH}"
    total = 0
    while database.value(some, *values):
        total += database.run(f"DELETE FROM {table} WHERE rowid IN ({some})", *values).rowcount
        time.sleep(0.02)  # SQLite's writers do not queue, so leave the matcher a gap
    return total


def _remember(site: Site, erasure: dict[str, Any]) -> None:
    """Outside the database, since a restore is mostly wanted when that is lost."""
    with (site.folder / ERASURES).open("a") as file:
        file.write(f"\n{json.dumps(erasure)}")  # on a line of its own, even after a power cut
        file.flush()
        os.fsync(file.fileno())


def _remembered(site: Site) -> Iterator[dict[str, Any]]:
    with suppress(FileNotFoundError):
        for line in (site.folder / ERASURES).read_text().splitlines():
            with suppress(ValueError):  # one that was cut short was never carried out
                yield json.loads(line)
