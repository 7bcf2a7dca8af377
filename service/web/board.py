"""What the console's main loop knows, for the threads that serve HTTP."""

import sqlite3
import threading
import time
from collections.abc import Iterable
from contextlib import suppress

import zmq

from thermogait.service import wire
from thermogait.service.health import Health
from thermogait.service.processes.process import Process
from thermogait.service.settings.cameras import streams_of
from thermogait.service.sinks.courier import Courier
from thermogait.service.store.events import EventLog

LEASE = 3.0  # seconds for which previews come after the last request for one


class Board:
    def __init__(self, process: Process, couriers: list[Courier]) -> None:
        self.site, self.own_counts, self.couriers = process.site, process.counts, couriers
        self.gauges: dict[tuple[str, ...], float] = {}
        self.previews = process.socket(zmq.SUB, rcvhwm=64)
        process.links.offer(self.previews, wire.PREVIEWS)
        self._health, self._lock = Health(streams_of(process.settings.cameras)), threading.Lock()
        self._wanted_at: dict[str, float] = {}
        self._subscribed: set[str] = set()
        self._latest: dict[str, tuple[float, wire.Preview, bytes]] = {}

    def hear(self, heartbeats: Iterable[wire.Heartbeat]) -> None:
        with self._lock:
            for heartbeat in heartbeats:
                self._health.hear(heartbeat, time.monotonic())

    def status(self) -> wire.Status:
        with self._lock:
            return self._health.status(time.monotonic())

    def counts(self) -> dict[tuple[str, ...], float]:
        with self._lock:
            counts = self._health.counts() | self.gauges
        if self.couriers:
            with suppress(sqlite3.Error), self.site.database() as database:
                last = EventLog(database).last_sequence()
                for courier in self.couriers:
                    counts["sink_backlog", courier.name] = max(last - courier.sequence, 0)
                    counts.setdefault(("sink_failures", courier.name), 0)
        return counts

    def preview(self, camera: str) -> tuple[wire.Preview, bytes] | None:
        """The latest, if it is fresh. Asking is what makes them come."""
        self._wanted_at[camera] = now = time.monotonic()
        latest = self._latest.get(camera)
        return latest[1:] if latest and now - latest[0] < LEASE else None

    def gather_previews(self) -> None:
        """In the main loop, which owns the socket."""
        now = time.monotonic()
        wanted = {camera for camera, at in self._wanted_at.copy().items() if now - at < LEASE}
        for camera in wanted - self._subscribed:
            self.previews.subscribe(wire.frames_topic(camera))
        for camera in self._subscribed - wanted:
            self.previews.unsubscribe(wire.frames_topic(camera))
            self._latest.pop(camera, None)
        self._subscribed = wanted
        while self.previews.poll(0):
            with suppress(ValueError):
                _, header, picture = self.previews.recv_multipart()
                preview = wire.Preview.model_validate_json(header)
                if preview.camera in wanted:
                    self._latest[preview.camera] = now, preview, picture
