"""Thermal frames as pictures for people."""

from pathlib import Path

import cv2
import numpy as np

from thermogait.models.arrays import Floats, Pixels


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
