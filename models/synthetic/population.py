"""Simulated people filmed under the conditions that a gait model has to see through."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from thermogait.models.arrays import Floats
from thermogait.models.gait.periods import RecordedWalk
from thermogait.models.scene.geometry import Geometry, Optics
from thermogait.models.synthetic.anatomy import walking_speed
from thermogait.models.synthetic.projection import DEFAULT_MOUNT_HEIGHT
from thermogait.models.synthetic.silhouettes import Damage, film_silhouettes
from thermogait.models.synthetic.walk import Route, Walk
from thermogait.models.synthetic.walker import Walker

PACE_SPREAD = 0.17  # of the logarithm of speed, from walk to walk
BAG_SHARE, CLOTHES_SHARE, COAT_SHARE = 0.25, 0.05, 0.03  # of walks
FRAME_RATES = (9, 15, 25, 25, 30)
DISTANCES = (4.5, 14.0)  # metres; at 320x240 and 50 degrees, bodies of 130 to 42 pixels
# Degrees by which a camera looks down on a walker's middle: most of them little, some steeply.
ELEVATION_SCALE, STEEPEST = 9.0, 35.0
MIDDLE = 0.9  # metres above the ground


def on_any_day(walker: Walker, rng: np.random.Generator) -> Walker:
    """The person at some pace, at times with a bag, in other clothes or in a coat."""
    walker = walker.again(rng).at_pace(math.exp(PACE_SPREAD * np.clip(rng.normal(), -2.5, 2.5)))
    if rng.random() < CLOTHES_SHARE:
        walker = walker.in_other_clothes(rng)
    if rng.random() < COAT_SHARE:
        walker = walker.in_coat(rng)
    return walker.with_bag(rng) if rng.random() < BAG_SHARE else walker


def look_alike(leader: Walker, rng: np.random.Generator) -> Walker:
    """Someone else, of the leader's sex and weight, with the same clothes and hair."""
    other = Walker.random(rng)
    build = replace(other.build, weight=leader.build.weight, femininity=leader.build.femininity)
    return Walker(build, other.gait, leader.outfit)


@dataclass(frozen=True)
class Shot:
    """A camera, and how far ahead of it people walk."""

    geometry: Geometry
    distance: float
    fps: float = 25

    @classmethod
    def anywhere(cls, rng: np.random.Generator) -> "Shot":
        distance = math.exp(rng.uniform(*np.log(DISTANCES)))
        pitch = min(rng.exponential(ELEVATION_SCALE), STEEPEST)
        optics = Optics(50, MIDDLE + distance * math.tan(math.radians(pitch)), pitch)
        return cls(Geometry(optics, 240, 320), distance, rng.choice(FRAME_RATES))

    @classmethod
    def through(cls, cameras: Sequence[Optics], rng: np.random.Generator) -> "Shot":
        """With one of these cameras, or any if there are none, where it sees people whole."""
        if not cameras:
            return cls.anywhere(rng)
        geometry = Geometry(cameras[int(rng.integers(len(cameras)))], 240, 320)
        return cls(geometry, rng.choice(usable_distances(geometry)), rng.choice(FRAME_RATES))

    def crossing(
        self, walker: Walker, view: float, periods: float, rng: np.random.Generator
    ) -> Walk:
        """A straight walk of so many periods, across the camera's axis."""
        length = periods * walker.gait.period * walking_speed(walker)
        return Walk(walker, Route(0, self.distance, view, length), phase=rng.random())

    def record(self, walk: Walk, damage: Damage, rng: np.random.Generator) -> RecordedWalk:
        silhouettes = film_silhouettes(walk, self.geometry, self.fps, damage, rng)
        return RecordedWalk(self.geometry, silhouettes)


def usable_distances(geometry: Geometry) -> Floats:
    """Those at which someone tall stays in the picture for a period, and is not too small."""
    distances = np.geomspace(1.5, 200, 200)
    mount = geometry.optics.mount_height or DEFAULT_MOUNT_HEIGHT

    def row(height: float, nearer: float) -> Floats:
        down, depth = geometry.axes[1:, 1:] @ (
            np.full_like(distances, height - mount),
            distances - nearer,
        )
        return np.asarray(geometry.focal * down / np.maximum(depth, 0.1))

    edges = np.max([abs(row(height, nearer)) for height in (0, 1.95) for nearer in (-1, 1)], axis=0)
    wide = distances * geometry.columns / geometry.focal > 3
    tall = row(0, 0) - row(1.7, 0) > 40
    return np.asarray(distances[(edges < geometry.rows / 2) & wide & tall])
