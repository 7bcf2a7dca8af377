"""An ordinary camera's pictures of simulated walks, with each walker's own face."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from thermogait.models.arrays import Floats, Pixels
from thermogait.models.scene.geometry import Geometry
from thermogait.models.synthetic import head as heads
from thermogait.models.synthetic.figure import Surface
from thermogait.models.synthetic.head import Head, Looks, sculpt
from thermogait.models.synthetic.portrait import Lamp, light, photograph, turned
from thermogait.models.synthetic.projection import DEFAULT_MOUNT_HEIGHT, Projection
from thermogait.models.synthetic.walk import Walk

WALL, CLOTHES = 110, {Surface.SKIN: 90, Surface.HAIR: 35, Surface.TOP: 60, Surface.TROUSERS: 45}
EYE_HEIGHT = 0.935  # of stature
FURTHEST_TURN = 50  # degrees; beyond it no face is drawn


def looks_of(number: int) -> Looks:
    """The face of `parade.person(number)`. None of these trains the lighting model."""
    return Looks.random(np.random.default_rng((0, 14, number)))


def portrait_of(number: int, seed: int = 0) -> Pixels:
    """A photo to enrol them from."""
    rng = np.random.default_rng((seed, 15, number))
    return photograph(sculpt(looks_of(number)), Lamp.random(rng, 20), rng)


def film(
    number: int, walk: Walk, times: Floats, geometry: Geometry, rng: np.random.Generator
) -> Iterator[Pixels]:
    """Each walk is under another light."""
    head = sculpt(looks_of(number).again(rng))
    lit = light(head, Lamp.random(rng, 60))
    lit *= 200 / np.quantile(lit[head.cover > 0.5], 0.98)
    levels = np.array([CLOTHES.get(surface, 30) for surface in Surface], np.uint8)
    levels[Surface.HOLE] = WALL
    origins, axes = walk.placement(times)
    projection = Projection(walk.figure(times), origins, axes, geometry)
    mount = geometry.optics.mount_height or DEFAULT_MOUNT_HEIGHT
    eyes = (origins + EYE_HEIGHT * axes[:, 2] - (0, mount, 0)) @ geometry.axes.T
    x, z, heading = walk.place(times)
    yaws = (np.degrees(heading + np.arctan2(x, z)) + 180) % 360 - 180
    for frame, time in enumerate(times):
        picture = np.full((geometry.rows, geometry.columns), WALL, np.uint8)
        if walk.start <= time < walk.end:
            surfaces = np.zeros_like(picture)
            box = projection.draw(frame, surfaces)
            picture[box] = levels[surfaces[box]]
            if abs(yaws[frame]) < FURTHEST_TURN:
                _paste(picture, head, lit, float(yaws[frame]), eyes[frame], geometry, rng)
        yield picture


def _paste(
    picture: Pixels, head: Head, lit: Floats, yaw: float, eyes: Floats, geometry: Geometry,
    rng: np.random.Generator,
) -> None:  # fmt: skip
    scale = geometry.focal / eyes[2]  # pixels a metre
    zoom = scale * heads.PITCH / 1000
    face, cover = (
        cv2.resize(each, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        for each in turned(head, lit, yaw)
    )
    left = math.floor(geometry.columns / 2 + scale * (eyes[0] + heads.LEFT / 1000))
    top = math.floor(geometry.rows / 2 + scale * (eyes[1] + heads.TOP / 1000))
    under = picture[max(top, 0) : top + len(face), max(left, 0) : left + face.shape[1]]
    if under.shape == face.shape:
        under[:] = np.clip(under + cover * (face - under) + rng.normal(0, 1.5, face.shape), 0, 255)
