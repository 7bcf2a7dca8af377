"""Gathers heartbeats, serves HTTP, and runs what only reads the log: sinks and retention."""

import threading
import time

import zmq

from thermogait.service import wire
from thermogait.service.processes.chores import Chores
from thermogait.service.processes.edge_watch import EdgeWatch
from thermogait.service.processes.process import TICK, Process
from thermogait.service.sinks.courier import start_couriers
from thermogait.service.web.board import Board
from thermogait.service.web.listener import listen, tls_context

MOST_CONNECTIONS = 512


def serve(process: Process) -> None:
    listener, tls = listen(process.settings.http), tls_context(process.site)
    # These are slow to import, and a port in use should be reported before any camera opens.
    import uvicorn

    from thermogait.service.web.app import application

    board = Board(process, start_couriers(process))
    config = uvicorn.Config(
        application(board), log_level="error", ws="none", proxy_headers=False, server_header=False,
        limit_concurrency=MOST_CONNECTIONS, timeout_graceful_shutdown=1,
    )  # fmt: skip
    config.load()
    config.ssl = tls
    server = uvicorn.Server(config)
    http = threading.Thread(target=server.run, args=([listener],), daemon=True)
    threads: list[threading.Thread] = [http, Chores(process, board)]
    threads += [EdgeWatch(process, board)] if process.settings.cluster else []
    for thread in threads:
        thread.start()
    threads += board.couriers
    pulse, questions = process.socket(zmq.SUB, subscribe=b""), process.socket(zmq.ROUTER)
    process.links.offer(pulse, wire.CONSOLE_PULSE)
    questions.bind(wire.STATUS)
    poller = zmq.Poller()
    for socket in (questions, board.previews):
        poller.register(socket, zmq.POLLIN)
    for _ in process.loop():
        asked = questions in dict(poller.poll(TICK))
        board.hear(process.heartbeats(pulse))
        board.gather_previews()
        if asked:
            *return_path, _ = questions.recv_multipart()
            questions.send_multipart([*return_path, board.status().model_dump_json().encode()])
        if not all(thread.is_alive() for thread in threads):
            raise SystemExit(1)
    server.should_exit, deadline = True, time.monotonic() + 1
    for courier in board.couriers:
        courier.done.set()
    for thread in (*board.couriers, http):
        thread.join(max(deadline - time.monotonic(), 0))
