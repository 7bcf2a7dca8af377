"""What every process of the service has: its lock, its sockets, a heartbeat and a way to stop."""

import logging
import math
import os
import signal
import sys
import threading
import time
import traceback
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeAlias

import zmq
from ulid import ULID

from thermogait.service import wire
from thermogait.service.errors import UserError
from thermogait.service.processes import ROLES
from thermogait.service.processes.links import Links
from thermogait.service.settings import Settings
from thermogait.service.settings.cameras import Camera
from thermogait.service.site import ACCEPTED, Site

Socket: TypeAlias = "zmq.Socket[bytes]"

BEAT_INTERVAL = 0.2  # seconds
TICK = 50  # milliseconds that a loop may wait for a message
SUPERVISOR_PID = "THERMOGAIT_SUPERVISOR"  # in the environment of supervised processes
INSTANCE = "THERMOGAIT_INSTANCE"  # the same; it names one run of the supervisor
ORPHAN_GRACE = 3.0  # seconds to finish up once the supervisor is gone
MOST_AT_ONCE = 1000
LINGER = 300  # milliseconds for the last messages to leave


class Process:
    def __init__(self, site: Site, role: str, shard: int = 0, shards: int = 1) -> None:
        self.site = site = (
            replace(site, settings_file=ACCEPTED) if SUPERVISOR_PID in os.environ else site
        )
        self.instance = os.environ.get(INSTANCE, str(ULID())) if self.settings.this_edge else None
        self.role, self.shard, self.shards = role, shard, shards
        self.log = logging.getLogger(role if shards == 1 else f"{role}-{shard}")
        self.counts: defaultdict[tuple[str, ...], float] = defaultdict(float)
        self.camera_faults: dict[str, str | None] = {}
        self.stopping = self._hung_up = False
        self._ready, self._beaten_at = False, -math.inf
        self._digest = self.settings.digest_of(self.settings.this_edge) if self.instance else None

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
        if SUPERVISOR_PID in os.environ:
            self._pulse.connect(wire.SUPERVISOR_PULSE)
            parent = int(os.environ[SUPERVISOR_PID])
            threading.Thread(target=self._outlive_nobody, args=(parent,), daemon=True).start()
        self.links = Links(site, self._context)
        # Last, since an edge's keys hold for every later connect.
        self.links.reach(self._pulse, wire.CONSOLE_PULSE)

    @property
    def settings(self) -> Settings:
        return self.site.settings

    @property
    def cameras(self) -> dict[str, Camera]:
        """This shard's share, which does not depend on what other cameras there are."""
        return {
            name: camera
            for name, camera in self.settings.own_cameras.items()
            if zlib.crc32(name.encode()) % self.shards == self.shard
        }

    def hung_up(self) -> bool:
        """Whether SIGHUP has come since this was last asked."""
        came, self._hung_up = self._hung_up, False
        return came

    def reload(self) -> bool:
        """Take the settings anew after SIGHUP; returns whether it did."""
        if not self.hung_up():
            return False
        try:
            (changed := replace(self.site)).settings  # noqa: B018
        except (UserError, OSError) as error:
            self.refuse_settings(str(error))
            return False
        self.site = changed
        return True

    def refuse_settings(self, why: str) -> None:
        self.counts["settings_refused",] += 1
        self.log.error("the new settings are refused, and the old ones stay: %s", why)

    @contextmanager
    def unless_garbage(self) -> Iterator[None]:
        """Around the reading of a message, so that a wrong one is counted and passed over."""
        try:
            yield
        except (ValueError, KeyError, TypeError) as error:
            self.passed_over(error)

    def passed_over(self, error: Exception) -> None:
        if not self.counts["bad_messages",]:  # its text may quote the message, so only where
            where = traceback.format_tb(error.__traceback__)[-1].splitlines()[0].strip()
            self.log.warning("a message made no sense: %s, %s", type(error).__name__, where)
        self.counts["bad_messages",] += 1

    def socket(self, kind: int, **options: int | bytes) -> Socket:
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
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: setattr(self, "stopping", True))
        reloads = self.role not in ROLES or ROLES[self.role].sharded  # the others just restart
        if reloads or signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
            flag = "_hung_up" if reloads else "stopping"
            signal.signal(signal.SIGHUP, lambda *_: setattr(self, flag, True))

    def beat(self) -> None:
        now = time.monotonic()
        if now - self._beaten_at >= BEAT_INTERVAL:
            self._beaten_at = now
            heartbeat = wire.Heartbeat(
                role=self.role, shard=self.shard, shards=self.shards, pid=os.getpid(),
                edge=self.settings.this_edge, instance=self.instance, digest=self._digest,
                ready=self._ready, counts=list(self.counts.copy().items()),
                cameras=self.camera_faults.copy(),
            )  # fmt: skip
            self._pulse.send(heartbeat.encode())

    def close(self) -> None:
        self.links.close()
        self._context.destroy()

    def _outlive_nobody(self, supervisor: int) -> None:
        while os.getppid() == supervisor:
            time.sleep(0.25)
        self.stopping = True
        time.sleep(ORPHAN_GRACE)
        sys.stderr.flush()
        os._exit(1)

    def heartbeats(self, socket: Socket) -> list[wire.Heartbeat]:
        """Those that are waiting, but not so many that we never get round to our own."""
        found: list[wire.Heartbeat] = []
        for _ in range(MOST_AT_ONCE):
            if not socket.poll(0):
                break
            with self.unless_garbage():
                found.append(wire.Heartbeat.model_validate_json(socket.recv()))
        return found
