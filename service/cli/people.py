"""`people`."""

import dataclasses
import time
from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from thermogait.service.cli import options
from thermogait.service.cli.output import counted, emit, listed, note
from thermogait.service.errors import UsageError, UserError
from thermogait.service.store.audit import local_user
from thermogait.service.store.people import People, clean_name

Name = Annotated[str, Argument(metavar="NAME")]


def list_people(folder: options.SiteFolder = None, as_json: options.Json = False) -> None:
    """List who is enrolled, with what, and on what basis."""
    site = options.open_site(folder)
    zone = site.settings.timezone
    with site.database() as database:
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
    from thermogait.service.protection import change_person

    with site.database() as database:
        person_id = _existing(People(database), name)
        change_person(site, database, local_user(), person_id, new_name, expires)
    note(f"Changed {name}" + (f" to {clean_name(new_name)}." if new_name else "."))


def export(
    name: Name,
    out: Annotated[Path | None, Option(metavar="FILE", help="Default: their id, as .zip.")] = None,
    folder: options.SiteFolder = None,
) -> None:
    """Write everything that is held on a person to a zip archive."""
    site = options.open_site(folder)
    from thermogait.service.export import export_person

    with site.database() as database:
        person_id = _existing(People(database), name)
        options.check_new(out := out or Path(f"{person_id}.zip"))
        out.touch(mode=0o600)
        with out.open("wb") as file:
            export_person(database, local_user(), person_id, file)
    note(f"Wrote {out}. Erasing them will not reach that file.")


def erase(name: Name, yes: options.Yes = False, folder: options.SiteFolder = None) -> None:
    """Remove a person's walks, faces and stills, and their name from every event."""
    site = options.open_site(folder)
    from thermogait.service.protection import erase_person

    with site.database() as database:
        person_id = _existing(People(database), name)
        options.confirm(f"Erase {name}?", yes)
        erase_person(site, database, local_user(), person_id)
    note(f"Erased {name}.")


def _existing(people: People, name: str) -> str:
    if (person_id := people.find(clean_name(name))) is None:
        raise UserError(f"Nobody called {name} is enrolled. See `thermogait people list`.")
    return person_id
