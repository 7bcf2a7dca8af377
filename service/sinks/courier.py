"""Carries the log to one sink, in order, through any outage."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing

from thermogait.service.errors import UserError
from thermogait.service.processes.process import Process
from thermogait.service.site import Site
from thermogait.service.store.database import Database
from thermogait.service.store.events import Event, EventLog

POLL, FIRST_RETRY, LONGEST_RETRY, SAVE_EVERY = 0.1, 0.5, 10.0, 1.0  # seconds
STALE = 30.0  # seconds after which an event is too old to act on


class Sink:
    """Its methods raise UserError, whose text must hold no secret and no name."""

    def deliver(self, event: Event, log: EventLog) -> None:
        raise NotImplementedError

    def idle(self) -> None:
        """Called often while there is nothing to deliver."""

    def close(self) -> None:
        """Also after a failure; it is then used again."""


def sinks_of(site: Site) -> Iterator[tuple[str, Sink]]:
    """Libraries are imported only for the sinks that there are."""
    settings = site.settings
    for name, alert in settings.alerts.items():
        from thermogait.service.sinks.alerts import alert_sinks

        yield from alert_sinks(site, name, alert)
    for name, webhook in settings.webhooks.items():
        from thermogait.service.sinks.webhook import WebhookSink

        yield f"webhooks.{name}", WebhookSink(site, webhook)
    if settings.mqtt:
        from thermogait.service.sinks.mqtt import MqttSink

        yield "mqtt", MqttSink(site, settings.mqtt)


class Courier(threading.Thread):
    def __init__(self, process: Process, name: str, sink: Sink, sequence: int) -> None:
        super().__init__(name=name, daemon=True)
        self._process, self._sink = process, sink
        self.sequence = self._saved = sequence
        self._saved_at = 0.0
        self.fault: str | None = None
        self.done = threading.Event()

    def run(self) -> None:
        delay = POLL
        with self._process.site.database() as database, closing(self._sink):
            database.run("PRAGMA synchronous=NORMAL")  # a lost cursor only repeats an event
            while not self.done.wait(delay):
                try:
                    self._carry(database)
                    delay, self.fault = POLL, None
                except Exception as error:  # whatever a library raises, the events wait for it
                    known = isinstance(error, UserError | sqlite3.Error)
                    fault = str(error) if known else f"It failed with {type(error).__name__}."
                    if fault != self.fault:
                        self._process.log.warning("%s: %s", self.name, fault)
                    self._process.counts["sink_failures", self.name] += 1
                    delay, self.fault = min(max(2 * delay, FIRST_RETRY), LONGEST_RETRY), fault
                    self._sink.close()

    def _carry(self, database: Database) -> None:
        log = EventLog(database)
        try:
            self._sink.idle()
            # One at a time, so that a name which is erased meanwhile is not sent.
            while not self.done.is_set() and (
                due := log.where("sequence > ? ORDER BY sequence LIMIT 1", self.sequence)
            ):
                self._sink.deliver(due[0], log)
                self.sequence, self.fault = int(due[0]["sequence"]), None
                if time.monotonic() - self._saved_at > SAVE_EVERY:
                    self._save(database)
        finally:
            self._save(database)

    def _save(self, database: Database) -> None:
        if self.sequence != self._saved:
            database.run("UPDATE cursors SET sequence = ? WHERE sink = ?", self.sequence, self.name)
            self._saved, self._saved_at = self.sequence, time.monotonic()


def start_couriers(process: Process) -> list[Courier]:
    """A new sink starts with the next event; so does one that was taken out and put back."""
    sinks = dict(sinks_of(process.site))
    with process.site.database() as database:
        cursors = dict(database.run("SELECT sink, sequence FROM cursors"))
        for gone in cursors.keys() - sinks.keys():
            database.run("DELETE FROM cursors WHERE sink = ?", gone)
        for new in sinks.keys() - cursors.keys():
            cursors[new] = EventLog(database).last_sequence()
            database.run("INSERT INTO cursors VALUES (?, ?)", new, cursors[new])
    couriers = [Courier(process, name, sink, cursors[name]) for name, sink in sinks.items()]
    for courier in couriers:
        courier.start()
    return couriers
