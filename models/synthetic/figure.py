"""A moving solid: ellipsoid knots, and links that are the convex hull of two knots."""

from enum import IntEnum
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from thermogait.models.arrays import Floats, Ints


class Surface(IntEnum):
    """What a link is covered with. A hole erases whatever else is drawn there."""

    HOLE = 0
    SKIN = 1
    HAIR = 2
    TOP = 3
    TROUSERS = 4
    SHOES = 5
    BAG = 6
    METAL = 7
    LEAF = 8
    POST = 9


class Figure:
    """Positions and radii are (frames, 3), along the figure's forward, left and up."""

    def __init__(self, frames: int) -> None:
        self._frames = frames
        self._knots: list[tuple[ArrayLike, ArrayLike]] = []
        self._links: list[tuple[int, int, Surface]] = []

    def chain(self, surface: Surface, *knots: tuple[ArrayLike, ArrayLike]) -> None:
        """Link (position, radii) knots in a row. One knot alone is an ellipsoid."""
        first = len(self._knots)
        self._knots += knots
        pairs = list(pairwise(range(first, len(self._knots)))) or [(first, first)]
        self._links += [(a, b, surface) for a, b in pairs]

    def arrays(self) -> tuple[Floats, Floats, Ints]:
        """Positions and radii as (frames, knots, 3), and links as rows of knot, knot, surface."""
        positions, radii = np.empty((2, self._frames, len(self._knots), 3))
        for n, (position, radius) in enumerate(self._knots):
            positions[:, n], radii[:, n] = position, radius
        return positions, np.maximum(radii, 0), np.array(self._links, np.int64)
