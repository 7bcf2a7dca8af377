"""Finding faces in a picture: with OpenCV's cascade, which needs no download, or with YuNet."""

import math
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from thermogait.models.arrays import Pixels
from thermogait.models.face.chip import Face, Spot, resized

Detector = Callable[[Pixels, float, float], list[Spot]]
"""The faces in a picture whose eyes are between so many pixels apart."""

# Of the cascade's box, measured on our rendered heads: the eyes' row, and their distance.
EYE_ROW, EYES_APART = 0.40, 0.41
LEAST_EYES_APART = 8.2  # pixels, in the cascade's own window of 20
PHOTO_SIDE = 640  # pixels that a photo is searched at
SMALLEST_SHARE = 0.025  # of a photo's longer side, between the eyes
TILTS = (20, -20)  # degrees; tried only when nothing is found upright
MOST_TURNED = 0.45  # the nose's distance from the middle, in eye distances; about 35 degrees


@cache
def _cascade(thread: int) -> "cv2.CascadeClassifier":
    """One a thread, since it keeps the picture that it is searching."""
    file = Path(cv2.__file__).with_name("data") / "haarcascade_frontalface_alt2.xml"
    return cv2.CascadeClassifier(str(file))


def cascade(picture: Pixels, least: float, most: float) -> list[Spot]:
    """It knows only faces that are turned by less than about 30 degrees."""
    sizes = [(round(apart / EYES_APART),) * 2 for apart in (least, most)]
    boxes = _cascade(threading.get_ident()).detectMultiScale(picture, 1.1, 3, 0, *sizes)
    return [
        Spot(x + side / 2, y + EYE_ROW * side, EYES_APART * side)
        for x, y, side, _ in np.array(boxes).tolist()
    ]


def yunet(model: Path) -> Detector:
    """For a model with YuNet's outputs. Raises cv2.error."""
    network = cv2.FaceDetectorYN.create(str(model), "", (320, 320), 0.8)

    def detect(picture: Pixels, least: float, most: float) -> list[Spot]:
        network.setInputSize(picture.shape[::-1])
        found = network.detect(cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR))[1]
        spots = []
        for row in [] if found is None else found.tolist():
            left, right, nose = (complex(*row[n : n + 2]) for n in (4, 6, 8))
            middle, across = (left + right) / 2, right - left
            if least <= abs(across) <= most:
                turned = abs(((nose - middle) / across).real) > MOST_TURNED
                roll = math.atan2(across.imag, across.real)
                spots.append(Spot(middle.real, middle.imag, abs(across), roll, turned))
        return spots

    detect(np.zeros((64, 64), np.uint8), 1, 1)  # a model of another kind fails only when it runs
    return detect


def find(picture: Pixels, detector: Detector, least: float, most: float, zoom: float) -> list[Spot]:
    """Search the picture at `zoom` times its size. Sizes and spots are in its own pixels."""
    found = detector(_zoomed(picture, zoom), zoom * least, zoom * most)
    return [spot.scaled(1 / zoom) for spot in found]


def _zoomed(picture: Pixels, zoom: float) -> Pixels:
    return resized(picture, tuple(max(round(zoom * side), 1) for side in picture.shape))


def faces_in(photo: Pixels, detector: Detector = cascade) -> list[Face]:
    """All of them, largest first."""
    zoom = min(PHOTO_SIDE / max(photo.shape), 1)
    small = _zoomed(photo, zoom)
    border = min(small.shape) // 5  # a portrait's face may reach its edge
    small = np.pad(small, border, mode="edge")
    least = max(SMALLEST_SHARE * max(small.shape), LEAST_EYES_APART)
    spots = detector(small, least, min(small.shape))
    if not spots:  # a face in shadow
        small = np.asarray(255 * np.sqrt(small / max(small.max(), 1)), np.uint8)
        spots = detector(small, least, min(small.shape))
    for degrees in TILTS:
        spots = spots or _tilted(small, degrees, detector, least)
    spots = _distinct(sorted(spots, key=lambda spot: -spot.eyes_apart))
    return [Face.at(photo, spot.moved(-border, -border).scaled(1 / zoom)) for spot in spots]


def _tilted(picture: Pixels, degrees: float, detector: Detector, least: float) -> list[Spot]:
    size = picture.shape[::-1]
    turn = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), degrees, 1)
    back = cv2.invertAffineTransform(turn)
    turned = cv2.warpAffine(picture, turn, size, borderMode=cv2.BORDER_REPLICATE)
    spots = []
    for spot in detector(np.asarray(turned, np.uint8), least, min(size)):
        column, row = (back @ (spot.column, spot.row, 1)).tolist()
        spots.append(spot._replace(column=column, row=row, roll=spot.roll + math.radians(degrees)))
    return spots


def _distinct(largest_first: list[Spot]) -> list[Spot]:
    """A face that is found inside another is a part of it."""
    kept: list[Spot] = []
    for spot in largest_first:
        if all(math.dist(spot[:2], other[:2]) > 1.3 * other.eyes_apart for other in kept):
            kept.append(spot)
    return kept
