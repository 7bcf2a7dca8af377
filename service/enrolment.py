"""From recordings of one person to their entry in the gallery."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from thermogait.models.gait.likeness import look_alikes, one_walker
from thermogait.models.gait.periods import RecordedWalk
from thermogait.models.gait.view_model import ViewModel
from thermogait.models.passage import Passage
from thermogait.service.errors import UserError
from thermogait.service.recording import Recording
from thermogait.service.store.database import Database
from thermogait.service.store.people import People
from thermogait.service.store.walks import Walks

TOGETHER = 0.5  # seconds for which two tracks are in view at once before they are two people
DIRECTIONS = {
    90: "left to right",
    270: "right to left",
    0: "toward the camera",
    180: "away from it",
}
ENOUGH_WALKS = 2


def walks_in(recording: Recording, model: ViewModel) -> list[RecordedWalk]:
    """The walks of the one person whom the recording shows."""
    passages = people_among(recording.passages())
    walked = [passage for passage in passages if passage.periods]
    for one, other in itertools.pairwise(sorted(passages, key=lambda p: p.track.first_seen)):
        if together(one, other):
            raise UserError(
                f"{recording.source}: it shows two walkers at once, from "
                f"{other.track.first_seen:.1f} s. Use a clip of one."
            )
    if not walked:
        why = f"no whole gait period ({passages[0].flaw})" if passages else "nobody"
        raise UserError(
            f"{recording.source}: it shows {why}. "
            "The whole body must be in view for two steps or more."
        )
    if not one_walker(model, [model.embed(passage.periods) for passage in walked]):
        raise UserError(
            f"{recording.source}: its {len(walked)} walks seem to be of different people. "
            "Use a clip of one, or cut it into single walks."
        )
    return [passage.recorded() for passage in walked]


def people_among(passages: Sequence[Passage]) -> list[Passage]:
    """Small patches of noise come and go in real recordings; a small walker still has a gait."""
    largest = max(map(_area, passages), default=0)
    return [p for p in passages if _area(p) > largest / (8 if p.periods else 2)]


def together(one: Passage, other: Passage) -> bool:
    began = max(one.track.first_seen, other.track.first_seen)
    return min(one.track.latest.time, other.track.latest.time) > began + TOGETHER


def _area(passage: Passage) -> float:
    return sum(seen.area for seen in passage.silhouettes) / max(len(passage.silhouettes), 1)


@dataclass(frozen=True)
class Terms:
    basis: str
    expires_at: float | None = None
    replace: bool = False


def enroll(
    database: Database, model: ViewModel, name: str, recorded: Sequence[RecordedWalk], terms: Terms
) -> int:
    """Store all of the walks or none; returns how many of them were new."""
    people, walks, added = People(database), Walks(database, model), 0
    with database.transaction():
        person_id = people.find(name) or people.add(name)
        if terms.replace:
            walks.remove_all(person_id)
        if terms.expires_at is not None:
            people.set_expiry(person_id, terms.expires_at)
        for walk in recorded:
            owner = walks.owner(walk)
            if owner is None:
                walks.add(person_id, walk, terms.basis)
                added += 1
            elif owner != person_id:
                raise UserError(
                    f"{name} was not enrolled: one of these walks is already enrolled as "
                    f"{people.names()[owner]}."
                )
        people.mark_changed()
    return added


def advice(
    database: Database, model: ViewModel, names: Sequence[str], rate: float
) -> Iterator[str]:
    """Which further walks would help these people, and whom they could be taken for."""
    everyone = {person.person_id: person for person in People(database).all()}
    new = [person for person in everyone.values() if person.name in names]
    needs = defaultdict(list)
    for person in new:
        wanted = [
            words
            for way, words in DIRECTIONS.items()
            if not any(abs((heading - way + 180) % 360 - 180) <= 30 for heading in person.headings)
        ]
        if person.walks < ENOUGH_WALKS:
            wanted.insert(0, "the same way again")
        if wanted:
            needs["; ".join(wanted)].append(person.name)
    for need, who in needs.items():
        yield f"Further walks would help {', '.join(who)}: {need}."
    walks = Walks(database, model).embeddings() if new else {}
    known = {person_id: own for person_id, own in walks.items() if person_id in everyone}
    for person in new:
        if not one_walker(model, known.get(person.person_id, ())):
            yield (
                f"Warning: {person.name}'s walks seem to be of different people, who would all get "
                "that name. Check the clips, and enrol the right ones with --replace."
            )
    for one, other in look_alikes(model, known, {person.person_id for person in new}, rate):
        yield (
            f"Warning: {everyone[one].name} walks very like {everyone[other].name}, and one may be "
            "taken for the other. If they are one person, erase one; if not, add walks of both."
        )
