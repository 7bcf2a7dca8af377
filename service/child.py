"""One supervised process: started, watched, replaced and stopped."""

import os
import subprocess
import sys
import time
from contextlib import suppress

from thermogait.service import wire
from thermogait.service.errors import UserError
from thermogait.service.processes.process import INSTANCE, SUPERVISOR_PID, Process
from thermogait.service.site import Site

# Seconds of silence after which a process is frozen: once at work, and while it compiles.
FROZEN, FROZEN_STARTING = 5.0, 180.0
STEADY = 10.0  # seconds that a process must last for its next restart to be immediate
LONGEST_BACK_OFF = 30.0


def command(site: Site, *words: str) -> list[str]:
    """This program again. `-P` keeps files in the site's folder from being imported."""
    return [sys.executable, "-P", "-m", "thermogait.service", *words, "--site", str(site.folder)]


class Child:
    """One place in the table of processes, and whoever fills it now."""

    def __init__(self, parent: Process, role: str, shard: int, shards: int) -> None:
        self.role, self._parent = role, parent
        sharding = ("--shard", str(shard), "--shards", str(shards)) if shards > 1 else ()
        self._command = command(parent.site, role, *sharding)
        self.running: subprocess.Popen[bytes] | None = None
        self.ready = False
        self._start_at = self._heard_at = self._back_off = 0.0

    def tend(self, beats: dict[int, wire.Heartbeat], restart: bool) -> None:
        now = time.monotonic()
        if self.running is None:
            if now >= self._start_at:
                self._start(now)
        elif (status := self.running.poll()) is not None:
            if status > 0 and not restart:  # it has said why, and would only say so again
                raise UserError(f"The service did not start, because its {self.role} could not.")
            self._schedule_restart(status, now)
        elif beat := beats.get(self.running.pid):
            self._heard_at, self.ready = now, beat.ready
        elif now - self._heard_at > (FROZEN if self.ready else FROZEN_STARTING):
            self._parent.log.warning("the %s is frozen", self.role)
            self.running.kill()
            self._heard_at = now

    def renew(self, grace: float) -> None:
        """End it, for the next round to start another. That is no failure."""
        stop([self], grace)
        self.running, self.ready = None, False

    def _start(self, now: float) -> None:
        self._start_at = self._heard_at = now
        # In a group of its own, Ctrl-C reaches only us, and we stop the processes in order.
        self.running = subprocess.Popen(
            self._command,
            stdin=subprocess.DEVNULL,
            env=os.environ
            | {SUPERVISOR_PID: str(os.getpid()), INSTANCE: self._parent.instance or ""},
            process_group=0,
        )

    def _schedule_restart(self, status: int, now: float) -> None:
        if now - self._start_at > STEADY + self._back_off:
            self._back_off = 0.0
        self._parent.log.warning("the %s ended with status %d; restarting it", self.role, status)
        self._parent.counts["process_restarts", self.role] += 1
        self.running, self.ready, self._start_at = None, False, now + self._back_off
        self._back_off = min(max(2 * self._back_off, 0.25), LONGEST_BACK_OFF)


def stop(children: list[Child], grace: float) -> None:
    running = [child.running for child in children if child.running]
    for each in running:
        each.terminate()
    deadline = time.monotonic() + grace
    for each in running:
        with suppress(subprocess.TimeoutExpired):
            each.wait(max(deadline - time.monotonic(), 0))
        each.kill()
        each.wait()
