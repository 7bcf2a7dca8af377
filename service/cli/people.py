"""`enroll` and `people`."""

import dataclasses
import time
from contextlib import closing
from datetime import datetime, timedelta, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from thermogait.service.cli import options
from thermogait.service.cli.output import Failures, complain, counted, emit, note, progress
from thermogait.service.errors import UsageError, UserError

if TYPE_CHECKING:
    from thermogait.service.store.walks import RecordedWalk


def enroll(
    basis: Annotated[str, Option(help='Why this is allowed, such as "consent form 12".')],
    name: Annotated[str | None, Argument(metavar="NAME")] = None,
    sources: Annotated[
        list[str] | None, Argument(metavar="PATH...", help="Clips of that person alone.")
    ] = None,
    root: Annotated[
        Path | None, Option("--from", metavar="DIR", help="Enrol each subfolder, under its name.")
    ] = None,
    expires: Annotated[
        datetime | None,
        Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="The last day of being named."),
    ] = None,
    replace: Annotated[bool, Option("--replace", help="Drop their earlier walks.")] = False,
    folder: options.SiteFolder = None,
    as_json: options.Json = False,
    camera: options.CameraName = None,
    fps: options.Fps = None,
    hfov: options.Hfov = None,
    mount_height: options.MountHeight = None,
    pitch: options.Pitch = None,
    silhouettes: options.Silhouettes = False,
) -> None:
    """Enrol a person from clips of their walk, or add to them."""
    site = options.open_site(folder)
    _, view = options.choose_view(
        site, camera, fps=fps, hfov=hfov, mount_height=mount_height, pitch=pitch
    )
    if not basis.strip() or not basis.isprintable():
        raise UsageError("--basis must say, in one line, why this person may be enrolled.")
    expires_at = _end_of_day(expires, site.settings.timezone) if expires else None
    from thermogait.service import enrolment
    from thermogait.service.judge import view_model
    from thermogait.service.recording import Recording, clips_by_person
    from thermogait.service.store.people import clean_name

    if root and not name:
        entries = clips_by_person(root)
    elif name is not None and sources and not root:
        entries = {clean_name(name): sources}
    else:
        raise UsageError("Give a NAME and their clips, or --from a folder of people.")
    model, failures = view_model(site), Failures()
    terms = enrolment.Terms(basis.strip(), expires_at, replace)
    with closing(site.database()) as database, progress("Enrolling", len(entries)) as advance:
        for done, (person, clips) in enumerate(entries.items()):
            with failures.noted():
                found: dict[str, list[RecordedWalk]] = {}
                for count, clip in enumerate(clips):
                    try:
                        found[clip] = enrolment.walks_in(Recording(clip, view, silhouettes), model)
                    except UsageError:
                        raise
                    except UserError as error:
                        complain(f"{error} Skipped.")
                    advance(done + (count + 1) / len(clips))
                if not found:
                    raise UserError(f"{person} was not enrolled: no clip gave a usable walk.")
                if replace and len(found) < len(clips):
                    raise UserError(
                        f"{person} is unchanged: --replace needs every clip to be good."
                    )
                walks = [walk for each in found.values() for walk in each]
                added = enrolment.enroll(database, model, clean_name(person), walks, terms)
                _report(clean_name(person), found, added, as_json)
    failures.exit()


def _end_of_day(day: datetime, zone: tzinfo | None) -> float:
    end = (min(day, datetime(9000, 1, 1)) + timedelta(days=1)).replace(tzinfo=zone)
    if day.year < 2000 or end.timestamp() <= time.time():
        raise UsageError(f"--expires {day:%Y-%m-%d} is in the past.")
    return end.timestamp()


def _report(name: str, found: "dict[str, list[RecordedWalk]]", added: int, as_json: bool) -> None:
    from thermogait.models.gait.periods import disjoint

    clips, lines = [], []
    for clip, walks in found.items():
        periods = sum(len(disjoint(walk.periods)) for walk in walks)
        headings = sorted({heading for walk in walks for heading in walk.headings})
        clips.append({"file": clip, "walks": len(walks), "periods": periods, "headings": headings})
        lines.append(f"  {clip}: {counted(periods, 'period')}, heading {_listed(headings)}")
    title = f"Enrolled {name} with {counted(added, 'new walk')}"
    emit({"person": name, "new_walks": added, "clips": clips}, as_json, "\n".join([title, *lines]))


def _listed(items: list[int] | list[str]) -> str:
    return ", ".join(map(str, items))


def list_people(folder: options.SiteFolder = None, as_json: options.Json = False) -> None:
    """List who is enrolled, with what, and on what basis."""
    from thermogait.service.store.people import People

    site = options.open_site(folder)
    zone = site.settings.timezone
    with closing(site.database()) as database:
        everyone = People(database).all()
    if not everyone:
        note("Nobody is enrolled. Add someone with `thermogait enroll`.")
    width = max((len(person.name) for person in everyone), default=0)
    for person in everyone:
        facts = [
            f"{counted(person.walks, 'walk')}, {counted(person.periods, 'period')}",
            f"heading {_listed(person.headings)}",
            f"basis: {_listed(person.basis)}",
        ]
        if person.expires_at:
            tense = "expires" if person.expires_at > time.time() else "expired"
            facts.append(f"{tense} {datetime.fromtimestamp(person.expires_at - 1, zone):%Y-%m-%d}")
        emit(dataclasses.asdict(person), as_json, f"{person.name:{width}}  {'; '.join(facts)}")
