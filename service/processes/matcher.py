"""Judges reports, stores what follows from them, and only then publishes it."""

import json
import sqlite3
import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

import zmq

from thermogait.models.evidence import Evidence
from thermogait.service import wire
from thermogait.service.errors import UserError
from thermogait.service.face_kit import face_kit
from thermogait.service.judge import Judge, times_of, view_model
from thermogait.service.metrics import observe_latency
from thermogait.service.processes.evidence import unpack
from thermogait.service.processes.process import TICK, Process
from thermogait.service.store.database import Database
from thermogait.service.store.events import EventLog, source_of, topic_of
from thermogait.service.store.people import People
from thermogait.service.store.twins import is_twin

GALLERY_POLL = 0.2  # seconds


def serve(process: Process) -> None:
    with process.site.database() as database:
        herald = Herald(process, database)
        bench = Bench(process, database)
        reports = process.socket(zmq.ROUTER, rcvhwm=64)
        process.links.offer(reports, wire.REPORTS)  # last; trackers take it that we are ready
        fault = None
        for _ in process.loop():
            try:
                bench.follow_gallery()
                if reports.poll(TICK):
                    with process.unless_garbage():
                        sender, *parts = reports.recv_multipart()
                        reports.send_multipart((sender, bench.take(*parts).encode()))
                herald.publish_news()
            except sqlite3.OperationalError as error:  # with no receipt, the report comes again
                process.counts["store_errors",] += 1
                if fault != (fault := str(error)):
                    process.log.error("cannot use the database, so decisions wait: %s", fault)
                time.sleep(TICK / 1000)


class Herald:
    """Publishes the log as it grows, so that what is published is exactly what is stored."""

    def __init__(self, process: Process, database: Database) -> None:
        self._log = EventLog(database)
        self._published = self._log.last_sequence()
        address = process.settings.events
        self._socket = process.socket(zmq.PUB, ipv6="[" in address)
        try:
            self._socket.bind(address)
        except zmq.ZMQError as error:
            raise UserError(
                f"Cannot publish events on {address}: {zmq.strerror(error.errno or 0)}. "
                "Choose another with the events setting."
            ) from error

    def publish_news(self) -> None:
        for event in self._log.since(self._published):
            self._socket.send_multipart((topic_of(event).encode(), json.dumps(event).encode()))
            self._published = int(event["sequence"])


class Bench:
    """Turns reports into stored events, with a judge that follows the gallery."""

    def __init__(self, process: Process, database: Database) -> None:
        self._process, self._database = process, database
        self._log, self._people = EventLog(database), People(database)
        self._model = view_model(process.site)
        if process.settings.face_embedder or process.settings.light_model:
            face_kit(process.site)  # a wrong one should stop the start, not the first enrolment
        self._judge = self._build()
        self._builder = ThreadPoolExecutor(1)
        self._next: Future[Judge] | None = None
        self._poll_at = 0.0

    def follow_gallery(self) -> None:
        """Rebuild in the background when people change; decisions go on meanwhile."""
        if self._next and self._next.done():
            built, self._next = self._next, None
            self._judge = built.result()
        elif not self._next and time.monotonic() >= self._poll_at:
            self._poll_at = time.monotonic() + GALLERY_POLL
            if self._people.state() != self._judge.state:
                self._next = self._builder.submit(self._build)

    def take(self, topic: bytes, header: bytes, payload: bytes) -> wire.Receipt:
        envelope = wire.Envelope.model_validate_json(topic)
        if not header:
            return wire.Receipt(envelope=envelope, now=time.time())
        report, final = wire.TO_MATCHER.validate_json(header), True
        source = source_of(self._process.site.name, report.camera)
        if isinstance(report, wire.CameraReport):
            at = round(report.at + envelope.shift, 3)
            with self._database.transaction():
                self._log.append(
                    report.key,
                    report.kind,
                    source,
                    {"camera": report.camera, "at": at, "reason": report.reason},
                )
        elif not self._log.has(report.key):
            evidence, still = unpack(report, payload, envelope.shift)
            if envelope.instance and is_twin(self._database, envelope.instance, report, evidence):
                self._process.counts["twin_tracks",] += 1
            else:
                final = self._decide(report.camera, source, evidence, still)
        return wire.Receipt(
            envelope=envelope, now=time.time(), key=report.key, camera=report.camera, final=final
        )

    def _decide(self, camera: str, source: str, evidence: Evidence, still: bytes) -> bool:
        still = still if self._process.settings.retention.still_days else b""
        judge = self._judge
        verdict = judge.matcher.judge(evidence)
        if verdict is None:
            if evidence.lingering:
                data = {
                    "camera": camera,
                    "track": evidence.track,
                    "zones": evidence.zones,
                    **times_of(evidence),
                }
                with self._database.transaction():
                    self._log.append(
                        f"lingering/{evidence.track}", "lingering", source, data, None, still
                    )
            return False
        with self._database.transaction():
            if verdict.person and not self._people.may_be_named(verdict.person):
                verdict = replace(verdict, decision="insufficient", reason="enrolment ended")
                still = b""  # they may just have been erased
            data = judge.describe(camera, evidence, verdict)
            self._log.append(evidence.track, verdict.decision, source, data, judge.state[0], still)
        self._process.counts["decisions", camera, verdict.decision] += 1
        observe_latency(self._process.counts, time.time() - evidence.settled_at)
        return True

    def _build(self) -> Judge:
        judge = Judge.of(self._process.site, self._model)
        judge.matcher.prepare()
        self._process.log.info("people who can be named: %d", judge.state[1])
        return judge
