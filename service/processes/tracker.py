"""Steps each camera's tracker with its frames, and reports evidence to the matcher."""

import math
import time
from dataclasses import dataclass

import numpy as np
import zmq
from ulid import ULID

from thermogait.drivers.protocol import READ_TIMEOUT
from thermogait.models.arrays import Pixels
from thermogait.models.evidence import Evidence
from thermogait.models.tracker import Tracker
from thermogait.models.warm_up import warm_up
from thermogait.service import wire
from thermogait.service.face_kit import detector
from thermogait.service.processes.evidence import pack
from thermogait.service.processes.outbox import Outbox
from thermogait.service.processes.previews import Previewer
from thermogait.service.processes.process import TICK, Process
from thermogait.service.settings.cameras import VISIBLE, Camera

# Seconds by which frames may be late before those of empty scenes are thinned, and to what
# interval. A walker is then found at most that much later.
BEHIND, IDLE_INTERVAL = 0.2, 0.3
SWEEP = 0.25  # seconds
MATCHER_PATIENCE = 20.0  # seconds to wait for a matcher at the start; reports keep until it comes


def serve(process: Process) -> None:
    outbox = Outbox(process)
    streams = Streams(process, outbox)
    warm_up()
    deadline = time.monotonic() + (0 if process.instance else MATCHER_PATIENCE)
    while not (outbox.connected(TICK) or process.stopping) and time.monotonic() < deadline:
        process.beat()
    frames = process.socket(zmq.SUB, rcvhwm=wire.frames_queued(len(process.cameras)), rcvtimeo=TICK)
    frames.subscribe(b"")
    frames.connect(wire.FRAMES.format(shard=process.shard))

    def receive() -> bool:
        try:
            labelled = frames.recv()
        except zmq.Again:
            return False
        pixels = frames.recv(copy=False)
        try:
            header = wire.frame_header(labelled)
            frame = None
            if isinstance(header, wire.FrameHeader):
                frame = np.ndarray(header.shape, header.dtype, pixels.buffer)
        except (ValueError, TypeError) as error:
            process.passed_over(error)
        else:
            streams.take(header, frame)
        return True

    for _ in process.loop():
        receive()
        streams.sweep()
        if process.reload():
            streams.follow_settings(process)
        for receipt in outbox.exchange():
            streams.acknowledge(receipt)
    deadline = time.monotonic() + wire.STALE
    while receive() and time.monotonic() < deadline:
        pass
    streams.end_all()
    outbox.flush(2.5)


@dataclass
class _Stream:
    tracker: Tracker
    latest: wire.FrameHeader
    stepped_at: float = -math.inf


class Streams:
    """The cameras that are sending, each with the tracker of its present stream."""

    def __init__(self, process: Process, outbox: Outbox) -> None:
        self._counts, self._outbox = process.counts, outbox
        self._cameras: dict[str, Camera] = {}
        self._streams: dict[str, _Stream] = {}
        self._next_sweep, self._previewer = 0.0, Previewer(process)
        self.follow_settings(process)

    def follow_settings(self, process: Process) -> None:
        before, self._cameras = self._cameras, process.cameras
        paired = any(camera.visible for camera in self._cameras.values())
        self._detector = detector(process.site if paired else None)
        for name, camera in before.items():
            if camera != self._cameras.get(name):
                self._end(name)

    def take(self, header: wire.FrameHeader | wire.StreamEnd, frame: Pixels | None) -> None:
        camera = header.camera
        if frame is None or isinstance(header, wire.StreamEnd):
            return self._end(camera)
        if camera not in self._cameras:
            return self._see(header, frame)
        stream = self._streams.get(camera)
        if stream is None or stream.latest.stream != header.stream:
            self._end(camera)
            view = self._cameras[camera]
            tracker = view.tracker(header.shape, visible=view.visible, detector=self._detector)
            stream = self._streams[camera] = _Stream(tracker, header)
        elif missed := header.number - stream.latest.number - 1:
            self._counts["frames_dropped", camera, "queue_full"] += missed
        stream.latest = header
        if (late := time.monotonic() - header.read_at) > BEHIND:
            soon = header.time - stream.stepped_at < IDLE_INTERVAL
            if (soon and not stream.tracker.passages) or late > wire.STALE:
                self._counts["frames_dropped", camera, "late" if late > wire.STALE else "idle"] += 1
                return
        stream.stepped_at = header.time
        self._report(stream, stream.tracker.step(frame, header.time))
        self._counts["frames_processed", camera] += 1
        if camera in self._previewer.watched:
            self._previewer.show(camera, frame, stream.tracker)
        if how := stream.tracker.tampered:
            self._counts["camera_tampered", camera] += 1
            at = header.origin + header.unix_offset + header.time
            self._outbox.put(
                wire.CameraReport(
                    kind="camera_tampered", key=str(ULID()), camera=camera, at=at, reason=how
                )
            )

    def _see(self, header: wire.FrameHeader, frame: Pixels) -> None:
        name = header.camera.removesuffix(VISIBLE)
        stream = self._streams.get(name)
        visible = self._cameras[name].visible if stream else None
        if time.monotonic() - header.read_at > wire.STALE:
            self._counts["frames_dropped", header.camera, "late"] += 1
        elif stream and visible:
            at = header.origin + header.time - visible.delay - stream.latest.origin
            stream.tracker.see(frame, at)
            self._counts["frames_processed", header.camera] += 1

    def acknowledge(self, receipt: wire.Receipt) -> None:
        if receipt.final and (stream := self._streams.get(receipt.camera)):
            stream.tracker.mark_decided(receipt.key)

    def sweep(self) -> None:
        """See who watches, and decide the tracks of cameras whose capture died without a word."""
        now = time.monotonic()
        if now >= self._next_sweep:
            self._next_sweep = now + SWEEP
            self._previewer.listen()
            for camera, stream in list(self._streams.items()):
                if now - stream.latest.read_at > READ_TIMEOUT:
                    self._end(camera)

    def end_all(self) -> None:
        for camera in list(self._streams):
            self._end(camera)

    def _end(self, camera: str) -> None:
        if stream := self._streams.pop(camera, None):
            self._report(stream, stream.tracker.finish())

    def _report(self, stream: _Stream, news: list[Evidence]) -> None:
        for evidence in news:
            epoch = stream.latest.origin + stream.latest.unix_offset
            self._outbox.put(*pack(stream.latest.camera, evidence, epoch))
