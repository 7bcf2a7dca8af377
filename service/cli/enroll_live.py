"""`enroll --live`: watch, show who was seen, and ask."""

import select
import sys

import cv2
import numpy as np
import typer

from thermogait.models.arrays import Pixels
from thermogait.models.gait.periods import disjoint
from thermogait.service.cli.output import complain, counted, listed, note
from thermogait.service.enrolment import Material
from thermogait.service.errors import UsageError, UserError
from thermogait.service.site import Site
from thermogait.service.sitting import LONGEST, Sighting, Sitting
from thermogait.service.store.walks import headings_of
from thermogait.service.tap import Tap

FIGURE_ROWS, FIGURE_COLUMNS, FIGURES_A_ROW = 24, 18, 4  # two pixels a character, upright


def chosen_material(
    site: Site, camera: str, name: str, seconds: float | None, yes: bool
) -> Material:
    tap = Tap.of(site, camera)
    if not sys.stdin.isatty() and not (seconds and yes):
        raise UsageError("With no terminal to ask on, --live needs --seconds and --yes.")
    sitting = Sitting(site, camera, name)
    until = f"for {seconds:g} s" if seconds else "until you press Enter"
    note(f"Watching {camera} {until}. Have {name} walk past alone, twice in each direction.")
    try:
        _watch(tap, sitting, seconds)
    except UserError as error:
        if yes or not sitting.sightings():
            raise
        complain(str(error))
    sitting.finish()
    if not (sightings := sitting.sightings()):
        raise UserError(
            f"{name} was not enrolled: no whole gait period was seen. "
            "The whole body must be in view for two steps or more."
        )
    _show(sightings)
    chosen = [each for each in sightings if not each.doubt]
    if not (alike := sitting.of_one_person(chosen)):
        note("These walks seem to be of different people.")
    suggested = chosen if alike else []
    if not (chosen := suggested if yes else _ask(name, sightings, suggested)):
        raise UserError(f"{name} was not enrolled, and nothing was saved.")
    return Material.of([each.material for each in chosen])


def _watch(tap: Tap, sitting: Sitting, seconds: float | None) -> None:
    shown = 0
    for frame, pictures in tap.paired(seconds or LONGEST):
        for passage in sitting.step(frame, pictures):
            if passage.periods:
                periods = counted(len(disjoint(passage.periods)), "period")
                note(f"  a walk of {periods}, heading {listed(headings_of(passage.recorded()))}")
            else:
                note(f"  someone passed, but gave no period: {passage.flaw}")
        if (count := sitting.periods_in_view()) > shown and sys.stderr.isatty():
            print(f"  {counted(count, 'period')}...", end="\r", file=sys.stderr)
        shown = count
        if not seconds and select.select([sys.stdin], [], [], 0)[0]:
            sys.stdin.readline()
            return


def _show(sightings: list[Sighting]) -> None:
    numbered = list(enumerate(sightings, 1))
    for first in range(0, len(numbered), FIGURES_A_ROW):
        row = numbered[first : first + FIGURES_A_ROW]
        for lines in zip(*(_sketch(each.figure()) for _, each in row), strict=True):
            note(" ".join(lines).rstrip())
        note(" ".join(f"{number:^{FIGURE_COLUMNS}}" for number, _ in row).rstrip())
    for number, each in numbered:
        facts = f"{counted(each.periods, 'period')}, heading {listed(each.headings)}"
        facts += ", and a face" if each.material.faces else ""
        doubt = f"; left out, since {each.doubt}" if each.doubt else ""
        note(f"{number}: at {each.start:.0f} s, {facts}{doubt}")


def _sketch(mask: Pixels) -> list[str]:
    width = min(max(round(mask.shape[1] * FIGURE_ROWS / len(mask)), 1), FIGURE_COLUMNS)
    small = cv2.resize((mask > 0).astype("f4"), (width, FIGURE_ROWS), interpolation=cv2.INTER_AREA)
    blocks = np.array(list(" ▀▄█"))[(small[::2] > 0.4) + 2 * (small[1::2] > 0.4)]
    return ["".join(line).center(FIGURE_COLUMNS) for line in blocks]


def _ask(name: str, sightings: list[Sighting], suggested: list[Sighting]) -> list[Sighting]:
    numbered = {str(number): each for number, each in enumerate(sightings, 1)}
    default = " ".join(n for n, each in numbered.items() if any(each is s for s in suggested))
    while True:
        answer = typer.prompt(f"Which walks are {name}'s, or none?", default or "none", err=True)
        words = answer.lower().replace(",", " ").split()
        if words in (["none"], ["no"], ["n"]):
            return []
        if set(words) <= numbered.keys():
            return [numbered[word] for word in dict.fromkeys(words)]
        note(f"Type numbers from 1 to {len(sightings)}, or none.")
