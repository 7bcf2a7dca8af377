"""Gathers heartbeats, and answers Prometheus and `thermogait status`."""

import threading
import time

import zmq

from thermogait.service import metrics, wire
from thermogait.service.health import Health
from thermogait.service.listener import listen
from thermogait.service.processes.process import TICK, Process, heartbeats, listen_for_heartbeats
from thermogait.service.settings import streams_of


def serve(process: Process) -> None:
    listener = listen(process.settings.http)
    # These are slow to import, and a port in use should be reported before any camera opens.
    import uvicorn

    from thermogait.service.web import application

    health, lock = Health(streams_of(process.settings.cameras)), threading.Lock()

    def snapshot() -> tuple[metrics.Counts, wire.Status]:
        with lock:
            return health.counts(), health.status(time.monotonic())

    server = uvicorn.Server(uvicorn.Config(application(snapshot), log_level="warning", ws="none"))
    http = threading.Thread(target=server.run, args=([listener],), daemon=True)
    http.start()
    pulse, questions = listen_for_heartbeats(process, wire.CONSOLE_PULSE), process.socket(zmq.REP)
    questions.bind(wire.STATUS)
    for _ in process.loop():
        asked = questions.poll(TICK)
        with lock:
            for heartbeat in heartbeats(pulse):
                health.hear(heartbeat, time.monotonic())
        if asked:
            questions.recv_multipart()
            questions.send_string(snapshot()[1].model_dump_json())
        if not http.is_alive():
            raise SystemExit(1)
    server.should_exit = True
    http.join(1)
