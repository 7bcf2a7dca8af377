"""The one socket that a capture process's cameras share, and their queue of reports."""

import queue
import threading

import zmq

from thermogait.service import wire
from thermogait.service.processes.process import Process

_TO_EVERYTHING = b"\x01"  # the subscription that a tracker makes, as XPUB reports it


class Publisher:
    def __init__(self, process: Process) -> None:
        self.reports: queue.SimpleQueue[wire.CameraReport] = queue.SimpleQueue()
        self._socket = process.socket(zmq.XPUB, sndhwm=wire.frames_queued(len(process.cameras)))
        self._socket.bind(wire.FRAMES.format(shard=process.shard))
        self._lock, self._closed = threading.Lock(), False

    def has_tracker(self, milliseconds: int) -> bool:
        return bool(self._socket.poll(milliseconds)) and self._socket.recv() == _TO_EVERYTHING

    def send(self, header: wire.FrameHeader | wire.StreamEnd, pixels: memoryview | bytes) -> None:
        labelled = wire.frames_topic(header.camera) + header.encode()
        with self._lock:
            if not self._closed:
                self._socket.send(labelled, zmq.SNDMORE)
                self._socket.send(pixels)  # copying costs less than having ZeroMQ give it back

    def close(self) -> None:
        with self._lock:
            self._closed = True
