"""Background subtraction: which pixels differ, up or down, from the empty scene."""

import math
from collections.abc import Iterable

import numpy as np

from thermogait.models.arrays import Floats, Ints, Pixels, Runs
from thermogait.models.kernel import kernel
from thermogait.models.scene.runs import RunFinder
from thermogait.models.scene.silhouette import Box

# In mean absolute deviations, so about 4 sigma. Lower finds fainter people, and more specks.
THRESHOLD = 5.0
# In counts. Below this, quantisation and not noise decides whether a pixel changes.
LEAST_NOISE = 0.6
# Seconds. Shorter follows the weather more closely, and swallows faint, slow people sooner.
MEMORY = 4.0
# Seconds between lessons. The scene changes slowly, so most frames are only compared with it.
LESSON_INTERVAL = 0.2
# The first frames all teach, so that the scene and its noise are soon known.
EAGER_LESSONS = 8
# Lessons after which something that is not a person, and has not left, becomes scenery.
PATIENCE = 50
# Factor on a pixel's noise each time that it flickers, so that swaying leaves fade from view.
FLICKER = 1.25
RESTLESS = 2.0  # times the usual noise
SHELTER = 0.2  # share of the usual pace at which the scene is learnt around a person
KEENNESS = 0.55  # share of the threshold that holds around a person, whose coat may be faint
CLIPPED = 8  # counts from either end of 8 bits, within which compression leaves a clipped pixel

Levels = tuple[float, float]  # gain and offset


class Background:
    """A running mean and noise level for each pixel of one camera."""

    def __init__(self, first: Pixels, time: float) -> None:
        self.mean = first.astype(np.float32)
        self.floor = _spatial_noise(self.mean)  # the noise of a typical pixel
        self.contrast = np.zeros(first.shape, np.int16)  # of the latest frame
        self._noise = np.full(first.shape, self.floor, np.float32)
        self._differs, self._mask, self._ages, self._sheltered = np.zeros(
            (4, *first.shape), np.uint8
        )
        self._busy = np.zeros(len(first), np.int32)
        self._finder = RunFinder(*first.shape)
        self._taught_at, self._lessons = time, 1

    def subtract(self, frame: Pixels, gain: float, offset: float, miss: float) -> Runs:
        """The frame's foreground, valid until the next call, given its fitted levels."""
        compare(
            frame, self.mean, self._noise, self._sheltered, (gain, offset),
            max(self.floor, miss / gain), self.contrast, self._differs, self._busy,
        )  # fmt: skip
        trim_halo(self.contrast, self._differs, self._busy, self._mask)
        return self._finder.find(self._mask, self._busy)

    def restless(self, box: Box) -> bool:
        """Whether much of the box has been flickering, as leaves and water do."""
        left, top, right, bottom = (max(int(side), 0) for side in box)
        noise = self._noise[top:bottom, left:right]
        return bool(np.count_nonzero(noise > RESTLESS * self.floor) > 0.25 * noise.size)

    def wants_lesson(self, time: float) -> bool:
        return time - self._taught_at >= LESSON_INTERVAL or self._lessons < EAGER_LESSONS

    def learn(
        self, frame: Pixels, time: float, gain: float, offset: float, people: Iterable[Box]
    ) -> None:
        """From the frame that was last subtracted. The people in it never become scenery."""
        elapsed, self._taught_at = time - self._taught_at, time
        self._lessons += 1
        self._sheltered[:] = 0
        for left, top, right, bottom in people:
            lead = 0.15 * (bottom - top)  # as far as they may walk before the next lesson
            rows = slice(max(int(top - lead / 3), 0), int(bottom + lead / 2))
            self._sheltered[rows, max(int(left - lead), 0) : int(right + lead)] = 1
        rate = max(1 / self._lessons, -math.expm1(-elapsed / MEMORY))
        # Lessons that come frame after frame would take anyone who is in view for a flicker.
        flicker = FLICKER if self._lessons > EAGER_LESSONS else 1.0
        learn(
            frame, self.mean, self._noise, (gain, offset), self._differs, self._ages,
            self._sheltered, rate, flicker,
        )  # fmt: skip
        # A pixel's own estimate rests on few frames, so it may only raise the threshold.
        self.floor = _median(self._noise[4::12, 4::12].ravel())


