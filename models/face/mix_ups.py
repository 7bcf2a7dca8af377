"""Enrolled photos that seem to be of someone else."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from thermogait.models.calibration import face_tail
from thermogait.models.face.chip import Face
from thermogait.models.face.gallery import FaceGallery, FaceKit


def mix_ups(
    kit: FaceKit, albums: Mapping[str, Sequence[Face]], new: Collection[str], rate: float
) -> Iterator[tuple[str, str | None]]:
    """A new person, and whom a photo of theirs is taken for; None if it is unlike their others."""
    people, photo = list(albums), 0
    gallery = FaceGallery(kit, list(albums.values()))
    # Each of many people is tried against all, so keep false warnings as rare as false names.
    enough = face_tail(kit.light.strangers).threshold(rate / max(len(new), 1))
    for place, (person, faces) in enumerate(albums.items()):
        if person in new:
            leads = np.array([gallery.leads(face, photo + n) for n, face in enumerate(faces)])
            others = np.where(np.arange(len(people)) == place, -np.inf, leads.max(axis=0))
            if others.max() >= enough:
                yield person, people[int(others.argmax())]
            elif len(faces) > 1 and leads[:, place].min() < gallery.floor:
                yield person, None
        photo += len(faces)
