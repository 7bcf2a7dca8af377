"""What every process of the service has: its lock, its sockets, a heartbeat and a way to stop."""

import logging
import math
import os
import signal
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from typing import TypeAlias

import zmq

from thermogait.service import wire
from thermogait.service.errors import UserError
from thermogait.service.settings.cameras import Camera
from thermogait.service.site import Site

Socket: TypeAlias = "zmq.Socket[bytes]"

BEAT_INTERVAL = 0.2  # seconds
TICK = 50  # milliseconds that a loop may wait for a message
SUPERVISOR_PID = "THERMOGAIT_SUPERVISOR"  # in the environment of supervised processes
ORPHAN_GRACE = 3.0  # seconds to finish up once the supervisor is gone
LINGER = 300  # milliseconds for the last messages to leave


class Process:
    def __init__(self, site: Site, role: str, shard: int = 0, shards: int = 1) -> None:
        self.site, self.settings = site, site.settings
        self.role, self.shard, self.shards = role, shard, shards
        self.log = logging.getLogger(role if shards == 1 else f"{role}-{shard}")
        self.counts: defaultdict[tuple[str, ...], float] = defaultdict(float)
        self.camera_faults: dict[str, str | None] = {}
        self.stopping = False
        self._ready, self._beaten_at = False, -math.inf

        self._lock = site.claim(f"{role}-{shard}")
        if self._lock is None:
            what = "The service" if role == "supervisor" else f"A {role}"
            raise UserError(f"{what} is already running on {site.folder}. Stop that one first.")
        site.enter()
        os.umask(0o077)
        logging.basicConfig(level=logging.INFO, format="%(asctime)s %(name)s: %(message)s")
        for library in ("httpx2", "httpcore2"):  # they would log URLs, some of which are secrets
            logging.getLogger(library).setLevel(logging.WARNING)
        self._context: zmq.Context[Socket] = zmq.Context()
        self._context.linger = LINGER
        self._pulse = self.socket(zmq.PUB, linger=0, sndhwm=2)
        self._pulse.connect(wire.CONSOLE_PULSE)
        if SUPERVISOR_PID in os.environ:
            self._pulse.connect(wire.SUPERVISOR_PULSE)
            parent = int(os.environ[SUPERVISOR_PID])
            threading.Thread(target=self._outlive_nobody, args=(parent,), daemon=True).start()

    @property
    def cameras(self) -> dict[str, Camera]:
        """This shard's share."""
        return dict(list(self.settings.cameras.items())[self.shard :: self.shards])

    def socket(self, kind: int, **options: int) -> Socket:
        socket = self._context.socket(kind)
        for name, value in options.items():
            setattr(socket, name, value)
        return socket

    def loop(self) -> Iterator[None]:
        """Report ready, then go round until told to stop. Only going round sends heartbeats."""
        self.stop_on_signals()
        self._ready, self._beaten_at = True, -math.inf
        while not self.stopping:
            self.beat()
            yield

    def stop_on_signals(self) -> None:
        """From now on a signal lets the work finish. Before, there is none, and it ends us."""
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN or number != signal.SIGHUP:  # nohup
                signal.signal(number, lambda *_: setattr(self, "stopping", True))

    def beat(self) -> None:
        now = time.monotonic()
        if now - self._beaten_at >= BEAT_INTERVAL:
            self._beaten_at = now
            heartbeat = wire.Heartbeat(
                role=self.role, shard=self.shard, shards=self.shards, pid=os.getpid(),
                ready=self._ready, counts=list(self.counts.copy().items()),
                cameras=self.camera_faults.copy(),
            )  # fmt: skip
            self._pulse.send(heartbeat.encode())

    def close(self) -> None:
        self._context.destroy()

    def _outlive_nobody(self, supervisor: int) -> None:
        while os.getppid() == supervisor:
            time.sleep(0.25)
        self.stopping = True
        time.sleep(ORPHAN_GRACE)
        sys.stderr.flush()
        os._exit(1)


def listen_for_heartbeats(process: Process, address: str) -> Socket:
    socket = process.socket(zmq.SUB)
    socket.subscribe(b"")
    socket.bind(address)
    return socket


def heartbeats(socket: Socket) -> Iterator[wire.Heartbeat]:
    """Those that are waiting."""
    while socket.poll(0):
        yield wire.Heartbeat.model_validate_json(socket.recv())
