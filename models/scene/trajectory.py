"""Where a walker is on the ground, which way they go, and how far they lean."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from thermogait.models.arrays import Floats
from thermogait.models.scene.geometry import Geometry
from thermogait.models.scene.silhouette import Silhouette
from thermogait.models.scene.smoothing import local_fit

GRAVITY = 9.8
MOST_TILT = 0.2  # radians; nobody walks leaning further, so more is an error of measurement
# Seconds each way. Longer smooths out more of the bob and sway, and cuts more off a corner.
OUTLINE_REACH, PATH_REACH = 0.9, 1.8
# A silhouette whose height is off by this share, from a lost head or a shadow, counts less.
HEIGHT_TOLERANCE = 0.04


def body_tilt(speed: Floats, curvature: Floats) -> Floats:
    """Lean in radians that balances the centrifugal force (Makihara et al., eq. 10)."""
    return np.arctan(speed**2 * curvature / GRAVITY)


@dataclass(frozen=True)
class Trajectory:
    """Smoothed values at the time of each silhouette. Angles are radians."""

    times: Floats
    outline: Floats  # (n, 3) pixels: the upper body's column, top, bottom
    place: Floats  # (n, 2) metres: right, ahead
    speed: Floats
    heading: Floats  # 0 toward the camera, a quarter turn for left to right
    view: Floats  # the heading as the camera sees it, along its line of sight to the walker
    tilt: Floats  # toward the walker's left
    stature: float | None

    @classmethod
    def of(cls, silhouettes: Sequence[Silhouette], geometry: Geometry) -> "Trajectory":
        times = np.array([seen.time for seen in silhouettes])
        raw = np.array([(seen.centre, seen.top, seen.bottom) for seen in silhouettes])
        heights = raw[:, 2:] - raw[:, 1:2]
        usual = local_fit(times, heights, np.ones(len(times)), PATH_REACH)[0]
        trust = (1 + ((heights / usual - 1).ravel() / HEIGHT_TOLERANCE) ** 2) ** -2
        outline = local_fit(times, raw, trust, OUTLINE_REACH)[0]

        ground, stature = geometry.locate(*raw.T)
        place, velocity, acceleration = local_fit(times, ground, trust, PATH_REACH)
        (vx, vz), (ax, az) = velocity.T, acceleration.T
        speed = np.hypot(vx, vz)
        curvature = (vx * az - vz * ax) / np.maximum(speed, 0.1) ** 3
        tilt = np.clip(body_tilt(speed, curvature), -MOST_TILT, MOST_TILT)
        heading = np.arctan2(vx, -vz)
        view = heading + np.arctan2(place[:, 0], place[:, 1])
        return cls(times, outline, place, speed, heading, view, tilt, stature)
