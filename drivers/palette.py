"""Thermal pictures in false colour, back to levels.

Most palettes (ironbow, lava) grow steadily brighter, so their grey will do. A rainbow does not:
its coldest and hottest are equally dark. There the hue gives the level.
"""

import cv2
import numpy as np

from thermogait.models.arrays import Pixels

BITS = 6  # of each channel, in the look-up table
RAINBOWS = (cv2.COLORMAP_JET, cv2.COLORMAP_TURBO, cv2.COLORMAP_RAINBOW)
FIT = 24.0  # in 8-bit colour; nine in ten pixels of a compressed picture lie this near its palette


class Palette:
    def __init__(self, colours: Pixels) -> None:
        steps = (np.arange(2**BITS) + 0.5) * 2 ** (8 - BITS)
        cube = np.stack(np.meshgrid(steps, steps, steps, indexing="ij"), axis=-1).reshape(-1, 3)
        self._levels = np.concatenate(
            [_distances(part, colours).argmin(axis=1) for part in np.split(cube, 64)]
        ).astype(np.uint8)

    @classmethod
    def of(cls, picture: Pixels) -> "Palette | None":
        """The rainbow that this blue-green-red picture is drawn in, if any."""
        sample, ramp = picture[::8, ::8].reshape(-1, 3), np.arange(256, dtype=np.uint8)
        palettes = [
            np.asarray(cv2.applyColorMap(ramp, each), np.uint8).reshape(-1, 3) for each in RAINBOWS
        ]
        misses = [np.quantile(_distances(sample, colours).min(axis=1), 0.9) for colours in palettes]
        return cls(palettes[int(np.argmin(misses))]) if min(misses) < FIT**2 else None

    def levels(self, picture: Pixels) -> Pixels:
        blue, green, red = np.moveaxis(picture >> (8 - BITS), 2, 0).astype(np.int32)
        return np.asarray(self._levels[(blue << 2 * BITS) | (green << BITS) | red])


def _distances(pixels: np.ndarray, colours: Pixels) -> np.ndarray:
    """Squared, from each pixel to each colour."""
    ours, theirs = pixels.astype(np.float32), colours.astype(np.float32)
    return np.asarray(
        (ours**2).sum(axis=1)[:, None] - 2 * ours @ theirs.T + (theirs**2).sum(axis=1)
    )
