"""Finding heads along the top of a body, which tells a group from one person."""

import numpy as np

from thermogait.models.arrays import Floats, Ints, Runs
from thermogait.models.kernel import kernel

# All are shares of the height of the whole body.
NECK = 0.06  # by which the outline must fall on both sides of a head
APART = 0.13  # least distance between two heads
HIGHEST_HAND = 0.68  # a peak below this is no head
SHORTEST = 0.5  # of anyone in a group


@kernel
def find_heads(runs: Runs, left: int, top: int, right: int, bottom: int) -> Floats:
    """A row for each head, from left to right: its column, its top, and the lowest row under it."""
    height, width = bottom - top, right - left
    tops, bottoms, filled = np.zeros((3, width), np.int32)
    for run in range(len(runs) - 1, -1, -1):
        for x in range(runs[run, 1] - left, runs[run, 2] - left):
            tops[x] = bottom - runs[run, 0]  # as a height, so that an empty column is lowest
            bottoms[x] = max(bottoms[x], runs[run, 0] + 1)
            filled[x] += 1

    heads, count, reach = np.empty((width, 3)), 0, int(APART * height) + 1
    for x in range(width):
        if tops[x] < HIGHEST_HAND * height or (x and tops[x - 1] >= tops[x]):
            continue
        first, last = (
            _descend(tops, x, -1, reach, NECK * height),
            _descend(tops, x, 1, reach, NECK * height),
        )
        if first < -1 or last < -1 or last - first < NECK * height + 1:
            continue
        middle, feet = (first + last) // 2, 0
        for near in range(max(middle - reach, 0), min(middle + reach + 1, width)):
            feet = max(feet, bottoms[near])
        solid = 0  # down the head's fullest column, since its middle one runs between the legs
        for near in range(first + 1, last):
            solid = max(solid, filled[near])
        crown, column = bottom - tops[x], left + (first + last + 1) / 2
        if feet - crown < SHORTEST * height or solid < 0.6 * (feet - crown):
            continue
        if count == 0 or column - heads[count - 1, 0] > APART * height:
            heads[count, 0], heads[count, 1], heads[count, 2] = column, crown, feet
            count += 1
    return heads[:count]


@kernel
def _descend(tops: Ints, peak: int, way: int, reach: int, fall: float) -> int:
    """The first column that lies `fall` below the peak, or -2 if it rises or stays level first."""
    for x in range(peak + way, peak + way * (reach + 1), way):
        if x < 0 or x >= len(tops) or tops[x] <= tops[peak] - fall:
            return x
        if tops[x] > tops[peak]:
            break
    return -2
