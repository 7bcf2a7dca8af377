"""Steps each camera's tracker with its frames, and reports evidence to the matcher."""

import time
from dataclasses import dataclass

import numpy as np
import zmq
from ulid import ULID

from thermogait.drivers.protocol import READ_TIMEOUT
from thermogait.models.evidence import Evidence
from thermogait.models.tracker import Tracker
from thermogait.models.warm_up import warm_up
from thermogait.service import wire
from thermogait.service.face_kit import detector
from thermogait.service.processes.evidence import pack
from thermogait.service.processes.outbox import Outbox
from thermogait.service.processes.previews import Previewer
from thermogait.service.processes.process import TICK, Process
from thermogait.service.settings.cameras import VISIBLE

STALE = 0.5  # seconds; an older frame is skipped, so that a slow tracker never falls far behind
SWEEP = 0.25  # seconds
MATCHER_PATIENCE = 20.0  # seconds to wait for a matcher at the start; reports keep until it comes


def serve(process: Process) -> None:
    outbox = Outbox(process)
    streams = Streams(process, outbox)
    warm_up()
    deadline = time.monotonic() + MATCHER_PATIENCE
    while not (outbox.connected(TICK) or process.stopping) and time.monotonic() < deadline:
        process.beat()
    frames = process.socket(zmq.SUB, rcvhwm=wire.frames_queued(len(process.cameras)), rcvtimeo=TICK)
    frames.subscribe(b"")
    frames.connect(wire.FRAMES.format(shard=process.shard))

    def receive() -> bool:
        try:
            frames.recv()  # the topic
        except zmq.Again:
            return False
        header, pixels = frames.recv(), frames.recv(copy=False)
        streams.take(wire.FROM_CAPTURE.validate_json(header), pixels.buffer)
        return True

    for _ in process.loop():
        receive()
        streams.sweep()
        for receipt in outbox.exchange():
            streams.acknowledge(receipt)
    deadline = time.monotonic() + STALE
    while receive() and time.monotonic() < deadline:
        pass
    streams.end_all()
    outbox.flush(2.5)


@dataclass
class _Stream:
    tracker: Tracker
    latest: wire.FrameHeader


class Streams:
    """The cameras that are sending, each with the tracker of its present stream."""

    def __init__(self, process: Process, outbox: Outbox) -> None:
        self._cameras, self._counts, self._outbox = process.cameras, process.counts, outbox
        self._streams: dict[str, _Stream] = {}
        self._next_sweep, self._previewer = 0.0, Previewer(process)
        paired = any(camera.visible for camera in self._cameras.values())
        self._detector = detector(process.site if paired else None)

    def take(self, header: wire.FrameHeader | wire.StreamEnd, pixels: memoryview) -> None:
        camera = header.camera
        if isinstance(header, wire.StreamEnd):
            return self._end(camera)
        if camera.endswith(VISIBLE):
            return self._see(header, pixels)
        stream = self._streams.get(camera)
        if stream is None or stream.latest.stream != header.stream:
            self._end(camera)
            view = self._cameras[camera]
            tracker = view.tracker(header.shape, visible=view.visible, detector=self._detector)
            stream = self._streams[camera] = _Stream(tracker, header)
        elif missed := header.number - stream.latest.number - 1:
            self._counts["frames_dropped", camera, "queue_full"] += missed
        stream.latest = header
        if time.monotonic() - header.read_at > STALE:
            self._counts["frames_dropped", camera, "late"] += 1
            return
        frame = np.ndarray(header.shape, header.dtype, pixels)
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

    def _see(self, header: wire.FrameHeader, pixels: memoryview) -> None:
        name = header.camera.removesuffix(VISIBLE)
        stream, visible = self._streams.get(name), self._cameras[name].visible
        if time.monotonic() - header.read_at > STALE:
            self._counts["frames_dropped", header.camera, "late"] += 1
        elif stream and visible:
            at = header.origin + header.time - visible.delay - stream.latest.origin
            stream.tracker.see(np.ndarray(header.shape, header.dtype, pixels), at)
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
