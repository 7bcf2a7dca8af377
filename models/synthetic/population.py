"""Simulated people filmed under the conditions that a gait model has to see through."""

import math
from dataclasses import replace

import numpy as np

from thermogait.models.gait.periods import Period, cut_periods
from thermogait.models.scene.geometry import Geometry, Optics
from thermogait.models.synthetic.silhouettes import Damage, film_silhouettes
from thermogait.models.synthetic.walk import Route, Walk
from thermogait.models.synthetic.walker import Walker

PACE_SPREAD = 0.17  # of the logarithm of speed, from walk to walk
BAG_SHARE, CLOTHES_SHARE, COAT_SHARE = 0.25, 0.05, 0.03  # of walks
FRAME_RATES = (9, 15, 25, 25, 30)
DISTANCES = (4.5, 11.0)  # metres; at 320x240 and 50 degrees, bodies of 130 to 53 pixels
MOUNT_HEIGHTS = (0.9, 2.4)  # metres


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


def any_camera(rng: np.random.Generator) -> tuple[Geometry, float]:
    """A camera aimed at the middle of a walker, and the metres to them along the ground."""
    distance = math.exp(rng.uniform(*np.log(DISTANCES)))
    height = rng.uniform(*MOUNT_HEIGHTS)
    pitch = math.degrees(math.atan2(height - 0.9, distance))
    return Geometry(Optics(50, height, pitch), 240, 320), distance


def film_periods(
    walker: Walker, view: float, periods: float, camera: tuple[Geometry, float],
    fps: float, damage: Damage, rng: np.random.Generator,
) -> list[Period]:  # fmt: skip
    """What the tracker makes of a straight walk of this many periods across the camera's axis."""
    geometry, distance = camera
    walk = Walk(walker, Route(0, distance, view, 1), phase=rng.random())
    length = periods * walker.gait.period * walk.speed
    walk = replace(walk, route=replace(walk.route, length=length))
    return cut_periods(film_silhouettes(walk, geometry, fps, damage, rng), geometry)
