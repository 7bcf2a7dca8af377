"""The Cacophony Project's thermal video."""

import struct
import zlib
from pathlib import Path

from cptv import CPTVReader

from thermogait.drivers.protocol import Frame, Hints, SourceError, check_size

LEPTON_FPS = 9  # version 1 of the format has no timestamps, and only Leptons wrote it
_DAMAGE = (OSError, EOFError, LookupError, ValueError, struct.error, zlib.error)


class CptvDriver:
    def __init__(self, path: Path, hints: Hints) -> None:
        self._file = path.open("rb")
        try:
            self._reader = CPTVReader(self._file)
            check_size(self._reader.frame_dim)
        except (*_DAMAGE, SourceError) as error:
            self._file.close()
            raise SourceError(f"it is cut short, or is not a CPTV file ({error})") from error
        self.length: int | None = self._reader.num_frames
        self._frames = (frame for frame in self._reader if not frame.background_frame)
        self._interval = 1 / (self._reader.fps or hints.fps or LEPTON_FPS)
        self._time, self._clock = -self._interval, 0.0

    def read(self, timeout: float) -> Frame | None:
        try:
            frame = next(self._frames, None)
            if frame is None:
                self._reader.s.read(1)  # the reader takes a stream that is cut short for its end
                return None
        except _DAMAGE as error:
            raise SourceError(f"it is cut short or damaged at {self._time:.1f} s") from error
        clock = frame.time_on.total_seconds() if frame.time_on else 0.0
        # The camera's clock counts from its power-on, so it may be absent or start over.
        self._time += clock - self._clock if 0 < self._clock < clock else self._interval
        self._clock = clock
        return Frame(frame.pix, self._time)

    def close(self) -> None:
        self._file.close()
