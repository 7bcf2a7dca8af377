"""Messages to a phone, through Apprise."""

import logging
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

import apprise
import numpy as np
from apprise.attachment.memory import AttachMemory

from thermogait.service import pictures
from thermogait.service.errors import UserError
from thermogait.service.settings.cameras import VISIBLE
from thermogait.service.settings.sinks import Alert
from thermogait.service.sinks.courier import STALE, Sink
from thermogait.service.site import Site
from thermogait.service.store.events import Event, EventLog, happened_at, kind_of

TITLES = {
    "match": "{person} at {camera}",
    "unknown": "Stranger at {camera}",
    "insufficient": "Unidentified person at {camera}",
    "lingering": "Someone is lingering at {camera}",
    "camera_down": "Camera {camera} is down",
    "camera_up": "Camera {camera} is up",
    "camera_tampered": "Camera {camera} was tampered with",
    "person_erased": "A person was erased",
}


class AlertSink(Sink):
    """For some `lines` of an alert's file, so that a service that is down holds up no other."""

    def __init__(self, site: Site, alert: Alert, lines: slice) -> None:
        self._site, self._alert, self._lines = site, alert, lines
        self._sent_at: dict[tuple[str, str], float] = {}  # by type and camera
        self._reached: set[str] = set()  # the services that have the present event

    def deliver(self, event: Event, log: EventLog) -> None:
        alert, kind, data, at = self._alert, kind_of(event), event["data"], happened_at(event)
        camera, moment = (
            data.get("camera", ""),
            datetime.fromtimestamp(at, self._site.settings.timezone),
        )
        if (
            kind not in alert.on
            or not alert.covers(moment)
            or (alert.cameras and camera.removesuffix(VISIBLE) not in alert.cameras)
            or (alert.zones and "zones" in data and not {*alert.zones} & {*data["zones"]})
            or abs(at - self._sent_at.get((kind, camera), -np.inf)) < alert.cooldown
        ):
            return
        title = TITLES[kind].format(
            person=data.get("person") or "Someone now erased", camera=camera
        )
        lines = [f"{self._site.name}, {moment:%a %d %b %H:%M:%S}"]
        lines += [f"In {', '.join(data['zones'])}"] if data.get("zones") else []
        lines += [f"Reason: {data['reason']}"] if data.get("reason") else []
        lines += ["This message was delayed."] if time.time() - at > STALE else []
        still = log.still(int(event["sequence"]))
        send(
            dict([*services(self._site, alert).items()][self._lines]),
            title,
            "\n".join(lines),
            still,
            self._reached,
        )
        self._sent_at[kind, camera], self._reached = at, set()


def alert_sinks(site: Site, name: str, alert: Alert) -> Iterator[tuple[str, Sink]]:
    count = 1
    with suppress(UserError):  # which its sink will report
        count = len(services(site, alert))
    for n in range(count):
        yield (
            f"alerts.{name}" + f".{n + 1}" * bool(n),
            AlertSink(site, alert, slice(n, None, count)),
        )


def services(site: Site, alert: Alert) -> dict[str, apprise.Apprise]:
    logging.getLogger("apprise").setLevel(logging.CRITICAL)  # it would log addresses and bodies
    lines = [line.strip() for line in site.secret(alert.notify_file).splitlines()]
    found = {url: apprise.Apprise(url) for url in lines if url and not url.startswith("#")}
    if not found or not all(found.values()):
        raise UserError(
            "Its notify_file must hold Apprise URLs, one a line, like ntfys://HOST/TOPIC."
        )
    return found


def send(
    targets: dict[str, apprise.Apprise],
    title: str,
    body: str,
    still: bytes | None,
    reached: set[str],
) -> None:
    """To every service that is not yet in `reached`, so that a retry repeats nothing."""
    for url in targets.keys() - reached:
        picture = (
            AttachMemory(content=still, name="still.jpg", mimetype="image/jpeg") if still else None
        )
        if targets[url].notify(body, title, body_format=apprise.NotifyFormat.TEXT, attach=picture):
            reached.add(url)
    if failed := sorted(url.partition(":")[0] for url in targets.keys() - reached):
        raise UserError(f"The {failed[0]} service did not take it. Check the URL and the network.")


def send_test(site: Site, name: str, alert: Alert) -> None:
    ramp = pictures.in_colour(np.tile(np.arange(0, 256, 2, dtype=np.uint8), (32, 1)))
    body = f"{site.name}: this is how alerts.{name} will reach you."
    send(services(site, alert), "Test of thermogait", body, pictures.encoded(ramp, ".jpg"), set())
