"""What no live camera is trusted with: that its picture is fresh, and its clock sane."""

import time
from collections.abc import Iterator

import numpy as np

from thermogait.drivers.protocol import READ_TIMEOUT, Frame, LiveDriver, SourceError, check_size
from thermogait.models.arrays import Pixels
from thermogait.models.face.lookout import is_dark

LEAP = 1.0  # seconds by which a camera's clock may outrun ours in one frame
SHORTEST_INTERVAL = 0.002  # seconds; more than the millisecond in which recordings count


class Watch:
    """One camera's, kept from each connection to the next.

    A camera that is frozen still hands out frames when it is opened again. They are held back
    until they change, so that it is not reported up and down by turns.
    """

    def __init__(self, visible: bool = False) -> None:
        self._visible, self._frozen = visible, False

    def frames(self, driver: LiveDriver) -> Iterator[Frame]:
        reference: Pixels | None = None
        changed_at, clock = time.monotonic(), _Clock()
        while True:
            pixels, stamp = driver.read(READ_TIMEOUT)
            pixels, now = _checked(pixels), time.monotonic()
            # Video of a quiet scene rightly repeats itself, but sensor noise shows in a key frame.
            if self._visible and is_dark(pixels):  # and at night a webcam is rightly black
                self._frozen, changed_at = False, now
            elif driver.independent:
                if reference is None or not _same(pixels, reference):
                    self._frozen &= reference is None
                    reference, changed_at = pixels, now
                elif now - changed_at > READ_TIMEOUT:
                    self._frozen = True
                    raise SourceError("it repeats one frame")
            starting = not (clock.started or self._visible) and pixels.min() == pixels.max()
            if not (self._frozen or starting):
                yield Frame(pixels, clock.elapsed(stamp, now))


class _Clock:
    """The camera's intervals, but ours where its clock stops, wraps or is set."""

    def __init__(self) -> None:
        self.started = False
        self._stamp = self._now = self._elapsed = 0.0

    def elapsed(self, stamp: float, now: float) -> float:
        if self.started:
            theirs, ours = stamp - self._stamp, now - self._now
            self._elapsed += max(theirs if 0 < theirs < ours + LEAP else ours, SHORTEST_INTERVAL)
        self.started, self._stamp, self._now = True, stamp, now
        return self._elapsed


def _checked(pixels: Pixels) -> Pixels:
    if pixels.ndim != 2 or pixels.dtype not in (np.uint8, np.uint16):
        raise SourceError(
            f"its driver gives {pixels.dtype} of shape {pixels.shape}, "
            "and must give uint8 or uint16 of shape (rows, columns)"
        )
    check_size(pixels.shape)
    return np.ascontiguousarray(pixels)


def _same(one: Pixels, other: Pixels) -> bool:
    middle = len(one) // 2  # one row nearly always settles it
    return one[middle].tobytes() == other[middle : middle + 1].tobytes() and np.array_equal(
        one, other
    )
