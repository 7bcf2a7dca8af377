"""Everything that a site needs in order to run, tried one by one."""

import ctypes
import os
import shutil
import stat
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from thermogait.drivers.address import is_live, shown
from thermogait.service import status, wire
from thermogait.service.errors import UserError
from thermogait.service.face_kit import face_kit
from thermogait.service.judge import view_model
from thermogait.service.probe import probe
from thermogait.service.settings.addresses import host_and_port
from thermogait.service.settings.cameras import streams_of
from thermogait.service.site import ACCEPTED, Site
from thermogait.service.store.people import WARNING_DAYS, People
from thermogait.service.tap import Tap
from thermogait.service.web.listener import listen, tls_context

SECONDS, CAMERAS_AT_ONCE = 3.0, 16
LITTLE_SPACE, NO_SPACE = 2**30, 50 * 2**20  # bytes
TIME_ERROR = 5  # what adjtimex(2) returns while nothing keeps the clock in step
TIMEX_SIZE = 512  # bytes; more than struct timex has on any machine

State = Literal["ok", "warning", "failed"]


class Finding(NamedTuple):
    subject: str
    state: State
    detail: str


def findings(site: Site, settings_only: bool = False) -> Iterator[Finding]:
    site.enter()
    yield from _settings(site)
    if settings_only:
        yield from _sinks(site, connect=False)
        return
    with ThreadPoolExecutor(CAMERAS_AT_ONCE) as pool:
        yield from pool.map(partial(_camera, site), streams_of(site.settings.own_cameras))
    yield from _edges(site)
    yield _clock(site)
    yield from _disk(site)
    yield from _sinks(site, connect=True)


def _settings(site: Site) -> Iterator[Finding]:
    try:
        view_model(site)
        face_kit(site)
        tls_context(site)
        ours = _ports_in_use(site)
        for setting, address in site.settings.listening().items():
            if host_and_port(address)[1] not in ours:
                listen(address, setting.removesuffix(" + 0")).close()
        yield Finding("settings", "ok", "they are valid")
    except UserError as error:
        yield Finding("settings", "failed", str(error))
    if not site.settings.cameras:
        yield Finding("settings", "warning", "There is no camera. See `thermogait cameras`.")
    for name, camera in streams_of(site.settings.cameras).items():
        subject = f"camera {name}"
        if is_live(camera.source) and ":" in camera.source.partition("://")[2].rpartition("@")[0]:
            advice = f"Its {shown(camera.source)} holds a password. Move that to a password_file."
            yield Finding(subject, "warning", advice)
        if camera.password_file and _others_can_read(camera.password_file.absolute()):
            yield Finding(subject, "warning", "Others can read its password_file. Use chmod 600.")


def _ports_in_use(site: Site) -> set[int]:
    """By the site's own service."""
    if status.ask() is None:
        return set()
    running = replace(site, settings_file=ACCEPTED) if Path(ACCEPTED).exists() else site
    return {host_and_port(address)[1] for address in running.settings.listening().values()}


def _edges(site: Site) -> Iterator[Finding]:
    """Their cameras may be out of this machine's reach, so it goes by what the edges say."""
    settings, found = site.settings, status.ask() or wire.Status(ready=False)
    faults = {camera.name: camera.reason for camera in found.cameras}
    for name, camera in settings.cameras.items():
        if camera.edge != settings.this_edge:
            if fault := faults.get(name, "the hub is not running with it"):
                advice = f"On edge {camera.edge}, {fault}. Check that edge's job, key and network."
                yield Finding(f"camera {name}", "failed", advice)
            else:
                yield Finding(f"camera {name}", "ok", f"it is up, on edge {camera.edge}")
    for edge in sorted(
        {p.edge for p in found.processes if p.edge and p.digest != settings.digest_of(p.edge)}
    ):
        yield Finding(
            f"edge {edge}", "warning", "It has old settings. Run `thermogait nomad | sh`."
        )


def _others_can_read(path: Path) -> bool:
    reachable = stat.S_IXGRP | stat.S_IXOTH
    return (
        path.exists()
        and bool(path.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH))
        and all(folder.stat().st_mode & reachable for folder in path.parents)
    )


def _camera(site: Site, name: str) -> Finding:
    try:
        found, _ = probe(Tap.trying(site, name), SECONDS)
    except UserError as error:
        return Finding(f"camera {name}", "failed", str(error))
    doubts = found.warnings()
    state: State = "failed" if found.frozen else "warning" if doubts else "ok"
    return Finding(f"camera {name}", state, " ".join([f"{found.text()}.", *doubts]))


def _clock(site: Site) -> Finding:
    with site.database() as database:
        latest = database.value("SELECT time FROM events ORDER BY sequence DESC LIMIT 1")
    if latest and latest > time.time() + 60:
        return Finding("clock", "failed", "It is behind the last stored event. Set the time.")
    if ctypes.CDLL(None).adjtimex(ctypes.create_string_buffer(TIMEX_SIZE)) in (-1, TIME_ERROR):
        advice = "Nothing seems to keep it in step, and events carry its time. Turn NTP on."
        return Finding("clock", "warning", advice)
    return Finding("clock", "ok", "it is kept in step")


def _disk(site: Site) -> Iterator[Finding]:
    free = shutil.disk_usage(site.folder).free
    if not os.access(site.folder, os.W_OK):
        yield Finding("disk", "failed", f"This user cannot write to {site.folder}.")
    elif free < LITTLE_SPACE:
        advice = f"Only {free / 2**20:.0f} MB are free. Make room."
        yield Finding("disk", "failed" if free < NO_SPACE else "warning", advice)
    else:
        yield Finding("disk", "ok", f"{free / 2**30:.1f} GB are free")
    with site.database() as database:
        whole = database.value("PRAGMA quick_check(1)") == "ok"
        if whole and (count := People(database).expiring()):
            advice = f"Enrolments that end within {WARNING_DAYS} days: {count}. See `people list`."
            yield Finding("people", "warning", advice)
    if whole:
        yield Finding("database", "ok", "it is whole")
    else:
        yield Finding("database", "failed", "It is damaged. Restore it from a backup.")


def _sinks(site: Site, connect: bool) -> Iterator[Finding]:
    """No message is sent."""
    from thermogait.service.sinks import alerts, mqtt, webhook

    settings = site.settings
    trials: dict[str, Callable[[], object]] = {
        **{f"alerts.{n}": partial(alerts.services, site, a) for n, a in settings.alerts.items()},
        **{f"webhooks.{n}": partial(webhook.signer, site, w) for n, w in settings.webhooks.items()},
    }
    if connect and (broker := settings.mqtt):
        trials["mqtt"] = lambda: mqtt.connect(site, broker).disconnect()
    if settings.heartbeat_file:
        trials["heartbeat"] = partial(site.secret, settings.heartbeat_file)
    for subject, trial in trials.items():
        try:
            trial()
            yield Finding(subject, "ok", "it connects" if subject == "mqtt" else "it is set up")
        except UserError as error:
            yield Finding(subject, "failed", str(error))
