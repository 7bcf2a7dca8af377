"""Fine alignment: each patch of a face finds its own place in the probe, near where all agree."""

import numpy as np

from thermogait.models.arrays import Floats
from thermogait.models.face.chip import GRID
from thermogait.models.kernel import kernel

PATCH, REACH = 8, 6  # pixels
DOWN, ACROSS = GRID[0] // PATCH, GRID[1] // PATCH
PULL = 0.006  # correlation that a patch pays for a squared pixel away from where the rest put it
STIFFNESS = 30.0  # squared pixels; keeps a few patches from stretching the whole face
_WIDTH = 2 * REACH + 1


def _pooling(count: int) -> Floats:
    weights = np.exp(-0.5 * (np.subtract.outer(range(count), range(count)) / 0.7) ** 2)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


_POOL = (np.kron(_pooling(DOWN), _pooling(ACROSS)).T / PATCH**2).astype(np.float32)
_MIDDLES = PATCH * (np.indices((DOWN, ACROSS)) + 0.5) - np.array(GRID)[:, None, None] / 2
_PLACES = np.array([_MIDDLES[1].ravel(), _MIDDLES[0].ravel(), np.ones(DOWN * ACROSS)])


def align(fields: Floats, probe: Floats) -> tuple[Floats, Floats]:
    """Each gallery field's likeness to the probe's, which has a margin, and its bend (2, 3)."""
    pooled = correlate(fields, probe) @ _POOL
    whole = pooled.sum(axis=2).argmax(axis=1)
    bends = np.zeros((len(fields), 2, 3))
    bends[:, :, 2] = np.column_stack((whole % _WIDTH, whole // _WIDTH)) - REACH
    for pull in (0.4 * PULL, PULL):
        scores, shifts = best_shifts(pooled, (bends @ _PLACES).astype(np.float32), pull)
        weighted = _PLACES * np.maximum(scores, 0.01)[:, None] ** 2
        stiffness = STIFFNESS * weighted[:, 2].sum(axis=1)[:, None, None] * np.diag([1, 1, 0])
        bends = np.linalg.solve(weighted @ _PLACES.T + stiffness, weighted @ shifts.mT).mT
    # Squares, so that the lit half of a face counts for more than the dark half takes away.
    return np.sqrt(np.mean(np.maximum(scores, 0) ** 2, axis=1)), bends


@kernel
def correlate(fields: Floats, probe: Floats) -> Floats:
    """(face, shift, patch): the sum of products, for each shift down and then across."""
    count, channels, rows, columns = fields.shape
    start, across = (probe.shape[1] - rows) // 2 - REACH, columns // PATCH
    sums = np.empty((count, _WIDTH * _WIDTH, rows // PATCH * across), np.float32)
    # Each patch's pixels in a row, so that a patch is one long product of vectors.
    ours = np.empty((count, sums.shape[2], channels * PATCH * PATCH), np.float32)
    theirs = np.empty(ours.shape[1:], np.float32)
    for face in range(count):
        _gather(fields[face], 0, 0, across, ours[face])
    for shift in range(_WIDTH * _WIDTH):
        _gather(probe, start + shift // _WIDTH, start + shift % _WIDTH, across, theirs)
        for face in range(count):
            for patch in range(len(theirs)):
                total = np.float32(0)
                for n in range(theirs.shape[1]):
                    total += ours[face, patch, n] * theirs[patch, n]
                sums[face, shift, patch] = total
    return sums


@kernel
def _gather(field: Floats, top: int, left: int, across: int, patches: Floats) -> None:
    for patch in range(len(patches)):
        for channel in range(len(field)):
            for row in range(PATCH):
                source = field[channel, top + patch // across * PATCH + row]
                first, place = (
                    np.uint64(left + patch % across * PATCH),
                    np.uint64((channel * PATCH + row) * PATCH),
                )
                for x in range(np.uint64(PATCH)):
                    patches[patch, place + x] = source[first + x]


@kernel
def best_shifts(pooled: Floats, expected: Floats, pull: float) -> tuple[Floats, Floats]:
    """Each patch's best score after the pull, and its shift across and down: (face, 2, patch)."""
    count, _, patches = pooled.shape
    scores = np.full((count, patches), -1e9, np.float32)
    shifts, cost = np.zeros((count, 2, patches), np.float32), np.float32(pull)
    for face in range(count):
        for shift in range(_WIDTH * _WIDTH):
            across, down = np.float32(shift % _WIDTH - REACH), np.float32(shift // _WIDTH - REACH)
            for n in range(patches):
                x, y = across - expected[face, 0, n], down - expected[face, 1, n]
                score = pooled[face, shift, n] - cost * (x * x + y * y)
                if score > scores[face, n]:
                    scores[face, n], shifts[face, 0, n], shifts[face, 1, n] = score, across, down
    return scores, shifts
