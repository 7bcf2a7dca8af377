"""Background subtraction: which pixels differ, up or down, from the empty scene."""

import math

import numpy as np

from thermogait.models.arrays import Floats, Ints, Pixels, Runs
from thermogait.models.kernel import kernel
from thermogait.models.scene.runs import RunFinder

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


class Background:
    """A running mean and noise level for each pixel of one camera."""

    def __init__(self, first: Pixels, time: float) -> None:
        self._mean = first.astype(np.float32)
        self._floor = _spatial_noise(self._mean)
        self._noise = np.full(first.shape, self._floor, np.float32)
        self._contrast = np.zeros(first.shape, np.int16)
        self._differs = np.zeros(first.shape, np.uint8)
        self._mask = np.zeros(first.shape, np.uint8)
        self._busy = np.zeros(len(first), np.int32)
        self._finder = RunFinder(*first.shape)
        self._taught_at, self._lessons = time, 1

    def subtract(self, frame: Pixels, time: float) -> Runs:
        """The frame's foreground, valid until the next call. The rest of it teaches the model."""
        gain, offset = fit_levels(frame, self._mean)
        compare(
            frame, self._mean, self._noise, gain, offset, self._floor,
            self._contrast, self._differs, self._busy,
        )  # fmt: skip
        trim_halo(self._contrast, self._differs, self._busy, self._mask)
        elapsed = time - self._taught_at
        if elapsed >= LESSON_INTERVAL or self._lessons < EAGER_LESSONS:
            self._taught_at, self._lessons = time, self._lessons + 1
            rate = max(1 / self._lessons, -math.expm1(-elapsed / MEMORY))
            learn(frame, self._mean, self._noise, gain, offset, self._differs, rate)
            # A pixel's own estimate rests on few frames, so it may only raise the threshold.
            self._floor = max(LEAST_NOISE, float(self._noise[::8, ::8].mean()))
        return self._finder.find(self._mask, self._busy)

    def absorb(self, frame: Pixels, box: tuple[int, int, int, int]) -> None:
        """Take what the frame shows in the box (left, top, right, bottom) as the empty scene."""
        left, top, right, bottom = box
        area = np.s_[max(top - 3, 0) : bottom + 3, max(left - 3, 0) : right + 3]
        gain, offset = fit_levels(frame, self._mean)
        self._mean[area] = (frame[area] - offset) / gain


def _spatial_noise(picture: Floats) -> float:
    """A first guess at temporal noise: most neighbours in one frame differ by little else."""
    steps = np.abs(picture[1::4] - picture[:-1:4]).ravel()
    return max(LEAST_NOISE, float(np.partition(steps, len(steps) // 2)[len(steps) // 2]))


@kernel
def fit_levels(frame: Pixels, mean: Floats) -> tuple[float, float]:
    """Gain and offset that take the model to this frame, fitted on a grid and blind to people."""
    rows, columns = frame.shape
    side = 16
    seen, known = np.empty(side * side, np.float32), np.empty(side * side, np.float32)
    for i in range(side):
        for j in range(side):
            row, column = (2 * i + 1) * rows // (2 * side), (2 * j + 1) * columns // (2 * side)
            seen[i * side + j], known[i * side + j] = frame[row, column], mean[row, column]
    level = np.float32(known.sum() / len(known))
    for n in range(len(known)):
        seen[n] -= known[n]
        known[n] -= level
    slope, shift, scale = np.float32(0), np.float32(0), np.float32(1e6)
    for _ in range(6):  # least squares, reweighted as the scale of the residuals closes in
        total = x = y = xx = xy = spread = np.float32(0)
        for n in range(len(known)):
            miss = abs(seen[n] - slope * known[n] - shift)
            weight = np.float32(1) / (np.float32(1) + (miss / scale) * (miss / scale))
            weight *= weight
            total += weight
            x += weight * known[n]
            y += weight * seen[n]
            xx += weight * known[n] * known[n]
            xy += weight * known[n] * seen[n]
            spread += weight * miss
        scale = np.float32(3 * spread / total + 0.5)
        # The last term keeps the gain near 1 in a scene too flat to show it.
        slope = (xy - x * y / total) / (xx - x * x / total + total * scale * scale)
        slope = np.float32(min(max(float(slope), -0.9), 9.0))
        shift = (y - slope * x) / total
    return 1.0 + float(slope), float(shift) - float(slope) * float(level)


@kernel
def compare(
    frame: Pixels, mean: Floats, noise: Floats, gain: float, offset: float, floor: float,
    contrast: Ints, differs: Pixels, busy: Ints,
) -> None:  # fmt: skip
    """Each pixel's distance from the model, whether that is beyond its noise, and so each row."""
    scale, shift, least = np.float32(gain), np.float32(offset), np.float32(floor)
    threshold = np.float32(THRESHOLD * gain)
    for row in range(frame.shape[0]):
        count = np.int32(0)
        for column in range(frame.shape[1]):
            away = abs(np.float32(frame[row, column]) - scale * mean[row, column] - shift)
            beyond = away > threshold * max(noise[row, column], least)
            contrast[row, column] = np.int16(min(away, np.float32(32767)))
            differs[row, column] = beyond
            count = np.int32(count + beyond)
        busy[row] = count > 1


@kernel
def trim_halo(contrast: Ints, differs: Pixels, busy: Ints, mask: Pixels) -> None:
    """Move outlines in to half the contrast, where the true edge of a blurred body lies.

    Otherwise a body would be fatter on a cold night than on a warm one.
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
            mask[row, x] = differs[row, x] & (inside | (contrast[row, x] >= peak >> 1))


@kernel
def learn(
    frame: Pixels, mean: Floats, noise: Floats, gain: float, offset: float,
    differs: Pixels, rate: float,
) -> None:  # fmt: skip
    """Bring the model to the frame's levels, and move its background pixels toward the frame."""
    scale, shift, pace = np.float32(gain), np.float32(offset), np.float32(rate)
    for row in range(frame.shape[0]):
        for column in range(frame.shape[1]):
            expected = scale * mean[row, column] + shift
            usual = scale * noise[row, column]
            change = np.float32(frame[row, column]) - expected
            step = np.float32(0) if differs[row, column] else pace
            mean[row, column] = expected + step * change
            noise[row, column] = usual + step * (abs(change) - usual)
