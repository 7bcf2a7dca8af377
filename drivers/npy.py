"""A NumPy file of shape (frames, rows, columns)."""

from pathlib import Path

import numpy as np

from thermogait.drivers.protocol import Frame, Hints, SourceError, check_size


class NpyDriver:
    """Reads frame by frame: a mapped file would fill memory, and crash us if it were cut short."""

    def __init__(self, path: Path, hints: Hints) -> None:
        try:
            stack = np.lib.format.open_memmap(path, "r")
        except ValueError as error:
            raise SourceError(f"it is cut short, or is not a NumPy array ({error})") from error
        if stack.ndim != 3:
            raise SourceError(f"its shape is {stack.shape}, and must be (frames, rows, columns)")
        if not len(stack):
            raise SourceError("it holds no frames")
        check_size(stack.shape[1:])
        self._dtype = np.dtype(np.uint8) if stack.dtype == bool else stack.dtype
        if self._dtype.kind != "u" or self._dtype.itemsize > 2:
            raise SourceError(f"it holds {stack.dtype}, and must hold uint8 or uint16")
        if not stack.flags.c_contiguous:
            raise SourceError("it is in Fortran order. Save numpy.ascontiguousarray of it")
        self._fps = hints.required_fps()
        self.length, self._shape, self._count = len(stack), stack.shape[1:], 0
        self._file = path.open("rb", buffering=0)
        self._file.seek(stack.offset)

    def read(self, timeout: float) -> Frame | None:
        if self._count == self.length:
            return None
        pixels = np.empty(self._shape, self._dtype)
        if self._file.readinto(pixels.data) != pixels.nbytes:
            raise SourceError(f"it is cut short at frame {self._count} of {self.length}")
        self._count += 1
        native = pixels if self._dtype.isnative else pixels.astype(np.uint16)
        return Frame(native, (self._count - 1) / self._fps)

    def close(self) -> None:
        self._file.close()
