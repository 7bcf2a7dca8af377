"""Copying a site's database out, and bringing it back."""

import shutil
import sqlite3
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from thermogait.service import protection
from thermogait.service.errors import UserError
from thermogait.service.site import DATABASE, RUN, Site
from thermogait.service.store.audit import Audit
from thermogait.service.store.database import Database
from thermogait.service.store.events import EventLog
from thermogait.service.store.people import People


def back_up(site: Site, actor: str, out: Path) -> None:
    partial = out.with_name(f"{out.name}.partial")
    try:
        with site.database() as database:
            Audit(database).note(actor, "backup")
            database.copy_to(partial)
        partial.rename(out)
    finally:
        partial.unlink(missing_ok=True)


def restore(site: Site, actor: str, backup: Path, confirm: Callable[[list[str]], object]) -> None:
    """The site's database is replaced in one step, once the new one is complete.

    `confirm` is told who is enrolled now and is not in the backup, and may raise.
    """
    _check(backup)
    path, staged = site.folder / DATABASE, site.folder / f"{DATABASE}.restoring"
    with ExitStack() as held:
        for job in {"supervisor-0", *(lock.stem for lock in (site.folder / RUN).glob("*.lock"))}:
            if (lock := site.claim(job)) is None:
                raise UserError("The service is running. Stop it before you restore.")
            held.enter_context(lock)
        for leftover in site.folder.glob(f"{staged.name}*"):
            leftover.unlink()
        held.callback(staged.unlink, missing_ok=True)
        staged.touch(mode=0o600)
        shutil.copyfile(backup, staged)
        with Database(staged) as database:
            last = EventLog(database).last_sequence()
            database.run(
                "UPDATE site SET log = hex(randomblob(13)), restored_at_sequence = ?,"
                " swept_at = strftime('%s')",
                last,
            )
            database.run("UPDATE cursors SET sequence = ?", last)  # or old alerts would go again
            database.run("DELETE FROM sessions")
            lost: list[str] = []
            with suppress(sqlite3.DatabaseError):  # it may be why we are restoring
                lost = _lost(site, database)
                _carry_over(database, path)
            confirm(lost)
            protection.erase_again(site, database)
            Audit(database).note(actor, "restore")
        for suffix in ("-wal", "-shm"):
            path.with_name(path.name + suffix).unlink(missing_ok=True)
        staged.rename(path)


def _lost(site: Site, restored: Database) -> list[str]:
    with site.database() as present:
        names, whose = People(present).names(), "SELECT first_log FROM site"
        if present.value(whose) != restored.value(whose) and (
            names or EventLog(present).last_sequence()
        ):
            raise UserError(
                "That is a backup of another site, and this one is not empty. "
                "Restore it into a new one, made with `thermogait init`."
            )
    kept = People(restored).names()
    return sorted(name for person_id, name in names.items() if person_id not in kept)


def _check(backup: Path) -> None:
    address = f"{backup.resolve(strict=True).as_uri()}?mode=ro"
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(address, uri=True)) as source:
        ours = source.execute("SELECT log, gallery_version FROM site").fetchone()
        if ours and source.execute("PRAGMA quick_check(1)").fetchone() == ("ok",):
            return
    raise UserError(
        f"{backup} is damaged, or is not from `thermogait backup`. Nothing was changed."
    )


def _carry_over(database: Database, present: Path) -> None:
    """A restore must not bring back an account that was removed, nor shorten the audit log."""
    database.run("ATTACH ? AS present", str(present))
    with database.transaction():
        if database.value(
            "SELECT 1 FROM present.audit WHERE action IN ('add user', 'add token')"
            " UNION SELECT 1 FROM present.accounts"
        ):
            database.run("DELETE FROM main.accounts")
            database.run("INSERT INTO main.accounts SELECT * FROM present.accounts")
        database.run(
            "INSERT INTO main.audit SELECT NULL, time, actor, action, person_id, detail"
            " FROM present.audit WHERE time > (SELECT coalesce(max(time), 0) FROM main.audit)"
            " ORDER BY id"
        )
    database.run("DETACH present")
