"""From recordings and photos of one person to their entry in the gallery."""

import itertools
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from thermogait.drivers.photo import is_photo
from thermogait.models.face.chip import Face
from thermogait.models.gait.likeness import one_walker
from thermogait.models.gait.periods import RecordedWalk
from thermogait.models.gait.view_model import ViewModel
from thermogait.models.passage import Passage
from thermogait.service.errors import UsageError, UserError
from thermogait.service.face_kit import detector
from thermogait.service.judge import view_model
from thermogait.service.photos import good_face
from thermogait.service.recording import Recording
from thermogait.service.site import Site
from thermogait.service.store.audit import Audit, local_user
from thermogait.service.store.database import Database
from thermogait.service.store.faces import Faces
from thermogait.service.store.people import People
from thermogait.service.store.walks import Walks

TOGETHER = 0.5  # seconds for which two tracks are in view at once before they are two people
MOST_FACES, LONGEST_BASIS = 100, 1000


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
    actor: str = field(default_factory=local_user)

    def __post_init__(self) -> None:
        if not 0 < len(self.basis.strip()) <= LONGEST_BASIS or not self.basis.isprintable():
            raise UsageError("The basis must say, in one line, why this person may be enrolled.")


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
        action = "replace" if terms.replace else "enrol"
        Audit(database).note(
            terms.actor, action, person_id, f"walks: {new_walks}, faces: {new_faces}"
        )
    return new_walks, new_faces
