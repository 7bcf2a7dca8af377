"""A picture of one person under the light of another picture."""

import numpy as np

from thermogait.models.arrays import Floats, Pixels
from thermogait.models.face.chip import CORE, GRID, Face, resized, warped
from thermogait.models.face.lighting import LightModel, detail, fit_light

ROUNDS = 8
SHADOW, WHITE = 0.03, 250  # of the brightest, and in levels; the sensor says little beyond these
FURTHEST = 0.15  # by which the alignment may stretch a face, or shift it in face widths
_ROWS, _COLUMNS = (np.indices(GRID) - (np.array(GRID)[:, None, None] - 1) / 2).reshape(2, -1)
_PLACES = np.array([_COLUMNS, _ROWS, np.ones_like(_ROWS)], np.float32)


def relight(model: LightModel, person: Face, like: Face, bases: int) -> Pixels:
    """The core of the face, lit and placed as in `like`."""
    likeness, probe = model.likeness(person.grid()), like.grid().ravel()
    shapes = model.shapes(likeness.identity, bases)
    own = (shapes * likeness.detail.ravel()).reshape(bases, *GRID)
    bend, counts = np.zeros((2, 3)), np.ones(len(probe), np.float32)
    for _ in range(ROUNDS):
        moved = np.array([warped(each, bend).ravel() for each in own])
        light = fit_light(moved, probe, counts)
        lit = light @ moved
        # Where both are black or both are white, they agree whatever the sum says.
        agreed = ((lit < 0) & (probe < SHADOW * probe.max())) | ((lit > 255) & (probe > WHITE))
        counts = (~agreed).astype(np.float32)
        step = fit_light(np.vstack((moved, _motions(lit))), probe, counts)[bases:]
        limit = FURTHEST * np.array([1, 1, GRID[1]])
        settled, bend = bend, np.clip(bend + step.reshape(2, 3), -limit, limit)

    photo = person.chip[CORE].astype(np.float32)  # its detail is finer than the grid
    shading, explained = (
        resized(each.reshape(GRID), photo.shape) for each in (light @ shapes, likeness.explained)
    )
    picture = warped(shading * detail(photo, np.maximum(explained, 0)), settled * (1, 1, 2))
    return np.asarray(np.clip(picture + 0.5, 0, 255), np.uint8)


def _motions(picture: Floats) -> Floats:
    """How the picture changes with each of the six numbers of a bend."""
    down, across = np.gradient(picture.reshape(GRID))
    return np.vstack((across.ravel() * _PLACES, down.ravel() * _PLACES))
