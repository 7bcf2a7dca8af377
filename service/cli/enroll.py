"""`enroll`."""

from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from thermogait.service.cli import options
from thermogait.service.cli.described import Described, takes_recordings
from thermogait.service.cli.output import Failures, complain, counted, emit, listed, note, progress
from thermogait.service.errors import UsageError, UserError

if TYPE_CHECKING:
    from thermogait.models.gait.periods import RecordedWalk


@takes_recordings
def enroll(
    basis: Annotated[str, Option(help='Why this is allowed, such as "consent form 12".')],
    name: Annotated[str | None, Argument(metavar="NAME")] = None,
    sources: Annotated[
        list[str] | None, Argument(metavar="PATH", help="Clips of that person alone.")
    ] = None,
    root: Annotated[
        Path | None, Option("--from", metavar="DIR", help="Enrol each subfolder, under its name.")
    ] = None,
    live: Annotated[
        str | None, Option(metavar="CAMERA", help="Enrol them as they walk past this camera now.")
    ] = None,
    seconds: Annotated[
        float | None, Option(min=1, max=600, help="With --live: stop then, and not at Enter.")
    ] = None,
    yes: Annotated[bool, Option("--yes", help="With --live: save without asking.")] = False,
    expires: options.Expires = None,
    replace: Annotated[bool, Option("--replace", help="Drop their earlier walks.")] = False,
    folder: options.SiteFolder = None,
    as_json: options.Json = False,
    *,
    described: Described,
) -> None:
    """Enrol a person from clips of their walk, or add to them."""
    site = options.open_site(folder)
    if not basis.strip() or not basis.isprintable():
        raise UsageError("--basis must say, in one line, why this person may be enrolled.")
    expires_at = options.end_of_day(expires, site.settings.timezone) if expires else None
    from thermogait.service import enrolment
    from thermogait.service.judge import view_model
    from thermogait.service.recording import Recording, clips_by_person
    from thermogait.service.store.people import clean_name

    model, failures, enrolled = view_model(site), Failures(), []
    terms = enrolment.Terms(basis.strip(), expires_at, replace)
    if live and name is not None and not (sources or root or described != Described()):
        from thermogait.service.cli.enroll_live import chosen_walks

        person = clean_name(name)
        walks = chosen_walks(site, live, person, seconds, yes)
        with closing(site.database()) as database:
            added = enrolment.enroll(database, model, person, walks, terms)
            _report(person, {live: walks}, added, as_json)
            for line in enrolment.advice(database, model, [person], site.settings.false_match_rate):
                note(line)
        return
    if root and not name and not live:
        entries = clips_by_person(root)
    elif name is not None and sources and not (root or live):
        entries = {clean_name(name): sources}
    else:
        raise UsageError(
            "Give a NAME and their clips, a NAME and --live CAMERA alone, or --from a folder."
        )
    _, view = described.view(site)
    total, done = sum(map(len, entries.values())), 0
    with closing(site.database()) as database, progress("Enrolling", total) as advance:
        for typed, clips in entries.items():
            with failures.noted():
                person = clean_name(typed)
                found: dict[str, list[RecordedWalk]] = {}
                for clip in clips:
                    recording, done = (
                        Recording(clip, view, described.silhouettes, partial(advance, done)),
                        done + 1,
                    )
                    try:
                        found[clip] = enrolment.walks_in(recording, model)
                    except UsageError:
                        raise
                    except UserError as error:
                        complain(f"{error} Skipped.")
                if not found:
                    raise UserError(f"{person} was not enrolled: no clip gave a usable walk.")
                if replace and found.keys() != set(clips):
                    raise UserError(
                        f"{person} is unchanged: --replace needs every clip to be good."
                    )
                walks = [walk for each in found.values() for walk in each]
                _report(
                    person, found, enrolment.enroll(database, model, person, walks, terms), as_json
                )
                enrolled.append(person)
        for line in enrolment.advice(database, model, enrolled, site.settings.false_match_rate):
            note(line)
    failures.exit()


def _report(name: str, found: "dict[str, list[RecordedWalk]]", added: int, as_json: bool) -> None:
    from thermogait.models.gait.periods import disjoint
    from thermogait.service.store.walks import headings_of

    clips, lines = [], []
    for clip, walks in found.items():
        periods = sum(len(disjoint(walk.periods)) for walk in walks)
        headings = sorted({heading for walk in walks for heading in headings_of(walk)})
        clips.append({"file": clip, "walks": len(walks), "periods": periods, "headings": headings})
        lines.append(f"  {clip}: {counted(periods, 'period')}, heading {listed(headings)}")
    title = f"Enrolled {name} with {counted(added, 'new walk')}"
    emit({"person": name, "new_walks": added, "clips": clips}, as_json, "\n".join([title, *lines]))
