"""A folder of pictures, one a frame, in the order of the numbers in their names."""

import re
from pathlib import Path

import cv2
import numpy as np

from thermogait.drivers.protocol import Frame, Hints, SourceError, check_size

SUFFIXES = {".png", ".tif", ".tiff", ".jpg", ".jpeg", ".bmp", ".pgm"}


class FolderDriver:
    def __init__(self, path: Path, hints: Hints) -> None:
        names = [each.name for each in path.iterdir() if each.suffix.lower() in SUFFIXES]
        self._names = sorted((n for n in names if not n.startswith(".")), key=_natural_order)
        if not self._names:
            raise SourceError("it holds no frames (PNG, TIFF, JPEG, BMP or PGM files)")
        self._folder, self._fps = path, hints.required_fps()
        self.length, self._count = len(self._names), 0
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)

    def read(self, timeout: float) -> Frame | None:
        if self._count == self.length:
            return None
        name = self._names[self._count]
        content = np.fromfile(self._folder / name, np.uint8)
        pixels = cv2.imdecode(content, cv2.IMREAD_ANYDEPTH) if len(content) else None
        if pixels is None:
            raise SourceError(f"{name} is empty, cut short or not a picture")
        if pixels.dtype not in (np.uint8, np.uint16):
            raise SourceError(f"{name} holds {pixels.dtype}, and must hold uint8 or uint16")
        check_size(pixels.shape)
        self._count += 1
        return Frame(np.asarray(pixels, pixels.dtype.name), (self._count - 1) / self._fps)

    def close(self) -> None:
        """No file stays open between frames."""


def _natural_order(name: str) -> str:
    """So that 9.png comes before 10.png."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())
