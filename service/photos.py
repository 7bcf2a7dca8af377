"""Faces from the user's photos."""

from pathlib import Path

from thermogait.drivers.photo import read_photo
from thermogait.drivers.protocol import SourceError
from thermogait.models.face.chip import LEAST_EYES_APART, Blemish, Face
from thermogait.models.face.finder import Detector, faces_in
from thermogait.service.errors import UserError

BYSTANDER = 1 / 3  # of the main face's size; anything smaller is in the background
REMEDIES = {
    Blemish.TOO_SMALL: f"The eyes must be {LEAST_EYES_APART:.0f} pixels apart or more.",
    Blemish.BLURRED: "Use a sharper photo.",
    Blemish.TURNED: "Use one from the front.",
}


def every_face(path: str, detector: Detector, cropped: bool) -> list[Face]:
    try:
        photo = read_photo(Path(path))
    except SourceError as error:
        raise UserError(f"{path}: {error}.") from error
    return [Face.cropped(photo)] if cropped else faces_in(photo, detector)


def only_face(path: str, detector: Detector, cropped: bool) -> Face:
    faces = every_face(path, detector, cropped)
    faces = [face for face in faces if face.eyes_apart > BYSTANDER * faces[0].eyes_apart]
    if not faces:
        raise UserError(f"{path}: it shows no face. Use a photo from the front.")
    if len(faces) > 1:
        raise UserError(f"{path}: it shows {len(faces)} faces. Crop it to one person.")
    return faces[0]


def good_face(path: str, detector: Detector, cropped: bool) -> Face:
    face = only_face(path, detector, cropped)
    if blemish := face.blemish:
        raise UserError(f"{path}: {blemish}. {REMEDIES[blemish]}")
    return face
