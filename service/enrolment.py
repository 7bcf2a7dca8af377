"""From recordings and photos of one person to their entry in the gallery."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from thermogait.drivers.photo import is_photo
from thermogait.models.face.chip import Face
from thermogait.models.gait.likeness import look_alikes, one_walker
from thermogait.models.gait.periods import RecordedWalk
from thermogait.models.gait.view_model import ViewModel
from thermogait.models.passage import Passage
from thermogait.service.errors import UserError
from thermogait.service.face_kit import detector
from thermogait.service.judge import view_model
from thermogait.service.photos import good_face
from thermogait.service.recording import Recording
from thermogait.service.site import Site
from thermogait.service.store.database import Database
from thermogait.service.store.faces import Faces
from thermogait.service.store.people import People
from thermogait.service.store.walks import Walks

TOGETHER = 0.5  # seconds for which two tracks are in view at once before they are two people
DIRECTIONS = {
    90: "left to right",
    270: "right to left",
    0: "toward the camera",
    180: "away from it",
}
ENOUGH_WALKS, MOST_FACES = 2, 100


class Material(NamedTuple):
    """What a person is enrolled from."""

    walks: Sequence[RecordedWalk] = ()
    faces: Sequence[Face] = ()

    @classmethod
    def of(cls, parts: Collection["Material"]) -> "Material":
        return cls(
            [w for part in parts for w in part.walks], [f for part in parts for f in part.faces]
        )

    @classmethod
    def seen_in(cls, passage: Passage) -> "Material":
        return cls([passage.recorded()], passage.album.faces[:1])


class Reader:
    """From one of the user's files to what it gives. Raises UserError if that is nothing."""

    def __init__(self, site: Site, recording: Callable[..., Recording], cropped: bool) -> None:
        self._model, self._detector = view_model(site), detector(site)
        self._recording, self._cropped = recording, cropped

    def read(self, source: str, report: Callable[[float], object] = lambda _: None) -> Material:
        if is_photo(Path(source)):
            return Material(faces=[good_face(source, self._detector, self._cropped)])
        return material_in(self._recording(source, report=report), self._model)


def material_in(recording: Recording, model: ViewModel) -> Material:
    """The walks of the one person whom the recording shows, and the best face of each."""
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
    return Material.of([Material.seen_in(passage) for passage in walked])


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
    database: Database, model: ViewModel, name: str, material: Material, terms: Terms
) -> tuple[int, int]:
    """Store all of it or none; returns how many walks and faces were new."""
    people, walks, faces = People(database), Walks(database, model), Faces(database)
    with database.transaction():
        person_id = people.find(name) or people.add(name)

        def is_new(owner: str | None, what: str) -> bool:
            if owner not in (None, person_id):
                raise UserError(
                    f"{name} was not enrolled: one of these {what} is already enrolled as "
                    f"{people.names()[str(owner)]}."
                )
            return owner is None

        if terms.replace:
            walks.remove_all(person_id)
            faces.remove_all(person_id)
        if terms.expires_at is not None:
            people.set_expiry(person_id, terms.expires_at)
        new_walks = new_faces = 0
        for walk in material.walks:
            if is_new(walks.owner(walk), "walks"):
                walks.add(person_id, walk, terms.basis)
                new_walks += 1
        for face in material.faces:
            if is_new(faces.owner(face), "faces"):
                faces.add(person_id, face, terms.basis)
                new_faces += 1
        if new_faces and faces.count(person_id) > MOST_FACES:
            raise UserError(
                f"{name} is unchanged: one person can have {MOST_FACES} faces. Use --replace."
            )
        people.mark_changed()
    return new_walks, new_faces


def advice(
    database: Database, model: ViewModel, names: Sequence[str], rate: float
) -> Iterator[str]:
    """Which further walks would help these people, and whom they could be taken for."""
    everyone = {person.person_id: person for person in People(database).all()}
    new = [person for person in everyone.values() if person.name in names and person.walks]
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
