"""One person in one frame."""

from enum import StrEnum
from typing import NamedTuple

from thermogait.models.arrays import Runs
from thermogait.models.scene import bodies

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in pixels."""

LEAST_HEIGHT = 28  # pixels; below this a leg is under two pixels wide


class Flaw(StrEnum):
    """Why a silhouette, or a stretch of them, is no evidence of gait."""

    TOO_SMALL = "too small"
    CUT_OFF = "cut off by the frame's edge"
    OVERLAPPED = "overlapped by someone"
    IGNORED = "in an ignored area"
    SCENE_UNKNOWN = "scene not yet learnt"
    NOT_UPRIGHT = "not upright"
    NOT_WALKING = "not walking"
    TOO_BRIEF = "too brief"


class Silhouette(NamedTuple):
    """Pixel coordinates, with right and bottom just past the body."""

    time: float
    runs: Runs
    left: float
    top: float
    right: float
    bottom: float
    area: float
    centre: float  # column of the upper body
    flaw: Flaw | None = None

    @property
    def box(self) -> Box:
        return self.left, self.top, self.right, self.bottom

    @classmethod
    def of(cls, time: float, runs: Runs) -> "Silhouette":
        """A flawless silhouette from at least one run, in raster order."""
        body = bodies.as_one_body(runs).tolist()
        return cls(time, runs, *body[: bodies.FIRST_RUN])
