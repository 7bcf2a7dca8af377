"""Reports to the matcher, kept until it says that it has stored what they caused."""

import time
from dataclasses import dataclass

import zmq

from thermogait.service import wire
from thermogait.service.processes.process import TICK, Process

RESEND_AFTER = 1.0  # seconds
CAPACITY = 256 * 2**20  # bytes, which is several thousand tracks


@dataclass
class _Waiting:
    serial: int
    parts: list[bytes]
    due: float = 0.0

    @property
    def size(self) -> int:
        return sum(map(len, self.parts))


class Outbox:
    def __init__(self, process: Process) -> None:
        self._process = process
        # With `immediate` nothing queues for a matcher that is not there.
        self._socket = process.socket(zmq.DEALER, immediate=1, sndhwm=64, linger=0)
        self._socket.connect(wire.REPORTS)
        self._waiting: dict[str, _Waiting] = {}
        self._serial = self._size = 0
        self._next_round = 0.0

    def connected(self, milliseconds: int) -> bool:
        return bool(self._socket.poll(milliseconds, zmq.POLLOUT))

    def put(self, report: wire.Report, payload: bytes = b"") -> None:
        self._serial += 1
        self._forget(report.key)
        waiting = _Waiting(self._serial, [b"%d" % self._serial, report.encode(), payload])
        self._waiting[report.key] = waiting
        self._size += waiting.size
        while self._size > CAPACITY:
            self._forget(next(iter(self._waiting)))
            self._process.counts["reports_lost",] += 1
        self._next_round = 0.0

    def exchange(self) -> list[wire.Receipt]:
        """Send what is due, and return the receipts that have come. It never waits."""
        now = time.monotonic()
        if not self._waiting or now < self._next_round:
            return []
        self._next_round = now + TICK / 1000
        receipts = []
        while self._socket.poll(0):
            receipts.append(receipt := wire.Receipt.model_validate_json(self._socket.recv()))
            waiting = self._waiting.get(receipt.key)
            if waiting and (receipt.final or receipt.serial == waiting.serial):
                self._forget(receipt.key)
        for waiting in self._waiting.values():
            if waiting.due <= now:
                try:
                    self._socket.send_multipart(waiting.parts, zmq.NOBLOCK)
                except zmq.Again:
                    break
                waiting.due = now + RESEND_AFTER
        return receipts

    def flush(self, seconds: float) -> None:
        """Go on exchanging until all is acknowledged, or the time is up."""
        deadline = time.monotonic() + seconds
        while self._waiting and time.monotonic() < deadline:
            self.exchange()
            time.sleep(0.01)
        if self._waiting:
            self._process.log.warning("the matcher did not take %d reports", len(self._waiting))

    def _forget(self, key: str) -> None:
        if waiting := self._waiting.pop(key, None):
            self._size -= waiting.size
