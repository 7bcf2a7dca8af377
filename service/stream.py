"""One connection to a camera, with its frames placed on our own clock."""

import math
import time
from collections.abc import Generator
from contextlib import closing

from thermogait.drivers.address import is_live
from thermogait.drivers.protocol import Driver, Frame, LiveDriver
from thermogait.drivers.sources import loop_frames, read_frames
from thermogait.drivers.watch import Watch
from thermogait.service.settings.cameras import Link

DRIFT_WINDOW = 5.0  # seconds over which the frame that came soonest sets the clock


class Stream:
    """A live camera's frames as they come, or a recording's when they are due."""

    def __init__(self, camera: Link, watch: Watch | None = None) -> None:
        self._camera, self._watch = camera, watch
        self.live = is_live(camera.source)
        self.driver: LiveDriver | None = None
        self.origin = math.inf  # monotonic time at which frame time was zero
        self.read_at = 0.0  # when the latest frame came, or was due

    def frames(self) -> Generator[Frame, None, None]:
        source, hints = self._camera.source, self._camera.hints()
        if self._camera.loop and not self.live:
            frames = loop_frames(source, hints)
        else:
            frames = read_frames(source, hints, self._opened, self._watch)
        soonest, window_ends = math.inf, 0.0
        with closing(frames):
            for frame in frames:
                now = time.monotonic()
                if self.live:  # a camera's clock drifts from ours, either way, by seconds a day
                    soonest, self.read_at = min(soonest, now - frame.time), now
                    self.origin = min(self.origin, soonest)
                    if now > window_ends:
                        self.origin, soonest, window_ends = soonest, math.inf, now + DRIFT_WINDOW
                else:
                    self.origin = now - frame.time if self.origin == math.inf else self.origin
                    self.read_at = self.origin + frame.time
                    if self.read_at > now:
                        time.sleep(self.read_at - now)
                yield frame

    def _opened(self, driver: Driver) -> None:
        self.driver = driver if isinstance(driver, LiveDriver) else None
