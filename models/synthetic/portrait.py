"""A simulated head under a lamp, with the shadows that it casts on itself."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from thermogait.models.arrays import Floats, Pixels
from thermogait.models.kernel import kernel
from thermogait.models.synthetic.head import COLUMNS, LEFT, PITCH, ROWS, TOP, Head

SHARPNESS = 24  # of the highlight
SCATTER = 1.5  # millimetres that light spreads under the skin
NECK = 45.0  # millimetres in front of the relief's base; the head turns about this
BACKDROP = 0.35


class Lamp(NamedTuple):
    """Degrees to the picture's right and up, and the light from all around beside its own 1."""

    azimuth: float = 0.0
    elevation: float = 0.0
    ambient: float = 0.03

    @property
    def direction(self) -> Floats:
        azimuth, elevation = math.radians(self.azimuth), math.radians(self.elevation)
        level = math.cos(elevation)
        return np.array(
            [level * math.sin(azimuth), -math.sin(elevation), level * math.cos(azimuth)]
        )

    @classmethod
    def random(cls, rng: np.random.Generator, widest: float = 70) -> "Lamp":
        return cls(
            rng.uniform(-widest, widest), rng.uniform(-0.3, 0.7) * widest, rng.uniform(0.03, 0.4)
        )


def light(head: Head, lamp: Lamp) -> Floats:
    down, across = np.gradient(head.relief, PITCH)
    normals = np.dstack((-across, -down, np.ones_like(down)))
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    toward = lamp.direction
    halfway = (toward + np.array([0, 0, 1])) / np.linalg.norm(toward + np.array([0, 0, 1]))
    reached = unshadowed(head.relief / PITCH, *toward)
    direct = cv2.GaussianBlur(np.maximum(normals @ toward, 0) * reached, (0, 0), SCATTER / PITCH)
    bounced = 0.08 * cv2.GaussianBlur(direct, (0, 0), 20 / PITCH)  # off the lit parts of the face
    hollow = np.maximum(cv2.GaussianBlur(head.relief, (0, 0), 10 / PITCH) - head.relief, 0)
    around = lamp.ambient * (0.6 + 0.4 * normals[..., 2] - 0.3 * normals[..., 1]) / (1 + hollow / 6)
    highlight = head.gloss * reached * np.maximum(normals @ halfway, 0) ** SHARPNESS
    lit = head.albedo * (direct + bounced + around) + highlight
    return np.asarray(lit * (0.3 + 0.7 * head.cover), np.float32)  # beside it is a dim neck


@kernel
def unshadowed(relief: Floats, right: float, down: float, out: float) -> Floats:
    """How much of the lamp each pixel sees, found by walking from it toward the lamp."""
    rows, columns = relief.shape
    seen = np.ones((rows, columns))
    level = math.hypot(right, down)
    if level < 0.05:
        return seen
    highest = relief.max()
    for row in range(rows):
        for column in range(columns):
            clearance, step = 1.0, 2
            while clearance > -0.1:
                y, x = (
                    int(row + step * down / level + 0.5),
                    int(column + step * right / level + 0.5),
                )
                height = relief[row, column] + step * out / level
                if not (0 <= y < rows and 0 <= x < columns) or height > highest:
                    break
                clearance = min(clearance, (height + 0.5 - relief[y, x]) * level**2 / step)
                step += 1
            seen[row, column] = min(max(0.5 + 5 * clearance, 0), 1)  # a lamp has a size
    return seen


def turned(head: Head, picture: Floats, yaw: float) -> tuple[Floats, Floats]:
    """The lit head and its cover, turned by some degrees to the picture's right."""
    columns, angle = np.arange(COLUMNS, dtype=np.float32), math.radians(yaw)
    moved = (columns - COLUMNS / 2) * math.cos(angle) + COLUMNS / 2
    moved = moved + (head.relief - NECK) / PITCH * math.sin(angle)
    # Where the nose or a cheek comes in front, what lies behind it is skipped.
    if yaw > 0:
        moved = np.maximum.accumulate(moved, axis=1)
    else:
        moved = np.minimum.accumulate(moved[:, ::-1], axis=1)[:, ::-1]
    source = np.array([np.interp(columns, row, columns) for row in moved], np.float32)
    rows = np.repeat(np.arange(ROWS, dtype=np.float32)[:, None], COLUMNS, axis=1)
    lit, cover = (cv2.remap(each, source, rows, cv2.INTER_LINEAR) for each in (picture, head.cover))
    return np.asarray(lit, np.float32), np.asarray(cover, np.float32)


def photograph(head: Head, lamp: Lamp, rng: np.random.Generator, yaw: float = 0.0) -> Pixels:
    """The whole head before a plain wall, well exposed, with a little noise."""
    lit, cover = turned(head, light(head, lamp), yaw)
    lit *= 0.8 / np.quantile(lit[cover > 0.5], 0.98)
    picture = np.pad(lit * cover + BACKDROP * (1 - cover), 24, constant_values=BACKDROP)
    return np.asarray(np.clip(255 * picture + rng.normal(0, 1.5, picture.shape), 0, 255), np.uint8)


def window(
    picture: Floats, left: float, top: float, pitch: float, shape: tuple[int, int]
) -> Floats:
    """Part of a head's picture, from that corner, at so many millimetres a pixel."""
    zoom = pitch / PITCH
    corner = (np.array([left - LEFT, top - TOP]) + pitch / 2) / PITCH - 0.5
    smooth = cv2.GaussianBlur(picture, (0, 0), 0.35 * zoom)
    matrix = np.column_stack((zoom * np.eye(2), corner))
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(smooth, matrix, shape[::-1], flags=flags), np.float32)
