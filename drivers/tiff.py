"""A TIFF file with one page a frame."""

import warnings
from pathlib import Path

import numpy as np
from PIL import Image

from thermogait.drivers.protocol import Frame, Hints, SourceError, check_size
from thermogait.models.arrays import Pixels

_DAMAGE = (OSError, ValueError, TypeError, SyntaxError, UserWarning, Image.DecompressionBombError)


class TiffDriver:
    length = None  # counting the pages would read the whole file

    def __init__(self, path: Path, hints: Hints) -> None:
        self._fps, self._count = hints.required_fps(), 0
        self._file = path.open("rb")  # given a path, Pillow maps the file
        self._pages: Image.Image | None = None

    def read(self, timeout: float) -> Frame | None:
        try:
            with warnings.catch_warnings(action="error", category=UserWarning):  # of truncation
                self._pages = page = self._pages or Image.open(self._file, formats=["TIFF"])
                page.seek(self._count)
                check_size(page.size[::-1])
                if page.mode in ("F", "I"):
                    raise SourceError("it holds floats or signed numbers, not uint8 or uint16")
                deep = page.mode.startswith("I;16")
                pixels: Pixels = np.array(
                    page if deep else page.convert("L"), np.uint16 if deep else np.uint8
                )
        except EOFError:
            if self._count == 1:
                raise SourceError(
                    "it is one picture. For single frames, name their folder"
                ) from None
            return None
        except _DAMAGE as error:
            raise SourceError(
                f"it is cut short, or is not a TIFF file, at page {self._count + 1}"
            ) from error
        self._count += 1
        return Frame(pixels, (self._count - 1) / self._fps)

    def close(self) -> None:
        self._file.close()


def has_pages(path: Path) -> bool:
    """Whether it is a TIFF file that holds a whole recording, and not one frame."""
    try:
        with Image.open(path, formats=["TIFF"]) as picture:
            return bool(getattr(picture, "is_animated", False))
    except _DAMAGE:
        return False
