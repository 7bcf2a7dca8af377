"""A camera's frames for a command: from the running service, or else from the camera itself."""

import math
import threading
import time
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from itertools import takewhile
from pathlib import Path

import numpy as np
import zmq

from thermogait.drivers.address import scheme_of, shown
from thermogait.drivers.protocol import READ_TIMEOUT, Frame, SourceError
from thermogait.service import status, wire
from thermogait.service.errors import UserError
from thermogait.service.settings.cameras import VISIBLE, Camera, Link, streams_of
from thermogait.service.site import Site
from thermogait.service.stream import Stream

QUEUED = 256  # frames that may wait for a slow reader; the service never waits for one


class Tap:
    """One unbroken stream. Its methods raise UserError."""

    def __init__(self, camera: Link, name: str | None = None) -> None:
        self.camera, self._name = camera, name
        self.kelvin: float | None = None
        self.lost = 0  # frames that came broken, or that we were too slow for
        self.afresh = False  # open the camera even if the service has it
        self.began = 0.0  # monotonic time of the first frame

    @classmethod
    def of(cls, site: Site, name: str) -> "Tap":
        link = streams_of(site.settings.cameras).get(name) or site.camera(name)
        site.enter()
        tap = cls(link, name)
        tap.afresh = name.removesuffix(VISIBLE) not in site.settings.own_cameras
        return tap

    @classmethod
    def trying(cls, site: Site, name: str) -> "Tap":
        """The service's old connection says nothing of an address or password that has changed."""
        tap = cls.of(site, name)
        tap.afresh |= scheme_of(tap.camera.source) == "rtsp" or status.is_older_than_settings()
        return tap

    def frames(self, seconds: float) -> Generator[Frame, None, None]:
        """For that long, or until a recording ends. Their times count from zero."""
        start = None
        try:
            with closing(self._served() if self._service_has_it() else self._direct()) as frames:
                for pixels, at in frames:
                    if start is None:
                        start, self.began = at, time.monotonic()
                    if at - start >= seconds:
                        return
                    yield Frame(pixels, at - start)
        except SourceError as error:
            what = f"camera {self._name}" if self._name else shown(self.camera.source)
            raise UserError(f"Cannot read {what}: {error}.") from None

    def paired(self, seconds: float) -> Iterator[tuple[Frame, list[Frame]]]:
        """Each frame, with those of the camera's visible one that came since, on its clock."""
        visible = self.camera.visible if isinstance(self.camera, Camera) else None
        came: deque[Frame] = deque(maxlen=QUEUED)
        done = threading.Event()

        def gather(tap: Tap, delay: float) -> None:
            with suppress(UserError):  # gait goes on alone, and the caller sees that none came
                for pixels, at in takewhile(lambda _: not done.is_set(), tap.frames(math.inf)):
                    came.append(Frame(pixels, tap.began + at - delay))

        if visible:
            other = Tap(visible, f"{self._name}{VISIBLE}")
            other.afresh = self.afresh
            (thread := threading.Thread(target=gather, args=(other, visible.delay))).start()
        try:
            for frame in self.frames(seconds):
                pictures = [came.popleft() for _ in range(len(came))]
                yield frame, [Frame(pixels, at - self.began) for pixels, at in pictures]
        finally:
            done.set()
            if visible:
                thread.join()

    def _service_has_it(self) -> bool:
        found = status.ask() if self._name and not self.afresh else None
        return bool(found and any(each.name == self._name and each.up for each in found.cameras))

    def _direct(self) -> Generator[Frame, None, None]:
        stream = Stream(self.camera)
        with closing(stream.frames()) as frames:
            for frame in frames:
                if stream.driver:
                    self.kelvin, self.lost = stream.driver.kelvin, stream.driver.incomplete
                yield frame

    def _served(self) -> Generator[Frame, None, None]:
        with zmq.Context() as context, context.socket(zmq.SUB) as socket:
            socket.linger, socket.rcvhwm = 0, QUEUED
            socket.subscribe(wire.frames_topic(self._name or ""))
            for shard in Path().glob(wire.FRAMES.removeprefix("ipc://").format(shard="*")):
                socket.connect(f"ipc://{shard}")
            last = None
            while socket.poll(1000 * (READ_TIMEOUT + 1)):
                labelled, pixels = socket.recv_multipart()
                header = wire.frame_header(labelled)
                if isinstance(header, wire.StreamEnd) or (last and last.stream != header.stream):
                    break
                self.lost += header.number - last.number - 1 if last else 0
                self.kelvin, last = header.kelvin, header
                yield Frame(np.ndarray(header.shape, header.dtype, bytearray(pixels)), header.time)
        raise SourceError("it went down. `thermogait events` says why")
