"""Simulated people for experiments. None of them trains the view model."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from thermogait.models.gait.periods import RecordedWalk
from thermogait.models.scene.geometry import Geometry, Optics
from thermogait.models.synthetic.parade import person
from thermogait.models.synthetic.population import Shot
from thermogait.models.synthetic.silhouettes import Damage
from thermogait.models.synthetic.walk import Route, Walk
from thermogait.models.synthetic.walker import Walker

PACE_SPREAD = 0.06  # of the logarithm of speed, between ordinary walks
RADIUS, LAPS = 5.0, 3  # the paper's circle, in metres
# A level camera that sees the whole circle, with its centre this far ahead.
ARENA = Shot(Geometry(Optics(57, 1.2), 240, 320), 11.0, 30)

Change = Callable[[Walker, np.random.Generator], Walker]


@dataclass
class Subject:
    number: int

    def __post_init__(self) -> None:
        self._rng = np.random.default_rng((4, self.number))
        self._walker = person(self.number)

    @property
    def name(self) -> str:
        return str(self.number)

    def straight(
        self, shot: Shot, heading: float, periods: float = 2.3, change: Change | None = None
    ) -> RecordedWalk:
        walker = change(self._today(), self._rng) if change else self._today()
        return self._record(shot, shot.crossing(walker, heading, periods, self._rng))

    def laps(self) -> RecordedWalk:
        """Round the circle, from anywhere on it and either way."""
        heading, turn = self._rng.uniform(0, 2 * math.pi), self._rng.choice((-1, 1))
        x = -turn * RADIUS * math.cos(heading)
        z = ARENA.distance - turn * RADIUS * math.sin(heading)
        route = Route(x, z, math.degrees(heading), LAPS * 2 * math.pi * RADIUS, turn / RADIUS)
        return self._record(ARENA, Walk(self._today(), route))

    def _today(self) -> Walker:
        return self._walker.again(self._rng).at_pace(self._rng.lognormal(0, PACE_SPREAD))

    def _record(self, shot: Shot, walk: Walk) -> RecordedWalk:
        return shot.record(walk, Damage.on_one_camera(self._rng), self._rng)
