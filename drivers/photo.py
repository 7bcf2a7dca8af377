"""A photo as phones and cameras save it: in colour, large, and often lying on its side."""

import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from thermogait.drivers.protocol import SourceError
from thermogait.models.arrays import Pixels

SUFFIXES = {
    ".jpg",
    ".jpeg",
    ".jfif",
    ".png",
    ".heic",
    ".heif",
    ".avif",
    ".webp",
    ".bmp",
    ".pgm",
    ".tif",
    ".tiff",
}
LONGEST_SIDE = 2000  # pixels; a JPEG is decoded at no more than twice this
MOST_PIXELS = 110e6


def is_photo(path: Path) -> bool:
    from thermogait.drivers.tiff import has_pages

    suffix = path.suffix.lower()
    return (
        suffix in SUFFIXES
        and not path.is_dir()
        and not (suffix.startswith(".tif") and has_pages(path))
    )


def read_photo(path: Path) -> Pixels:
    """Upright, in 8-bit grey. Raises SourceError."""
    from pi_heif import register_heif_opener

    register_heif_opener()
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as photo:
            if photo.width * photo.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            photo.draft("L", (LONGEST_SIDE // 2,) * 2)
            upright = ImageOps.exif_transpose(photo)
            if not upright.mode.startswith(("I", "F")):
                return np.array(upright.convert("L"))
            deep = np.maximum(np.array(upright, np.float32), 0)
            return np.asarray(deep * (255 / max(deep.max(), 1e-6)), np.uint8)
    except Image.DecompressionBombError as error:
        raise SourceError(f"it has over {MOST_PIXELS / 1e6:.0f} megapixels") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or "it is cut short, or is not a picture"
        raise SourceError(cause.lower()) from error
