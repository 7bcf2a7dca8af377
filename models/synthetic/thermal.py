"""A thermal camera's pictures of simulated walks."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from thermogait.models.arrays import Floats, Pixels
from thermogait.models.scene.geometry import Geometry
from thermogait.models.synthetic.actors import Actor
from thermogait.models.synthetic.figure import Surface
from thermogait.models.synthetic.projection import Projection

KELVIN_PER_COUNT = 0.01
SKIN = 306.0  # kelvin
# How far each surface is from the air's temperature toward the skin's.
WARMTH = {
    Surface.SKIN: 1.0,
    Surface.HAIR: 0.7,
    Surface.TOP: 0.5,
    Surface.TROUSERS: 0.6,
    Surface.SHOES: 0.4,
    Surface.BAG: 0.25,
    Surface.METAL: 0.9,
    Surface.LEAF: 0.08,
    Surface.POST: -0.03,
}
BATCH = 30  # frames that are posed at once


@dataclass(frozen=True)
class Climate:
    """Temperatures in kelvin."""

    air: float = 285.0
    texture: float = 1.0  # spread of the scenery's temperatures
    noise: float = 0.05
    coat: float | None = None  # the temperature of everyone's top, if not the usual
    sun: float = 0.0  # by which one side of the scenery warms and cools, every ten minutes
    rain: int = 0  # streaks in each frame
    gloss: float = 0.0  # share of a body's contrast that the floor reflects


class ThermalScene:
    """Scenery with walkers before it, through a soft lens, on a noisy sensor."""

    def __init__(self, geometry: Geometry, climate: Climate, seed: int) -> None:
        self._geometry, self._climate = geometry, climate
        self._rng = np.random.default_rng(seed)
        shape = geometry.rows, geometry.columns
        grain = geometry.columns / 320
        self._scenery = climate.air + climate.texture * (
            self._texture(shape, 20 * grain) + 0.3 * self._texture(shape, 2 * grain)
        )
        rows, columns = shape
        self._scenery[rows // 10 : rows // 5, columns // 8 : columns // 4] += 9  # a window
        self._stripes = climate.noise * self._rng.standard_normal(columns, np.float32)
        # Each frame's noise is a window on this, at a random place: far cheaper than drawing anew.
        self._noise = climate.noise * self._rng.standard_normal(4 * rows * columns, np.float32)
        self._kelvin = np.zeros(len(Surface), np.float32)
        for surface, warmth in WARMTH.items():
            self._kelvin[surface] = climate.air + warmth * (SKIN - climate.air)
        self._kelvin[Surface.TOP] = climate.coat or self._kelvin[Surface.TOP]

    def film(self, walks: Sequence[Actor], times: Floats) -> Iterator[Pixels]:
        """A new 16-bit frame for each time, in hundredths of a kelvin."""
        for first in range(0, len(times), BATCH):
            batch = times[first : first + BATCH]
            cast = [
                (walk, Projection(walk.figure(batch), *walk.placement(batch), self._geometry))
                for walk in walks
                if walk.start <= batch[-1] and walk.end > batch[0]
            ]
            for frame, time in enumerate(batch):
                present = [each for walk, each in cast if walk.start <= time < walk.end]
                present.sort(key=lambda projection: -projection.depth(frame))
                yield self._expose(self._compose(present, frame, time))

    def _compose(self, far_to_near: Sequence[Projection], frame: int, time: float) -> Floats:
        climate, (rows, columns) = self._climate, self._scenery.shape
        sunshine = climate.sun * math.sin(2 * math.pi * time / 600)
        kelvin: Floats = self._scenery + np.linspace(0, sunshine, columns, dtype=np.float32)
        for projection in far_to_near:
            surfaces = np.zeros((rows, columns), np.uint8)
            box = projection.draw(frame, surfaces)
            body = np.where(surfaces[box], self._kelvin[surfaces[box]], kelvin[box])
            if climate.gloss:
                floor = kelvin[box[0].stop : box[0].stop + len(body), box[1]]
                floor += climate.gloss * (body - kelvin[box])[::-1][: len(floor)]
            kelvin[box] = body
        for row, column in self._rng.integers((rows, columns), size=(climate.rain, 2)):
            kelvin[row : row + rows // 16, column] -= 1
        return kelvin

    def _expose(self, sharp: Floats) -> Pixels:
        kelvin = cv2.GaussianBlur(sharp, (0, 0), 0.7) + self._stripes
        start = self._rng.integers(len(self._noise) - kelvin.size)
        kelvin += self._noise[start : start + kelvin.size].reshape(kelvin.shape)
        return (kelvin / KELVIN_PER_COUNT).astype(np.uint16)

    def _texture(self, shape: tuple[int, int], grain: float) -> Floats:
        field = cv2.GaussianBlur(self._rng.standard_normal(shape, np.float32), (0, 0), grain)
        return np.asarray((field - field.mean()) / field.std(), np.float32)
