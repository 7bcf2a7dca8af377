"""Silhouettes of simulated walks, with the damage that real segmentation does to them."""

from dataclasses import dataclass, replace

import numpy as np

from thermogait.models.arrays import Floats
from thermogait.models.scene.geometry import Geometry
from thermogait.models.scene.runs import RunFinder
from thermogait.models.scene.silhouette import Silhouette
from thermogait.models.synthetic.figure import Figure, Surface
from thermogait.models.synthetic.projection import Projection
from thermogait.models.synthetic.walk import Walk


@dataclass(frozen=True)
class Damage:
    grow: float = 0.0  # pixels by which the outline is too fat
    jitter: float = 0.0  # pixels of noise on the outline
    holes: int = 0  # patches of clothing as warm as the scene
    fading: bool = False  # whether a whole garment, or the head, vanishes at times
    shadow: float = 0.0  # radius, in statures, of a reflection under the feet
    roll: float = 0.0  # degrees

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Damage":
        return cls(
            grow=rng.normal(0.2, 0.4),
            jitter=rng.uniform(0, 0.6),
            holes=int(rng.integers(1, 9)) if rng.random() < 0.6 else 0,
            fading=rng.random() < 0.2,
            shadow=rng.uniform(0.05, 0.2) if rng.random() < 0.25 else 0.0,
            roll=rng.normal(0, 1.5),
        )

    @classmethod
    def on_one_camera(cls, rng: np.random.Generator) -> "Damage":
        """Without what is the same in every walk before one camera."""
        return replace(cls.random(rng), roll=0, grow=0)


def film_silhouettes(
    walk: Walk, geometry: Geometry, fps: float, damage: Damage, rng: np.random.Generator
) -> list[Silhouette]:
    """The walk in every frame in which it lies wholly within the picture."""
    times = np.arange(walk.start, walk.end, 1 / fps)
    figure = walk.figure(times)
    _spoil(figure, times, damage, rng)
    projection = Projection(figure, *walk.placement(times), geometry, damage.roll)
    canvas = np.zeros((geometry.rows, geometry.columns), np.uint8)
    finder, busy = RunFinder(*canvas.shape), np.zeros(geometry.rows, np.int32)
    jitter = damage.jitter * rng.standard_normal((len(times), 61))
    silhouettes = []
    for frame, time in enumerate(times.tolist()):
        rows, columns = touched = projection.draw(frame, canvas, damage.grow, jitter[frame])
        busy[rows] = 1
        runs = finder.find(canvas, busy)
        canvas[touched], busy[rows] = 0, 0
        whole = 0 < rows.start < rows.stop < geometry.rows
        if whole and 0 < columns.start < columns.stop < geometry.columns and len(runs):
            silhouettes.append(Silhouette.of(time, runs.copy()))
    return silhouettes


def _spoil(figure: Figure, times: Floats, damage: Damage, rng: np.random.Generator) -> None:
    def flicker() -> Floats:
        """Between 0 and 1, changing as the walker passes warmer and cooler parts of the scene."""
        slow = np.sin(rng.uniform(1, 6) * times + rng.uniform(0, 7))
        return np.clip(0.5 + 0.4 * slow + rng.normal(0, 0.2, len(times)), 0, 1)[:, None]

    for _ in range(damage.holes):
        centre = (rng.normal(0, 0.04), rng.normal(0, 0.05), rng.beta(2.5, 1.5))
        across, tall = rng.uniform(0.01, 0.05), rng.uniform(0.01, 0.05)
        if rng.random() < 0.3:  # a band right across, as a belt or a collar leaves
            across, tall = 2.5 * across, tall / 2
        figure.chain(Surface.HOLE, (centre, flicker() * (across, across, tall)))
    if damage.fading:
        centre = (rng.normal(0, 0.04), rng.normal(0, 0.04), rng.uniform(0.05, 1))
        size = rng.uniform(0.04, 0.16) * np.array((1, 1, 1.3))
        figure.chain(Surface.HOLE, (centre, (flicker() > 0.7) * size))
    if damage.shadow:
        centre = (rng.normal(0, 0.05), rng.normal(0, 0.05), 0)
        figure.chain(Surface.SHOES, (centre, flicker() * (damage.shadow, damage.shadow, 0.012)))
