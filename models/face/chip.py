"""A face cut out of its picture: upright, at a millimetre a pixel, with a margin."""

import math
from enum import StrEnum
from typing import NamedTuple

import cv2
import numpy as np

from thermogait.models.arrays import Floats, Pixels

SHAPE = (224, 208)
EYES = (104.0, 96.0)  # the column and row between the pupils
EYES_APART = 63.0
CORE = np.s_[68:196, 48:160]  # from the brows to below the lips: what is compared
GRID = (64, 56)  # the core at half that resolution, at which the mathematics works
MARGIN = 8  # pixels of the grid around it, in which a probe's parts are also looked for
LEAST_EYES_APART = 15.0  # pixels of the original; with fewer, half of the enrolled go unnamed
AMPLE_EYES_APART = 28.0  # with these, the grid is filled with real detail
LEAST_SHARPNESS = 0.45  # refuses a blur of about 3 mm or more


class Blemish(StrEnum):
    """Why a face is no evidence."""

    TOO_SMALL = "face too small"
    BLURRED = "face blurred"
    TURNED = "face turned away"


class Spot(NamedTuple):
    """Where a face is in a picture, in pixels and radians."""

    column: float  # between the pupils
    row: float
    eyes_apart: float
    roll: float = 0.0
    turned: bool = False

    def moved(self, across: float, down: float) -> "Spot":
        return self._replace(column=self.column + across, row=self.row + down)

    def scaled(self, zoom: float) -> "Spot":
        return Spot(
            zoom * self.column, zoom * self.row, zoom * self.eyes_apart, self.roll, self.turned
        )


class Face(NamedTuple):
    chip: Pixels  # 8 bits, of SHAPE
    eyes_apart: float  # pixels in the original
    turned: bool = False
    place: tuple[float, float] | None = None  # between the eyes, as shares of the original

    @classmethod
    def at(cls, picture: Pixels, spot: Spot) -> "Face":
        zoom = spot.eyes_apart / EYES_APART
        place = round(spot.column / picture.shape[1], 3), round(spot.row / len(picture), 3)
        cos, sin = zoom * math.cos(spot.roll), zoom * math.sin(spot.roll)
        linear = np.array([[cos, -sin], [sin, cos]])
        shift = np.array([spot.column, spot.row]) - 0.5 - linear @ (np.array(EYES) - 0.5)
        matrix = np.column_stack((linear, shift))
        while np.hypot(*matrix[:, 0]) > 1.6:  # so that fine detail is averaged, and not skipped
            picture, matrix = np.asarray(cv2.pyrDown(picture), np.uint8), matrix / 2
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        chip = cv2.warpAffine(picture, matrix, SHAPE[::-1], None, flags, cv2.BORDER_REPLICATE)
        return cls(np.asarray(chip, np.uint8), spot.eyes_apart, spot.turned, place)

    @classmethod
    def cropped(cls, picture: Pixels) -> "Face":
        """From a picture of the core alone."""
        rows, columns = CORE
        core = resized(picture, (rows.stop - rows.start, columns.stop - columns.start))
        chip = with_margin(core).astype(np.uint8)
        return cls(chip, EYES_APART * picture.shape[1] / core.shape[1])

    def recut(self, bend: Floats) -> "Face":
        """With its grid moved by `bend`, as in `warped`."""
        middle = np.array([(side.start + side.stop - 1) / 2 for side in CORE[::-1]])
        return self._replace(
            chip=warped(self.chip.astype("f4"), bend * (1, 1, 2), middle).astype(np.uint8)
        )

    def grid(self, margin: int = 0) -> Floats:
        rows, columns = (slice(side.start - 2 * margin, side.stop + 2 * margin) for side in CORE)
        shape = GRID[0] + 2 * margin, GRID[1] + 2 * margin
        return resized(self.chip[rows, columns].astype(np.float32), shape)

    @property
    def blemish(self) -> Blemish | None:
        if self.eyes_apart < LEAST_EYES_APART:
            return Blemish.TOO_SMALL
        if self.turned:
            return Blemish.TURNED
        return Blemish.BLURRED if self.sharpness < LEAST_SHARPNESS else None

    @property
    def sharpness(self) -> float:
        """Fine contrast over coarse, along whichever axis has less, since motion blurs just one."""
        grid = np.sqrt(self.grid())
        fine, middle, coarse = (blurred(grid, width) for width in (0.6, 1.5, 3.5))
        return min(
            float(
                np.diff(fine - middle, axis=axis).std() / (np.diff(coarse, axis=axis).std() + 0.01)
            )
            for axis in (0, 1)
        )


def with_margin(core: np.ndarray) -> np.ndarray:
    """Of a chip's shape, with the core's edges drawn out."""
    around = [(side.start, whole - side.stop) for side, whole in zip(CORE, SHAPE, strict=True)]
    return np.pad(core, around, mode="edge")


def resized(picture: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    how = cv2.INTER_AREA if shape[0] < len(picture) else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(picture, shape[::-1], interpolation=how))


def blurred(picture: Floats, width: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(picture, (0, 0), width, borderType=cv2.BORDER_REFLECT), "f4")


def warped(picture: Floats, bend: Floats, middle: Floats | None = None) -> Floats:
    """Each pixel comes from `bend` (2, 3) times its (column, row, 1) from the middle, away."""
    middle = (np.array(picture.shape[1::-1]) - 1) / 2 if middle is None else middle
    matrix = np.column_stack((np.eye(2) + bend[:, :2], bend[:, 2] - bend[:, :2] @ middle))
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    size = picture.shape[1::-1]
    return np.asarray(
        cv2.warpAffine(picture, matrix, size, None, flags, cv2.BORDER_REPLICATE), "f4"
    )
