"""A cast of numbered people who walk past a camera, one after another."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from thermogait.models.scene.geometry import Optics
from thermogait.models.synthetic.walk import Route, Walk
from thermogait.models.synthetic.walker import Walker

INTERVAL = 1.5  # seconds of empty scene before each walk


def person(number: int) -> Walker:
    """The same number is always the same person, and none of them trains the view model."""
    return Walker.random(np.random.default_rng((0, 2, number)))


def crossing(optics: Optics, heading: float, curvature: float = 0.0) -> Route:
    """A route through the middle of the view, at a distance that shows the whole walker."""
    half_width = math.tan(math.radians(optics.hfov / 2))
    distance = 2.9 / half_width
    if optics.mount_height and optics.pitch > 5:
        aimed_at = (optics.mount_height - 0.9) / math.tan(math.radians(optics.pitch))
        distance = min(max(aimed_at, distance / 2), 1.5 * distance)
    sideways = abs(math.sin(math.radians(heading)))
    length = 4 + sideways * (2 * half_width * distance - 3)
    return Route(0, distance + 1.5 * (1 - sideways), heading, length, curvature)


def parade(
    optics: Optics, people: Sequence[int], headings: Sequence[float],
    curvatures: Sequence[float], seed: int,
) -> Iterator[tuple[int, Walk]]:  # fmt: skip
    """Endless walks and who makes them. Each list is taken in turn, and starts over at its end."""
    rng, time = np.random.default_rng((seed, 3)), 0.0
    turns = zip(*map(itertools.cycle, (people, headings, curvatures)), strict=True)
    for number, heading, curvature in turns:
        walker = person(int(number)).again(rng).at_pace(rng.uniform(0.95, 1.1))
        route = crossing(optics, heading, curvature)
        route = replace(route, z=route.z + rng.uniform(-0.3, 0.3))
        walk = Walk(walker, route, time + INTERVAL, phase=rng.random())
        time = walk.end
        yield int(number), walk
