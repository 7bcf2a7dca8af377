"""What is compared of two faces: which way their fine shading runs, at each pixel."""

import cv2
import numpy as np

from thermogait.models.arrays import Floats
from thermogait.models.face.chip import MARGIN, blurred

FINEST, COARSEST = 0.4, 1.0  # pixels; coarser shading is mostly the light's doing
BLACK = 0.02  # of the mean level, added so that noise in shadows is not blown up
CELL, SHIFTS = 4, (-3, 0, 3)  # pixels, for the rough description


def slopes(picture: Floats) -> Floats:
    """(2, rows, columns), of the logarithm, so that a brighter lamp changes nothing."""
    levels = cv2.log(blurred(np.maximum(picture, 0), FINEST) / (picture.mean() + 1e-6) + BLACK)
    band = levels - blurred(levels, COARSEST)
    return np.array([cv2.Sobel(band, -1, 1, 0, ksize=1), cv2.Sobel(band, -1, 0, 1, ksize=1)])


def directions(picture: Floats) -> Floats:
    """Slopes, each set against those around it, so that a dim cheek counts as a bright one does."""
    field = slopes(picture)
    power = field[0] ** 2 + field[1] ** 2
    return np.asarray(field / np.sqrt(power + blurred(power, 1.5) + 1e-6))


def tan_triggs(picture: Floats) -> Floats:
    """Tan and Triggs's preprocessing, as a baseline in place of `directions`."""
    levels = (np.maximum(picture, 0) + 1) ** 0.2
    band = blurred(levels, 0.5) - blurred(levels, 1)  # theirs are 1 and 2, at twice our resolution
    band /= np.mean(abs(band) ** 0.1) ** 10 + 1e-9
    band /= np.mean(np.minimum(abs(band), 10) ** 0.1) ** 10 + 1e-9
    return np.asarray(np.tanh(band / 10)[None], np.float32)


def of_unit_power(field: Floats, margin: int = 0) -> Floats:
    core = field[:, margin : field.shape[1] - margin, margin : field.shape[2] - margin]
    power = np.square(core).sum() / core[0].size
    return np.asarray(field / np.sqrt(power + 1e-9), np.float32)


def rough(field: Floats, shifts: tuple[int, ...] = (0,)) -> Floats:
    """For a short list: a field with its margin, pooled, at each of some shifts down and across."""
    turned = [*field, (field[0] + field[-1]) * 0.7, (field[0] - field[-1]) * 0.7]
    pooled = np.array([blurred(np.maximum(way * each, 0), 2) for each in turned for way in (1, -1)])
    pooled -= pooled.mean(axis=0)
    first, last = MARGIN + CELL // 2, -MARGIN
    vectors = np.array([
        pooled[:, first + down : last + down : CELL, first + across : last + across : CELL].ravel()
        for down in shifts
        for across in shifts
    ])  # fmt: skip
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9))
