"""Starts the service's processes, keeps them at work, and stops them in order."""

import math
import os
import re
import signal
import socket
import subprocess
import time
from contextlib import closing, suppress
from dataclasses import replace

import zmq

from thermogait.service import wire
from thermogait.service.child import Child, command, stop
from thermogait.service.processes import ROLES
from thermogait.service.processes.process import TICK, Process
from thermogait.service.site import ACCEPTED, SETTINGS, Site

CAMERAS_PER_SHARD = 32  # before a further core is used
STUCK = 300.0  # seconds without all being at work, after which systemd's watchdog is not fed
MATCHER_IGNORES = {
    "cameras", "alerts", "webhooks", "mqtt", "heartbeat_file", "timezone", "purpose",
    "http", "http_names", "tls_certificate", "tls_key", "proxy",
}  # fmt: skip


def supervise(site: Site) -> None:
    with closing(Process(site, "supervisor")) as process:
        process.stop_on_signals()
        _accept(site, (site.folder / SETTINGS).read_bytes())
        if not site.settings.this_edge:
            site.database().close()  # so that an upgrade is done before anyone waits for it
        pulse = process.socket(zmq.SUB, subscribe=b"")
        pulse.bind(wire.SUPERVISOR_PULSE)
        children = _children(process)
        reloader, started, working_at, fed_at = Reloader(process, children), False, 0.0, 0.0
        try:
            for _ in process.loop():
                pulse.poll(TICK)
                beats = {beat.pid: beat for beat in process.heartbeats(pulse)}
                for child in children:
                    child.tend(beats, restart=started)
                now = time.monotonic()
                if all(child.ready for child in children):
                    if not started:
                        _announce(process)
                    started, working_at = True, now
                if started:
                    reloader.step()
                    if now - fed_at > 1 and now - working_at < STUCK:
                        fed_at = now
                        _tell_systemd("WATCHDOG=1")
        finally:
            process.log.info("stopping")
            _tell_systemd("STOPPING=1")
            for name, role in ROLES.items():
                stop([child for child in children if child.role == name], role.grace)
            (site.folder / ACCEPTED).unlink(missing_ok=True)


def _children(process: Process) -> list[Child]:
    wanted = math.ceil(len(process.cameras) / CAMERAS_PER_SHARD)
    shards = max(min(wanted, len(os.sched_getaffinity(0))), 1)
    return [
        Child(process, name, shard, count)
        for name, role in ROLES.items()
        if role.sharded or not process.settings.this_edge
        for count in [shards if role.sharded else 1]
        for shard in range(count)
    ]


def _announce(process: Process) -> None:
    settings = process.settings
    where = (
        f"edge {settings.this_edge}" if settings.this_edge else f"{settings.url}, {settings.events}"
    )
    process.log.info("ready: %s", where)
    _tell_systemd("READY=1")


def _accept(site: Site, text: bytes) -> None:
    draft = site.folder / f"{ACCEPTED}.new"
    draft.write_bytes(text)
    draft.replace(site.folder / ACCEPTED)


def _tell_systemd(state: str) -> None:
    """As sd_notify(3) does."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel, suppress(OSError):
            channel.sendto(state.encode(), socket.MSG_DONTWAIT, re.sub("^@", "\0", address))


class Reloader:
    """After SIGHUP, has a child try site.toml, since that loads models, and then applies it."""

    def __init__(self, process: Process, children: list[Child]) -> None:
        self._process, self._children = process, children
        self._trial: tuple[subprocess.Popen[str], bytes] | None = None

    def step(self) -> None:
        process, file = self._process, self._process.site.folder / SETTINGS
        try:
            if self._trial is None and process.hung_up():
                text, words = file.read_bytes(), command(process.site, "check", "--settings")
                self._trial = (
                    subprocess.Popen(
                        words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
                    ),
                    text,
                )
            elif self._trial and self._trial[0].poll() is not None:
                (trial, text), self._trial = self._trial, None
                said = " ".join(trial.communicate()[0].split())
                if trial.returncode or text != file.read_bytes():
                    process.refuse_settings(said if trial.returncode else "they are being edited")
                else:
                    self._apply(text)
        except OSError as error:
            process.refuse_settings(str(error))

    def _apply(self, text: bytes) -> None:
        process, before = self._process, self._process.settings
        _accept(process.site, text)
        process.site = replace(process.site, settings_file=ACCEPTED)
        after = process.settings
        changed = {name for name, value in after if value != getattr(before, name)}
        for child in self._children:
            if ROLES[child.role].sharded and child.running:
                child.running.send_signal(signal.SIGHUP)
            elif child.role == "console" or after.cluster or changed - MATCHER_IGNORES:
                child.renew(ROLES[child.role].grace)
        process.log.info("applied site.toml; changed: %s", ", ".join(sorted(changed)) or "nothing")
