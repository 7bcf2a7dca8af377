"""Thermal frames as pictures for people."""

from pathlib import Path

import cv2
import numpy as np

from thermogait.models.arrays import Floats, Pixels
from thermogait.models.face.chip import resized
from thermogait.models.scene.silhouette import Box

STILL_ROWS = 128


class Contrast:
    """Stretches one stream's levels, and follows them slowly so that the picture keeps steady."""

    def __init__(self) -> None:
        self._levels: Floats | None = None

    def grey(self, pixels: Pixels) -> Pixels:
        now = np.percentile(pixels[::4, ::4], (0.5, 99.8))
        self._levels = now if self._levels is None else self._levels + 0.1 * (now - self._levels)
        low, high = self._levels.tolist()
        stretched = 20 + (pixels.astype(np.float32) - low) * (190 / max(high - low, 1))
        return np.asarray(np.clip(stretched, 0, 255), np.uint8)


def in_colour(grey: Pixels) -> Pixels:
    """Blue, green and red, in a palette that grows steadily brighter."""
    return np.asarray(cv2.applyColorMap(grey, cv2.COLORMAP_INFERNO), np.uint8)


def encoded(picture: Pixels, suffix: str) -> bytes:
    return cv2.imencode(suffix, picture)[1].tobytes()


def write_private(path: Path, content: bytes) -> None:
    """For what may show a person."""
    path.touch(mode=0o600)
    path.write_bytes(content)


def jpeg(grey: Pixels, most_rows: int) -> bytes:
    if (zoom := most_rows / len(grey)) < 1:
        grey = resized(grey, (most_rows, max(round(zoom * grey.shape[1]), 1)))
    return cv2.imencode(".jpg", in_colour(grey), (cv2.IMWRITE_JPEG_QUALITY, 80))[1].tobytes()


def still(frame: Pixels, box: Box) -> bytes:
    """A person and a little of what is around them, too small for a face to show."""
    left, top, right, bottom = box
    half = 0.62 * max(bottom - top, right - left)
    rows, columns = (
        slice(max(int(middle - reach), 0), int(middle + reach) + 1)
        for middle, reach in (((top + bottom) / 2, half), ((left + right) / 2, 0.8 * half))
    )
    grey = cv2.normalize(frame[rows, columns], np.empty(0), 20, 235, cv2.NORM_MINMAX, cv2.CV_8U)
    return jpeg(np.asarray(grey, np.uint8), STILL_ROWS)
