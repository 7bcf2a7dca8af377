"""What real cameras do to their pictures. Each takes frames with their times, and yields them."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from thermogait.models.arrays import Pixels

Timed = tuple[float, Pixels]


def shutter(frames: Iterable[Timed], every: float, lasting: float, frozen: bool) -> Iterator[Timed]:
    """The picture freezes or is missing, and comes back 0.7 K higher or lower."""
    shown = None
    for time, frame in frames:
        clicks, since = divmod(time, every)
        if not clicks or since >= lasting:
            shown = frame + np.uint16(70 * (clicks % 2))
            yield time, shown
        elif frozen and shown is not None:
            yield time, shown.copy()


def auto_gain(frames: Iterable[Timed], black_hot: bool = False) -> Iterator[Timed]:
    """Eight bits, whose range follows what is in view."""
    span = None
    for time, frame in frames:
        now = np.percentile(frame[::4, ::4], (1, 98))
        span = now if span is None else span + 0.2 * (now - span)
        grey = np.clip(20 + 200 * (frame - span[0]) / np.ptp(span), 0, 255).astype(np.uint8)
        yield time, 255 - grey if black_hot else grey


def blemished(frames: Iterable[Timed]) -> Iterator[Timed]:
    """With dead and blinking pixels, and a clock drawn on."""
    rng, spots = np.random.default_rng(0), None
    for time, frame in frames:
        spots = spots or tuple(rng.integers(frame.shape, size=(30, 2)).T)
        white = int(np.iinfo(frame.dtype).max)
        marked, ink = frame.copy(), np.zeros(frame.shape, np.uint8)
        marked[spots] = white * (rng.random(30) < np.linspace(-1, 2, 30))
        cv2.putText(ink, f"12:{int(time) // 60:02}:{int(time) % 60:02}", (200, 22), 0, 0.6, 255)
        marked[ink > 127] = white
        yield time, marked


def uneven(frames: Iterable[Timed], lost: float, jitter: float) -> Iterator[Timed]:
    """A share of the frames is lost, and the rest are stamped up to `jitter` seconds late."""
    rng = np.random.default_rng(0)
    return (
        (time + rng.uniform(0, jitter), frame) for time, frame in frames if rng.random() >= lost
    )


def knocked(frames: Iterable[Timed], at: float, pixels: int) -> Iterator[Timed]:
    for time, frame in frames:
        yield time, frame if time < at else np.roll(frame, (pixels // 2, pixels), (0, 1))


def covered(frames: Iterable[Timed], start: float, end: float) -> Iterator[Timed]:
    rng = np.random.default_rng(0)
    for time, frame in frames:
        blank = start <= time < end
        yield time, rng.normal(29000, 5, frame.shape).astype(np.uint16) if blank else frame