def _median(noises: Floats) -> float:
    return max(LEAST_NOISE, float(np.partition(noises, len(noises) // 2)[len(noises) // 2]))


def _spatial_noise(picture: Floats) -> float:
    """A first guess at temporal noise: most neighbours in one frame differ by little else."""
    return _median(np.abs(picture[1::4] - picture[:-1:4]).ravel())


@kernel
def compare(
    frame: Pixels, mean: Floats, noise: Floats, sheltered: Pixels, levels: Levels, floor: float,
    contrast: Ints, differs: Pixels, busy: Ints,
) -> None:  # fmt: skip
    """Each pixel's distance from the model, whether that is beyond its noise, and so each row."""
    least, threshold = np.float32(floor), np.float32(THRESHOLD * levels[0])
    for row in range(frame.shape[0]):
        count = np.int32(0)
        for column in range(frame.shape[1]):
            seen = np.float32(frame[row, column])
            away = abs(seen - _expect(mean[row, column], seen, levels, frame.itemsize))
            limit = threshold * max(noise[row, column], least)
            beyond = away > (np.float32(KEENNESS) * limit if sheltered[row, column] else limit)
            contrast[row, column] = np.int16(min(away, np.float32(32767)))
            differs[row, column] = beyond
            count = np.int32(count + beyond)
        busy[row] = count > 1


@kernel
def _expect(mean: np.float32, seen: np.float32, levels: Levels, depth: int) -> np.float32:
    """What a pixel should show at these levels. One that was clipped may be anything beyond."""
    expected = np.float32(levels[0]) * mean + np.float32(levels[1])
    if depth == 1:
        expected = np.minimum(np.maximum(expected, np.float32(0)), np.float32(255))
        expected = np.maximum(expected, seen) if mean >= 255 - CLIPPED else expected
        expected = np.minimum(expected, seen) if mean <= CLIPPED else expected
    return expected


@kernel
def trim_halo(contrast: Ints, differs: Pixels, busy: Ints, mask: Pixels) -> None:
    """Move outlines in to half the contrast, where the true edge of a blurred body lies.

    Otherwise a body would be fatter on a cold night than on a warm one. Lone pixels go too.
    """
    rows, columns = contrast.shape
    for row in range(rows):
        if not busy[row]:
            continue
        up, down = max(row - 2, 0), min(row + 2, rows - 1)
        above, below = max(row - 1, 0), min(row + 1, rows - 1)
        for column in (0, 1, columns - 2, columns - 1):
            mask[row, column] = differs[row, column]
        for left in range(columns - 4):
            x = left + 2
            peak = max(
                max(contrast[row, left + 1], contrast[row, left + 3]),
                max(contrast[above, x], contrast[below, x]),
            )
            inside = differs[row, left] & differs[row, left + 4] & differs[up, x] & differs[down, x]
            joined = (
                differs[row, left + 1]
                + differs[row, left + 3]
                + differs[above, x]
                + differs[below, x]
            )
            mask[row, x] = (
                differs[row, x] & (joined > 1) & (inside | (contrast[row, x] >= peak >> 1))
            )


@kernel
def learn(
    frame: Pixels, mean: Floats, noise: Floats, levels: Levels,
    differs: Pixels, ages: Pixels, sheltered: Pixels, rate: float, flicker: float,
) -> None:  # fmt: skip
    """Bring the model to the frame's levels, and move its background pixels toward the frame."""
    scale, pace = np.float32(levels[0]), np.float32(rate)
    for row in range(frame.shape[0]):
        for column in range(frame.shape[1]):
            seen = np.float32(frame[row, column])
            expected = _expect(mean[row, column], seen, levels, frame.itemsize)
            usual = scale * noise[row, column]
            change = seen - expected
            exposed = sheltered[row, column] == 0
            strange = exposed & (differs[row, column] != 0)
            flickered = exposed & (strange != (ages[row, column] != 0))
            absorbed = strange & (ages[row, column] >= PATIENCE)
            step = pace if exposed else np.float32(SHELTER) * pace
            step = np.float32(0) if differs[row, column] else step
            mean[row, column] = expected + (np.float32(1) if absorbed else step) * change
            # Near a person the noise rises slowly, since the cause may be their own faint coat.
            surprise = abs(change) - usual
            usual += surprise * (pace if surprise < 0 else step)
            noise[row, column] = np.float32(flicker) * usual if flickered else usual
            ages[row, column] = ages[row, column] + 1 if strange & ~absorbed else 0
