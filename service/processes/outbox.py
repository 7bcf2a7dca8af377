"""Reports to the matcher, kept until it says that it has stored what they caused."""

import itertools
import time
from contextlib import suppress
from dataclasses import dataclass

import zmq

from thermogait.service import wire
from thermogait.service.processes.process import TICK, Process

RESEND_AFTER = 1.0  # seconds
IN_FLIGHT = 32  # reports, so that a long backlog is not sent over and over
CAPACITY = 256 * 2**20  # bytes, which is several thousand tracks
# Seconds between an edge's questions for the hub's time, and that an answer may take.
ASK_EVERY, PROMPT = 1.0, 0.3


@dataclass
class _Waiting:
    serial: int
    parts: list[bytes]
    unix_offset: float  # of our clock when it was written, which may since have been set
    due: float = 0.0

    @property
    def size(self) -> int:
        return sum(map(len, self.parts))


class Outbox:
    def __init__(self, process: Process) -> None:
        self._process = process
        # With `immediate` nothing queues for a matcher that is not there.
        self._socket = process.socket(zmq.DEALER, immediate=1, sndhwm=2 * IN_FLIGHT, linger=0)
        process.links.reach(self._socket, wire.REPORTS)
        self._waiting: dict[str, _Waiting] = {}
        self._serial = self._size = 0
        self._next_round = self._next_question = 0.0
        self._hub_offset: float | None = None  # its Unix time less our monotonic time

    def connected(self, milliseconds: int) -> bool:
        return bool(self._socket.poll(milliseconds, zmq.POLLOUT))

    def put(self, report: wire.Report, payload: bytes = b"") -> None:
        self._serial += 1
        self._forget(report.key)
        waiting = _Waiting(self._serial, [report.encode(), payload], time.time() - time.monotonic())
        self._waiting[report.key] = waiting
        self._size += waiting.size
        while self._size > CAPACITY:
            self._forget(next(iter(self._waiting)))
            self._process.counts["reports_lost",] += 1
        self._next_round = 0.0

    def exchange(self) -> list[wire.Receipt]:
        """Send what is due, and return the receipts that have come. It never waits."""
        now, instance = time.monotonic(), self._process.instance
        if not (self._waiting or instance) or now < self._next_round:
            return []
        self._next_round = now + TICK / 1000
        receipts = self._receipts(now)
        with suppress(zmq.Again):
            if instance and now >= self._next_question:
                self._next_question = now + ASK_EVERY
                self._send(wire.Envelope(serial=0, sent_at=now), [b"", b""])
            if instance and self._hub_offset is None:
                return receipts
            for waiting in itertools.islice(self._waiting.values(), IN_FLIGHT):
                if waiting.due <= now:
                    shift = self._hub_offset - waiting.unix_offset if self._hub_offset else 0
                    envelope = wire.Envelope(
                        serial=waiting.serial, sent_at=now, shift=shift, instance=instance
                    )
                    self._send(envelope, waiting.parts)
                    waiting.due = now + RESEND_AFTER
        return receipts

    def _send(self, envelope: wire.Envelope, parts: list[bytes]) -> None:
        self._socket.send_multipart([envelope.encode(), *parts], zmq.NOBLOCK)

    def _receipts(self, now: float) -> list[wire.Receipt]:
        receipts = []
        while self._socket.poll(0):
            with self._process.unless_garbage():
                receipts.append(receipt := wire.Receipt.model_validate_json(self._socket.recv()))
                waiting, asked_at = self._waiting.get(receipt.key), receipt.envelope.sent_at
                if waiting and (receipt.final or receipt.envelope.serial == waiting.serial):
                    self._forget(receipt.key)
                if not receipt.key and (now - asked_at < PROMPT or self._hub_offset is None):
                    self._hub_offset = receipt.now - (asked_at + now) / 2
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
