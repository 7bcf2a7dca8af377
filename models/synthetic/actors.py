"""What else a camera sees: people who do not walk, animals, vehicles, branches and posts."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from thermogait.models.arrays import Floats
from thermogait.models.synthetic.figure import Figure, Surface
from thermogait.models.synthetic.walk import Route
from thermogait.models.synthetic.walker import Walker


class Actor(Protocol):
    """In view from `start` to `end`. A Walk is one."""

    @property
    def start(self) -> float: ...

    @property
    def end(self) -> float: ...

    def figure(self, times: Floats) -> Figure: ...

    def placement(self, times: Floats) -> tuple[Floats, Floats]: ...


@dataclass(frozen=True)
class Mover:
    """A shape, in metres, that follows a route and then stays for a while."""

    shape: Callable[[Floats], Figure]
    route: Route
    speed: float
    start: float = 0.0
    stay: float = 0.0

    @property
    def end(self) -> float:
        return self.start + self.route.length / self.speed + self.stay

    def figure(self, times: Floats) -> Figure:
        return self.shape(times)

    def placement(self, times: Floats) -> tuple[Floats, Floats]:
        return self.route.frame(np.minimum(self.speed * (times - self.start), self.route.length), 0)


def fixture(shape: Callable[[Floats], Figure], x: float, z: float) -> Mover:
    return Mover(shape, Route(x, z, 90, 0), 1, stay=math.inf)


def running(walker: Walker) -> Walker:
    gait = replace(
        walker.gait, period=0.62, stride=1.6, knee_lift=1.4, elbow=85, arm_swing=30, stoop=10
    )
    return replace(walker, gait=gait)


def _at(forward: Floats | float, left: float, up: Floats | float) -> Floats:
    return np.stack(np.broadcast_arrays(forward, left, up), axis=-1)


def _on_four_legs(times: Floats, length: float, height: float, girth: float, rate: float) -> Figure:
    figure = Figure(len(times))
    hips, shoulders = _at(-length / 2, 0, height), _at(length / 2, 0, height)
    figure.chain(Surface.TOP, (hips, girth), (shoulders, girth))
    figure.chain(Surface.SKIN, (shoulders + _at(1.6 * girth, 0, 0.4 * girth), 0.7 * girth))
    for count, (joint, side) in enumerate((j, s) for j in (hips, shoulders) for s in (1, -1)):
        swing = 0.4 * height * np.sin(2 * np.pi * (rate * times + (0, 0.5, 0.5, 0)[count]))
        foot = _at(joint[0] + swing, 0.7 * side * girth, girth / 3)
        figure.chain(Surface.TROUSERS, (joint, girth / 2), (foot, girth / 3))
    return figure


def crawler(times: Floats) -> Figure:
    """On hands and knees."""
    figure = _on_four_legs(times, 0.52, 0.52, 0.15, 0.8)
    figure.chain(Surface.TROUSERS, ((-0.26, 0, 0.06), 0.06), ((-0.8, 0, 0.06), 0.05))
    return figure


def wriggler(times: Floats) -> Figure:
    """Flat on the belly."""
    figure, reach = Figure(len(times)), 0.12 * np.sin(4 * times)
    figure.chain(
        Surface.TOP,
        ((0.45, 0, 0.18), 0.15),
        ((-0.1, 0, 0.14), 0.14),
        (_at(reach - 0.9, 0, 0.07), 0.06),
    )
    figure.chain(Surface.SKIN, ((0.65, 0, 0.24), 0.1), (_at(reach + 0.8, 0.2, 0.05), 0.04))
    return figure


def cat(times: Floats) -> Figure:
    figure = _on_four_legs(times, 0.28, 0.2, 0.065, 1.8)
    figure.chain(Surface.TOP, ((-0.18, 0, 0.22), 0.02), ((-0.38, 0, 0.3), 0.015))
    return figure


def car(times: Floats) -> Figure:
    figure = Figure(len(times))
    for length, height, surface in ((1.8, 0.6, Surface.METAL), (0.8, 1.1, Surface.BAG)):
        figure.chain(surface, *(((end * length, 0, height), (0.4, 0.85, 0.38)) for end in (-1, 1)))
    for forward in (-1.3, 1.3):
        figure.chain(
            Surface.METAL, *(((forward, left, 0.32), (0.32, 0.1, 0.32)) for left in (-0.8, 0.8))
        )
    return figure


def sapling(times: Floats) -> Figure:
    """As tall as a person, and swaying in gusts."""
    figure = Figure(len(times))
    sway = (0.25 + 0.15 * np.sin(0.3 * times)) * np.sin(4 * times + np.sin(1.1 * times))
    figure.chain(
        Surface.LEAF, ((0, 0, 0), 0.04), (_at(sway / 2, 0, 0.9), 0.16), (_at(sway, 0, 1.7), 0.2)
    )
    return figure


def post(times: Floats) -> Figure:
    figure = Figure(len(times))
    figure.chain(Surface.POST, ((0, 0, 0), 0.2), ((0, 0, 4), 0.2))
    return figure
