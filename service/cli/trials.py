"""From a folder of labelled files to `evaluate`'s figures."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, TypeVar

from thermogait.models.evaluation import face_trials, report
from thermogait.models.evaluation.figures import Figure
from thermogait.models.evaluation.methods import METHODS
from thermogait.service.cli.described import Described
from thermogait.service.cli.output import note
from thermogait.service.cli.workers import spread
from thermogait.service.errors import UsageError, UserError
from thermogait.service.face_kit import face_kit
from thermogait.service.judge import view_model
from thermogait.service.labelled import read_labelled, read_photos
from thermogait.service.site import Site

GALLERY_CLIPS = 2
Item = TypeVar("Item")


@dataclass(frozen=True)
class Split:
    gallery: list[str] | None
    probes: list[str] | None
    enrolled: int | None
    rate: float

    def of(
        self, people: Mapping[str, Mapping[str, Item | None]], first: int, method: str
    ) -> tuple[dict[str, list[Item]], dict[str, list[Item | None]]]:
        """What enrols each person, and what is tried of them. None gave nothing usable."""
        for option, patterns in (("--gallery", self.gallery), ("--probes", self.probes)):
            if patterns and not any(_matching(own, patterns) for own in people.values()):
                raise UsageError(f"{option} {' '.join(patterns)} matches no file's name.")
        enrolling, trying = {}, {}
        for name, own in people.items():
            chosen = list(own)[: min(first, len(own) - 1) or 1]
            chosen = _matching(own, self.gallery) if self.gallery else chosen
            trying[name] = [own[n] for n in _matching(own, self.probes or ["*"]) if n not in chosen]
            if usable := [item for each in chosen if (item := own[each]) is not None]:
                enrolling[name] = usable
            else:
                note(f"{name} has nothing usable to enrol from, so their tries count as misses.")
        if len(enrolling) < 2:
            raise UserError(f"Two people or more are needed, and it has {len(enrolling)} to enrol.")
        if not (tried := sum(map(len, trying.values()))):
            raise UserError("Every chosen file enrols, and there are no others to try.")
        if self.enrolled and self.enrolled >= len(enrolling):
            raise UsageError(f"--enrolled must be under {len(enrolling)}, to leave some strangers.")
        note(f"Method {method}: {len(enrolling)} people, {tried} tries, rate {self.rate:g}.")
        if (total := sum(map(len, people.values()))) < 3 / self.rate and method != "paper":
            note(f"{total} tries cannot confirm that rate; it takes {3 / self.rate:.0f} or more.")
        return enrolling, trying


def of_walks(
    root: Path, site: Site | None, split: Split, method: str, described: Described
) -> list[Figure]:
    _, view = described.view(site)

    chosen, model = METHODS[method], view_model(site)
    people = {
        name: {clip: chosen.periods(walk) or None for clip, walk in clips.items()}
        for name, clips in read_labelled(root, view, described.silhouettes, spread, note).items()
    }
    enrolling, trying = split.of(people, GALLERY_CLIPS, method)
    note("Each walk is tried on several galleries, and a stranger's enrolment walks are tried too.")
    if chosen.paper:
        note("The paper sets no threshold, so it makes no decisions.")
    walks = {name: [periods or [] for periods in own] for name, own in trying.items()}
    return report.evaluate(chosen, model, enrolling, walks, split.rate, split.enrolled)


def of_photos(
    root: Path, site: Site | None, split: Split, method: Any, cropped: bool
) -> list[Figure]:

    kit = face_kit(site)
    enrolling, trying = split.of(read_photos(root, kit.detector, cropped, note), 1, method)
    return face_trials.evaluate(
        kit, view_model(site), enrolling, trying, method, split.rate, split.enrolled
    )


def _matching(names: Iterable[str], patterns: Sequence[str]) -> list[str]:
    return [name for name in names if any(fnmatch(name, pattern) for pattern in patterns)]
