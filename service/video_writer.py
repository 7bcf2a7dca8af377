"""Pictures to a video file, each with its own time."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from thermogait.drivers.protocol import Frame, Hints
from thermogait.drivers.sources import as_mounted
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


class Reel:
    """A lossless recording of one stream, in a file that is made with its first frame."""

    def __init__(self, path: Path, hints: Hints) -> None:
        self._path, self._hints = path, hints
        self._video: VideoWriter | None = None
        self.frames, self.seconds = 0, 0.0

    def add(self, frame: Frame) -> None:
        if self._video is None:
            self._path.touch(mode=0o600, exist_ok=False)
            self._video = VideoWriter(self._path, "ffv1", None, level="3")
        # As the camera gave it, since its settings will turn it again; and from zero, since that
        # is where a reader starts both files of a pair.
        self._video.write(as_mounted(frame.pixels, self._hints), frame.time if self.frames else 0)
        self.frames, self.seconds = self.frames + 1, frame.time

    def close(self) -> None:
        if self._video:
            self._video.close()
