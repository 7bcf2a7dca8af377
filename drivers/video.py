"""A video file, by its own timestamps, in 16 bits if it has more than 8."""

from pathlib import Path

import av

from thermogait.drivers.levels import Levels
from thermogait.drivers.protocol import Frame, Hints, SourceError, check_size

# Seconds by which the frames may end before the file says that they do. FFmpeg reports no error
# for a file that is cut short.
SHORTFALL = 1.0


class VideoDriver:
    def __init__(self, path: Path, hints: Hints) -> None:
        try:
            # A playlist may name other sources, and those must not be on the network.
            self._file = av.open(f"file:{path}", options={"protocol_whitelist": "file"})
        except av.FFmpegError as error:
            raise SourceError(f"it is cut short, or is not a video ({error.strerror})") from error
        demuxer = self._file.format.name  # FFmpeg also plays text files and single pictures
        if not self._file.streams.video or demuxer in ("tty", "image2") or "_pipe" in demuxer:
            self._file.close()
            raise SourceError("it is not a video. For single frames, name their folder")
        stream = self._file.streams.video[0]
        self._counted = bool(stream.frames)
        self._promised = 0.0
        if stream.frames and stream.average_rate:
            self._promised = float(stream.frames / stream.average_rate)
        elif len(self._file.streams) == 1 and self._file.duration:
            self._promised = self._file.duration / av.time_base
        self.length = round(self._promised * (stream.average_rate or 0)) or None
        self._pictures = self._file.decode(stream)
        self._hints, self._count = hints, 0
        self._start: float | None = None
        self._time = -1.0
        self._levels = Levels(hints)

    def read(self, timeout: float) -> Frame | None:
        try:
            for picture in self._pictures:
                time = self._time_of(picture)
                if time > self._time:
                    self._time = time
                    check_size((picture.height, picture.width))
                    return Frame(self._levels.of(picture), time)
        except av.FFmpegError as error:
            raise SourceError(f"it is damaged at frame {self._count} ({error.strerror})") from error
        reached = max(self._time, 0) + (0 if self._counted else self._start or 0)
        if reached < self._promised - SHORTFALL or not self._count:
            raise SourceError(f"it is cut short at {reached:.1f} s of {self._promised:.1f} s")
        return None

    def _time_of(self, picture: av.VideoFrame) -> float:
        self._count += 1
        if picture.pts is None:
            return (self._count - 1) / self._hints.required_fps()
        if self._start is None:
            self._start = picture.time
        return picture.time - self._start

    def close(self) -> None:
        self._file.close()
