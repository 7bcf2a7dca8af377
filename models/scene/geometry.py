"""A pinhole camera above flat ground.

World axes, in metres: x to the camera's right, y up from the ground, z ahead along the ground.
"""

import math
from dataclasses import dataclass

import numpy as np

from thermogait.models.arrays import Floats

ASSUMED_STATURE = 1.70
PLAUSIBLE_STATURE = (0.9, 2.3)


@dataclass(frozen=True)
class Optics:
    """What an installer knows of a camera. Angles are degrees; pitch is positive looking down."""

    hfov: float = 50.0
    mount_height: float | None = None
    pitch: float = 0.0


@dataclass(frozen=True)
class Geometry:
    """Optics together with the size of the picture."""

    optics: Optics
    rows: int
    columns: int

    @property
    def focal(self) -> float:
        """Focal length in pixels."""
        return self.columns / 2 / math.tan(math.radians(self.optics.hfov / 2))

    @property
    def axes(self) -> Floats:
        """The picture's right, down and depth directions in the world, one a row."""
        pitch = math.radians(self.optics.pitch)
        cos, sin = math.cos(pitch), math.sin(pitch)
        return np.array([[1.0, 0.0, 0.0], [0.0, -cos, -sin], [0.0, -sin, cos]])

    def slopes(self, column: Floats, row: Floats) -> tuple[Floats, Floats]:
        """Metres right and metres up that each pixel's ray goes for a metre ahead."""
        pitch = math.radians(self.optics.pitch)
        cos, sin = math.cos(pitch), math.sin(pitch)
        down = row - self.rows / 2
        ahead = np.maximum(self.focal * cos - down * sin, 1.0)
        return (column - self.columns / 2) / ahead, -(down * cos + self.focal * sin) / ahead

    def locate(self, centre: Floats, top: Floats, bottom: Floats) -> tuple[Floats, float | None]:
        """Ground positions (n, 2) of one upright person, and their stature if it can be measured.

        `centre` is the column of the upper body. With a level camera this is eq. 8 of Makihara et
        al.; a mount height replaces its assumed stature by a measured one.
        """
        right, _ = self.slopes(centre, 0.75 * top + 0.25 * bottom)
        _, head = self.slopes(centre, top)
        _, feet = self.slopes(centre, bottom)
        subtended = np.maximum(head - feet, 1e-3)
        stature = None
        if self.optics.mount_height is not None and feet.max() < 0:
            measured = self.optics.mount_height * float(np.median(subtended / -feet))
            if PLAUSIBLE_STATURE[0] <= measured <= PLAUSIBLE_STATURE[1]:
                stature = measured
        ahead = (stature or ASSUMED_STATURE) / subtended
        return np.column_stack((right * ahead, ahead)), stature

    def keystone(self, column: Floats, row: Floats) -> Floats:
        """Radians by which a plumb line through each pixel leans to the right in the picture."""
        pitch = math.radians(self.optics.pitch)
        across = (column - self.columns / 2) * math.sin(pitch)
        along = self.focal * math.cos(pitch) - (row - self.rows / 2) * math.sin(pitch)
        return np.arctan2(across, along)
