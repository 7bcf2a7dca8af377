"""Reads each camera in a thread of its own, and publishes its frames."""

import queue
import threading
import time
from contextlib import closing, suppress

import zmq
from ulid import ULID

from thermogait.drivers.protocol import SourceError
from thermogait.drivers.sources import loop_frames, read_frames
from thermogait.service import wire
from thermogait.service.processes.outbox import Outbox
from thermogait.service.processes.process import TICK, Process
from thermogait.service.settings import Camera

FIRST_RETRY, LONGEST_RETRY = 0.5, 4.0  # seconds


def serve(process: Process) -> None:
    outbox, publisher = Outbox(process), Publisher(process)
    process.cameras_up.update(dict.fromkeys(process.cameras, False))
    # No camera opens before its tracker listens, so that a replay loses no frame.
    while not publisher.has_subscriber(TICK):
        process.beat()
        if process.stopping:
            return
    feeds = [Feed(process, publisher, name, camera) for name, camera in process.cameras.items()]
    for feed in feeds:
        feed.start()
    for _ in process.loop():
        with suppress(queue.Empty):
            outbox.put(publisher.reports.get(timeout=TICK / 1000))
        outbox.exchange()
        if any(feed.crashed for feed in feeds):
            raise SystemExit(1)
    publisher.close()
    while not publisher.reports.empty():
        outbox.put(publisher.reports.get())
    outbox.flush(1)


class Publisher:
    """The feeds' one socket, and their queue of reports."""

    def __init__(self, process: Process) -> None:
        self.reports: queue.SimpleQueue[wire.CameraReport] = queue.SimpleQueue()
        self.closed = threading.Event()
        self._socket = process.socket(zmq.XPUB, sndhwm=wire.frames_queued(len(process.cameras)))
        self._socket.bind(wire.FRAMES.format(shard=process.shard))
        self._lock = threading.Lock()

    def has_subscriber(self, milliseconds: int) -> bool:
        return bool(self._socket.poll(milliseconds))

    def send(self, header: wire.FrameHeader | wire.StreamEnd, pixels: memoryview | bytes) -> None:
        topic, encoded = header.camera.encode(), header.encode()
        with self._lock:
            if not self.closed.is_set():
                self._socket.send(topic, zmq.SNDMORE)
                self._socket.send(encoded, zmq.SNDMORE)
                self._socket.send(pixels, copy=False)

    def close(self) -> None:
        with self._lock:
            self.closed.set()


class Feed(threading.Thread):
    """One camera: opens it, keeps to its schedule, and tries again when it fails."""

    def __init__(self, process: Process, publisher: Publisher, name: str, camera: Camera) -> None:
        super().__init__(name=name, daemon=True)
        self._process, self._publisher, self._camera = process, publisher, camera
        self._up: bool | None = None
        self.crashed = False

    def run(self) -> None:
        try:
            self._keep_open()
        except Exception:
            self._process.log.exception("camera %s crashed", self.name)
            self.crashed = True

    def _keep_open(self) -> None:
        delay = FIRST_RETRY
        while True:
            try:
                self._stream()
            except SourceError as error:
                # A recording that breaks off has ended: to replay it would repeat its walkers.
                played = self._up and not self._camera.loop
                delay = FIRST_RETRY if self._up else min(2 * delay, LONGEST_RETRY)
                self._report(False, time.time(), f"cannot read {self._shown()}: {error}")
                if played or self._publisher.closed.wait(delay):
                    return
            else:
                return self._report(False, time.time(), "the recording ended")

    def _stream(self) -> None:
        camera, counts = self._camera, self._process.counts
        stream, origin = str(ULID()), 0.0
        read = loop_frames if camera.loop else read_frames
        with closing(read(camera.source, camera.hints())) as frames:
            for number, (pixels, at) in enumerate(frames):
                now = time.monotonic()
                unix_offset = time.time() - now
                if number == 0:
                    origin = now - at
                    self._report(True, now + unix_offset)
                elif origin + at > now:
                    time.sleep(origin + at - now)
                if self._publisher.closed.is_set():
                    return
                header = wire.FrameHeader(
                    camera=self.name, stream=stream, number=number, time=at, origin=origin,
                    unix_offset=unix_offset, shape=(pixels.shape[0], pixels.shape[1]),
                    dtype="uint16" if pixels.itemsize == 2 else "uint8",
                )  # fmt: skip
                self._publisher.send(header, pixels.data)
                counts["frames_captured", self.name] += 1

    def _shown(self) -> str:
        """An address may hold a password, so only a path is shown whole."""
        scheme, is_url, _ = self._camera.source.partition("://")
        return f"its {scheme}:// source" if is_url else self._camera.source

    def _report(self, up: bool, at: float, reason: str | None = None) -> None:
        if up == self._up or self._publisher.closed.is_set():
            return
        self._up = self._process.cameras_up[self.name] = up
        if not up:
            self._publisher.send(wire.StreamEnd(camera=self.name), b"")
        self._process.log.info("camera %s is %s", self.name, "up" if up else f"down: {reason}")
        report = wire.CameraReport(
            kind="camera_up" if up else "camera_down",
            key=str(ULID()), camera=self.name, at=at, reason=reason,
        )  # fmt: skip
        self._publisher.reports.put(report)
