"""A walker on a route: where they are at each time, and how they lean."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from thermogait.models.arrays import Floats
from thermogait.models.scene.trajectory import body_tilt
from thermogait.models.synthetic.anatomy import pose, walking_speed
from thermogait.models.synthetic.figure import Figure
from thermogait.models.synthetic.walker import Walker

STOPPING_TIME = 0.5  # seconds to come to a halt, or to get going


@dataclass(frozen=True)
class Route:
    """An arc of `length` metres, given by the place and heading (degrees) at its middle."""

    x: float
    z: float
    heading: float
    length: float
    curvature: float = 0.0  # 1 / radius in metres, positive turning to the walker's left

    def at(self, metres: Floats) -> tuple[Floats, Floats, Floats]:
        """Right, ahead and heading in radians, this far along."""
        along = metres - self.length / 2
        turn = along * self.curvature
        chord, bearing = along * np.sinc(turn / 2 / np.pi), math.radians(self.heading) + turn / 2
        x, z = self.x + chord * np.sin(bearing), self.z - chord * np.cos(bearing)
        return x, z, bearing + turn / 2

    def frame(self, metres: Floats, tilt: Floats | float) -> tuple[Floats, Floats]:
        """A figure's origin in the world, and its forward, left and up: (n, 3), (n, 3, 3)."""
        x, z, heading = self.at(metres)
        zero = np.zeros_like(x)
        forward = np.column_stack((np.sin(heading), zero, -np.cos(heading)))
        left, up = np.column_stack((np.cos(heading), zero, np.sin(heading))), np.array([0, 1, 0])
        cos, sin = np.cos(tilt), np.sin(tilt)
        axes = np.stack((forward, cos * left - sin * up, cos * up + sin * left), axis=1)
        return np.column_stack((x, zero, z)), axes


@dataclass(frozen=True)
class Walk:
    walker: Walker
    route: Route
    start: float = 0.0  # seconds
    pause: float = 0.0  # seconds spent standing at the middle of the route
    phase: float = 0.0  # of the gait at the start, in periods

    @cached_property
    def speed(self) -> float:
        return walking_speed(self.walker)

    @property
    def end(self) -> float:
        return self.start + self.route.length / self.speed + self.pause

    def place(self, times: Floats) -> tuple[Floats, Floats, Floats]:
        """Right, ahead and heading in radians."""
        return self.route.at(self.speed * self._walked(times))

    def figure(self, times: Floats) -> Figure:
        phase = self.phase + self._walked(times) / self.walker.gait.period
        return pose(self.walker, phase, self._effort(times))

    def placement(self, times: Floats) -> tuple[Floats, Floats]:
        """As `Route.frame`, with the axes scaled to the walker's stature."""
        tilt = body_tilt(self.speed * self._effort(times), np.array(self.route.curvature))
        origin, axes = self.route.frame(self.speed * self._walked(times), tilt[:, None])
        return origin, self.walker.build.stature * axes

    def _since_halt(self, times: Floats) -> Floats:
        return times - self.start - self.route.length / self.speed / 2

    def _walked(self, times: Floats) -> Floats:
        return np.asarray(times - self.start - np.clip(self._since_halt(times), 0, self.pause))

    def _effort(self, times: Floats) -> Floats:
        if not self.pause:
            return np.ones_like(times)
        away = abs(self._since_halt(times) - self.pause / 2) - self.pause / 2
        return np.clip(away / STOPPING_TIME, 0, 1)
