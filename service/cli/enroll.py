"""`enroll`."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from thermogait.service.cli import options
from thermogait.service.cli.described import Described, takes_recordings
from thermogait.service.cli.output import Failures, complain, counted, emit, listed, note, progress
from thermogait.service.errors import UsageError, UserError

if TYPE_CHECKING:
    from thermogait.service.enrolment import Material
    from thermogait.service.site import Site

    Gathered = tuple[str, dict[str, Material]]  # a name, and what each of their files gave


@takes_recordings
def enroll(
    basis: Annotated[str, Option(help='Why this is allowed, such as "consent form 12".')],
    name: Annotated[str | None, Argument(metavar="NAME")] = None,
    sources: Annotated[
        list[str] | None, Argument(metavar="PATH", help="Clips and photos of them alone.")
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
    replace: Annotated[
        bool, Option("--replace", help="Drop their earlier walks and faces.")
    ] = False,
    folder: options.SiteFolder = None,
    as_json: options.Json = False,
    *,
    described: Described,
) -> None:
    """Enrol a person from clips of their walk and photos of their face, or add to them."""
    site = options.open_site(folder)
    from thermogait.service import enrolment, folders, protection
    from thermogait.service.advice import advice
    from thermogait.service.judge import view_model
    from thermogait.service.store.people import clean_name

    expires_at = protection.end_of_day(expires, site.settings.timezone) if expires else None
    terms = enrolment.Terms(basis.strip(), expires_at, replace)
    how = described.cropped, described.of_frames
    if live and name is not None and not (sources or root or described != Described()):
        entries = {clean_name(name): [live]}
    elif root and not (name or live):
        entries = {each.name: folders.sources_in(each, *how) for each in folders.people_in(root)}
    elif name is not None and sources and not (root or live):
        entries = {clean_name(name): folders.opened(sources, *how)}
    else:
        raise UsageError(
            "Give a NAME and their clips or photos, a NAME and --live CAMERA alone, "
            "or --from a folder."
        )
    model, failures, enrolled = view_model(site), Failures(), []
    if live:
        from thermogait.service.cli.enroll_live import chosen_material

        gathered: Iterable[Gathered] = [
            (person, {live: chosen_material(site, live, person, seconds, yes)})
            for person in entries
        ]
    else:
        gathered = _read(site, entries, described)
    with site.database() as database:
        for typed, found in gathered:
            with failures.noted():
                person = clean_name(typed)
                if not found:
                    raise UserError(f"{person} was not enrolled: no clip or photo was usable.")
                if replace and found.keys() != set(entries[typed]):
                    raise UserError(
                        f"{person} is unchanged: --replace needs every clip and photo to be good."
                    )
                material = enrolment.Material.of(found.values())
                added = enrolment.enroll(database, model, person, material, terms)
                _report(person, found, *added, as_json)
                enrolled.append(person)
        for line in advice(site, database, model, enrolled):
            note(line)
    failures.exit()


def _read(
    site: "Site", entries: dict[str, list[str]], described: Described
) -> "Iterator[Gathered]":
    from thermogait.service.cli.workers import in_parallel
    from thermogait.service.enrolment import Reader

    sources = [source for own in entries.values() for source in own]
    reader = Reader(site, described.recordings(site, sources)[1], described.cropped)

    def read(
        number: int, advance: Callable[..., None] = lambda *done: None
    ) -> "Material | UserError":
        try:
            return reader.read(sources[number], partial(advance, number))
        except UserError as error:
            return error

    with progress("Enrolling", len(sources)) as advance:
        results = enumerate(
            in_parallel(partial(read, advance=advance), read, range(len(sources))), 1
        )
        for person, own in entries.items():
            found = {}
            for source, (done, result) in zip(own, results, strict=False):
                advance(done)
                if isinstance(result, UsageError):
                    raise result
                if isinstance(result, UserError):
                    complain(f"{result} Skipped.")
                else:
                    found[source] = result
            yield person, found


def _report(
    name: str, found: "dict[str, Material]", new_walks: int, new_faces: int, as_json: bool
) -> None:
    from thermogait.models.gait.periods import disjoint
    from thermogait.service.store.walks import headings_of

    clips, lines = [], []
    for source, (walks, faces) in found.items():
        periods = sum(len(disjoint(walk.periods)) for walk in walks)
        headings = sorted({heading for walk in walks for heading in headings_of(walk)})
        counts = {"walks": len(walks), "periods": periods, "faces": len(faces)}
        clips.append({"file": source, **counts, "headings": headings})
        facts = [f"{counted(periods, 'period')}, heading {listed(headings)}"] if walks else []
        facts += [counted(len(faces), "face")] if faces else []
        lines.append(f"  {source}: {'; '.join(facts)}")
    news = [counted(new_walks, "new walk")] if any(each.walks for each in found.values()) else []
    news += [counted(new_faces, "new face")] if any(each.faces for each in found.values()) else []
    record = {"person": name, "new_walks": new_walks, "new_faces": new_faces, "clips": clips}
    emit(record, as_json, "\n".join([f"Enrolled {name} with {' and '.join(news)}", *lines]))
