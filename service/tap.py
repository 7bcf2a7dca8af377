"""A camera's frames for a command: from the running service, or else from the camera itself."""

from collections.abc import Generator
from contextlib import closing
from pathlib import Path

import numpy as np
import zmq

from thermogait.drivers.address import shown
from thermogait.drivers.protocol import READ_TIMEOUT, Frame, SourceError
from thermogait.service import status, wire
from thermogait.service.errors import UserError
from thermogait.service.settings import Camera
from thermogait.service.site import Site
from thermogait.service.stream import Stream

QUEUED = 256  # frames that may wait for a slow reader; the service never waits for one


class Tap:
    """One unbroken stream. Its methods raise UserError."""

    def __init__(self, camera: Camera, name: str | None = None) -> None:
        self.camera, self._name = camera, name
        self.kelvin: float | None = None
        self.lost = 0  # frames that came broken, or that we were too slow for

    @classmethod
    def of(cls, site: Site, name: str) -> "Tap":
        camera = site.camera(name)
        site.enter()
        return cls(camera, name)

    def frames(self, seconds: float) -> Generator[Frame, None, None]:
        """For that long, or until a recording ends. Their times count from zero."""
        start = None
        try:
            with closing(self._served() if self._service_has_it() else self._direct()) as frames:
                for pixels, at in frames:
                    start = at if start is None else start
                    if at - start >= seconds:
                        return
                    yield Frame(pixels, at - start)
        except SourceError as error:
            what = f"camera {self._name}" if self._name else shown(self.camera.source)
            raise UserError(f"Cannot read {what}: {error}.") from None

    def _service_has_it(self) -> bool:
        found = status.ask() if self._name else None
        if found and found.cameras:
            return any(each.name == self._name and each.up for each in found.cameras)
        return False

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
                _, encoded, pixels = socket.recv_multipart()
                header = wire.FROM_CAPTURE.validate_json(encoded)
                if isinstance(header, wire.StreamEnd) or (last and last.stream != header.stream):
                    break
                self.lost += header.number - last.number - 1 if last else 0
                self.kelvin, last = header.kelvin, header
                yield Frame(np.ndarray(header.shape, header.dtype, bytearray(pixels)), header.time)
        raise SourceError("it went down. `thermogait events` says why")
