"""One camera's frames to the runs of whatever is not its scene."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from thermogait.models.arrays import Floats, Ints, Pixels, Runs
from thermogait.models.kernel import kernel
from thermogait.models.scene.background import THRESHOLD, Background
from thermogait.models.scene.bodies import label_pieces
from thermogait.models.scene.illusions import (
    absorb_ghosts,
    bridge_coats,
    unlabel_faint,
    unlabel_reflections,
)
from thermogait.models.scene.levels import fit_levels
from thermogait.models.scene.silhouette import LEAST_HEIGHT, Box
from thermogait.models.scene.tampering import variety, view_changed

LONGEST_PAUSE = 3.2  # seconds for which a shutter may freeze or blank the picture
SUSPICIOUS_MISS = 2.0  # times the usual noise
SUSPICIOUS_GAIN = 0.3  # a picture this much flatter than before is blank
FEATURELESS = 3.0  # times the noise; a scene with less variety shows nothing
# Video compression wipes out the noise, but leaves a trail behind whatever moves. So in 8 bits the
# noise counts as at least this share of the bodies' contrast, fading over these seconds.
SMEAR, SMEAR_MEMORY = 0.02, 3.0

_NO_GHOSTS: Floats = np.empty((0, 5))


class Foreground:
    """`people` gives the boxes of those who are known to be in view."""

    def __init__(self, people: Callable[[], Iterable[Box]]) -> None:
        self.ghosts = _NO_GHOSTS  # rows of box and area, of those found in the latest frame
        self.tampered: str | None = None  # how, if the latest frame made us give up the scene
        self._people = people
        self._background: Background | None = None
        self._previous: Pixels = np.empty((0, 0), np.uint8)
        self._occupied = False  # whether the latest frame had anything in it
        self._smear = self._smeared_at = 0.0
        self._live_at = 0.0  # when a frame last showed the scene afresh

    def find(self, frame: Pixels, time: float) -> Runs | None:
        """None if the frame tells nothing: it is the first, or frozen, or not of the scene."""
        self.ghosts, self.tampered = _NO_GHOSTS, None
        background, previous, self._previous = self._background, self._previous, frame
        if background is None:
            return self._start_over(frame, time)
        patient = time - self._live_at < LONGEST_PAUSE
        frozen = identical(frame, previous)
        # Compressed video of an empty scene repeats its frames too, and there time must pass.
        if frozen and patient and self._occupied:
            return None
        gain, offset, miss = fit_levels(frame, background.mean)
        if gain < SUSPICIOUS_GAIN or miss > SUSPICIOUS_MISS * gain * background.floor:
            if variety(background.mean) < FEATURELESS * background.floor:
                if miss > FEATURELESS**2 * background.floor:
                    return self._start_over(frame, time)  # a camera has woken, or been uncovered
            elif gain < SUSPICIOUS_GAIN or view_changed(
                frame, gain * background.mean + offset, gain * background.floor
            ):
                if patient:
                    return None
                flat = variety(frame) < SUSPICIOUS_GAIN * variety(background.mean)
                self.tampered = "covered" if flat else "moved"
                return self._start_over(frame, time)
        if not frozen:
            self._live_at = time

        runs = background.subtract(frame, gain, offset, max(miss, self._smear))
        if frame.itemsize == 1:
            fading = math.exp((self._smeared_at - time) / SMEAR_MEMORY)
            self._smear = max(
                fading * self._smear, SMEAR * body_contrast(runs, background.contrast)
            )
            self._smeared_at = time
        lesson = background.wants_lesson(time) and not frozen
        if lesson:
            background.learn(frame, time, gain, offset, self._people())
        self._occupied = len(runs) >= LEAST_HEIGHT // 2
        if len(runs) < 4:
            return runs[:0]
        labels, pieces = label_pieces(runs)
        clear = THRESHOLD * gain * background.floor
        unlabel_faint(runs, labels, len(pieces), background.contrast, clear)
        if lesson:
            ghosts = absorb_ghosts(runs, labels, len(pieces), frame, background.mean)
            if ghosts.any():
                self.ghosts = pieces[ghosts > 0, :5]
                labels[ghosts[labels] > 0] = -1
        unlabel_reflections(runs, labels, pieces, background.contrast)
        bridge_coats(runs, labels, pieces, background.contrast, gain * background.floor)
        return runs.compress(labels >= 0, axis=0)

    def restless(self, box: Box) -> bool:
        return self._background is not None and self._background.restless(box)

    def _start_over(self, frame: Pixels, time: float) -> Runs | None:
        self._background, self._live_at = Background(frame, time), time
        return None


@kernel
def identical(one: Pixels, other: Pixels) -> bool:
    for row in range(one.shape[0]):
        differences = 0
        for column in range(one.shape[1]):
            differences += one[row, column] != other[row, column]
        if differences:
            return False
    return True


@kernel
def body_contrast(runs: Runs, contrast: Ints) -> float:
    """The mean contrast of the foreground, weighted by itself so that faint trails count little."""
    total, squares = 1000.0, 0.0  # the start keeps a few bright pixels from counting
    for run in range(len(runs)):
        level = float(contrast[runs[run, 0], (runs[run, 1] + runs[run, 2]) // 2])
        total += (runs[run, 2] - runs[run, 1]) * level
        squares += (runs[run, 2] - runs[run, 1]) * level * level
    return squares / total
