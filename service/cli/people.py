"""`people`."""

import dataclasses
import sys
import time
from contextlib import closing
from datetime import datetime
from typing import Annotated

import typer
from typer import Argument, Option

from thermogait.service.cli import options
from thermogait.service.cli.output import counted, emit, listed, note
from thermogait.service.errors import UsageError, UserError
from thermogait.service.store.people import People, clean_name

Name = Annotated[str, Argument(metavar="NAME")]


def list_people(folder: options.SiteFolder = None, as_json: options.Json = False) -> None:
    """List who is enrolled, with what, and on what basis."""
    site = options.open_site(folder)
    zone = site.settings.timezone
    with closing(site.database()) as database:
        everyone = People(database).all()
    if not everyone:
        note("Nobody is enrolled. Add someone with `thermogait enroll`.")
    width = max((len(person.name) for person in everyone), default=0)
    for person in everyone:
        facts = [counted(person.faces, "face")] if person.faces else []
        if person.walks:
            walked = f"{counted(person.walks, 'walk')}, {counted(person.periods, 'period')}"
            facts = [walked, f"heading {listed(person.headings)}", *facts]
        facts.append(f"basis: {listed(person.basis)}")
        if person.expires_at:
            tense = "expires" if person.expires_at > time.time() else "expired"
            facts.append(f"{tense} {datetime.fromtimestamp(person.expires_at - 1, zone):%Y-%m-%d}")
        emit(dataclasses.asdict(person), as_json, f"{person.name:{width}}  {'; '.join(facts)}")


def set_person(
    name: Name,
    new_name: Annotated[str | None, Option("--name", help="Their new name.")] = None,
    expires: options.Expires = None,
    folder: options.SiteFolder = None,
) -> None:
    """Change a person's name or expiry. `--expires never` lifts an expiry."""
    site = options.open_site(folder)
    if new_name is None and expires is None:
        raise UsageError("Say what to change, with --name or --expires.")
    with closing(site.database()) as database, database.transaction():
        people = People(database)
        person_id = _existing(people, name)
        if new_name is not None:
            people.rename(person_id, clean_name(new_name))
        if expires:
            ends = (
                None if expires == "never" else options.end_of_day(expires, site.settings.timezone)
            )
            people.set_expiry(person_id, ends)
        people.mark_changed()
    note(f"Changed {name}" + (f" to {clean_name(new_name)}." if new_name else "."))


def erase(
    name: Name,
    yes: Annotated[bool, Option("--yes", help="Do not ask.")] = False,
    folder: options.SiteFolder = None,
) -> None:
    """Remove a person's walks, and their name from every event."""
    from thermogait.service.store.events import EventLog, source_of

    site = options.open_site(folder)
    with closing(site.database()) as database:
        people = People(database)
        person_id = _existing(people, name)
        if not yes and not sys.stdin.isatty():
            raise UsageError("Erasing cannot be undone. Add --yes to go ahead.")
        if not yes:
            typer.confirm(f"Erase {name}? This cannot be undone", abort=True, err=True)
        with database.transaction():
            people.remove(person_id)
            people.mark_changed()
            data = {"person_id": person_id}
            EventLog(database).append(
                f"erased/{person_id}", "person_erased", source_of(site.name), data
            )
        database.scrub()
    note(f"Erased {name}.")


def _existing(people: People, name: str) -> str:
    if (person_id := people.find(clean_name(name))) is None:
        raise UserError(f"Nobody called {name} is enrolled. See `thermogait people list`.")
    return person_id
