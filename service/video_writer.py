"""Pictures to a video file, each with its own time."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from thermogait.models.arrays import Pixels
from thermogait.service.errors import UserError

MILLISECOND = Fraction(1, 1000)  # the finest that Matroska keeps


class VideoWriter:
    """With no pixel format, it keeps that of the pictures: grey of 8 or 16 bits, or RGB."""

    def __init__(self, path: Path, codec: str, pixel_format: str | None, **options: str) -> None:
        self._path, self._pixel_format, self._stamp = path, pixel_format, -1
        with self._explained():
            self._file = av.open(f"file:{path}", "w")
        stream = self._file.add_stream(codec, options=options)
        assert isinstance(stream, av.VideoStream)
        self._stream = stream
        stream.codec_context.time_base = MILLISECOND

    def write(self, picture: Pixels, time: float) -> None:
        form = "rgb24" if picture.ndim == 3 else "gray16le" if picture.itemsize == 2 else "gray"
        if self._stamp < 0:
            self._stream.height, self._stream.width = picture.shape[:2]
            self._stream.pix_fmt = self._pixel_format or form
        frame = av.VideoFrame.from_ndarray(np.asarray(picture, picture.dtype.name), form)
        frame.pts = self._stamp = max(round(time / MILLISECOND), self._stamp + 1)
        frame.time_base = MILLISECOND
        with self._explained():
            self._file.mux(self._stream.encode(frame))

    def close(self) -> None:
        with self._explained(), self._file:
            if self._stamp >= 0:
                self._file.mux(self._stream.encode())

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except av.FFmpegError as error:
            raise UserError(f"Cannot write {self._path}: {error.strerror}.") from error
