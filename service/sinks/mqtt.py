"""Events to an MQTT broker. Only availability is ever retained."""

import hashlib
import json
import re
import time
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from thermogait.service.errors import UserError
from thermogait.service.settings.cameras import streams_of
from thermogait.service.settings.sinks import Mqtt
from thermogait.service.sinks import home_assistant
from thermogait.service.sinks.courier import STALE, Sink
from thermogait.service.site import Site
from thermogait.service.store.events import Event, EventLog, happened_at, kind_of

KEEP_ALIVE, PATIENCE = 30, 10.0  # seconds


def slug(name: str) -> str:
    """Fit for a topic and for Home Assistant's ids, and still distinct."""
    plain = re.sub(r"[^A-Za-z0-9_-]", "_", name)[:64]
    return plain if plain == name else f"{plain}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"


class MqttSink(Sink):
    """Each connection has a new client, since an old one would resend a match as if fresh."""

    def __init__(self, site: Site, settings: Mqtt) -> None:
        self._site, self._settings = site, settings
        self._prefix = settings.prefix or f"thermogait/{slug(site.name)}"
        self._client: Client | None = None
        self._announced = False

    def deliver(self, event: Event, log: EventLog) -> None:
        kind, camera = kind_of(event), event["data"].get("camera")
        stale = time.time() - happened_at(event) > STALE
        self._publish(f"events/{kind}/{camera or 'site'}", event | {"stale": stale})
        if kind in ("camera_up", "camera_down"):
            self._publish(f"cameras/{camera}/availability", _state(kind), retain=True)
        elif camera and self._settings.discovery:
            self._publish(f"cameras/{camera}/entity", home_assistant.state(event, stale))

    def idle(self) -> None:
        if self._client is None:
            self._client = connect(self._site, self._settings, f"{self._prefix}/availability")
            self._client.on_message = lambda *_: setattr(self, "_announced", False)
            if self._settings.discovery:  # it forgets us when it restarts, and says so here
                self._client.subscribe(f"{self._settings.discovery}/status")
            self._publish("availability", "online", retain=True)
            self._announced = False
        if not self._announced:
            self._announced = True
            self._announce()
        if self._client.loop(0):
            raise UserError("The broker closed the connection.")

    def _announce(self) -> None:
        cameras = streams_of(self._site.settings.cameras)
        with self._site.database() as database:
            for camera in cameras:
                kind = EventLog(database).camera_state(camera)
                self._publish(f"cameras/{camera}/availability", _state(kind), retain=True)
        if discovery := self._settings.discovery:
            for topic, config in home_assistant.configs(
                self._site.name, slug(self._prefix), self._prefix, cameras
            ):
                self._send(f"{discovery}/{topic}", json.dumps(config), False)

    def _publish(self, topic: str, payload: object, retain: bool = False) -> None:
        text = payload if isinstance(payload, str) else json.dumps(payload)
        self._send(f"{self._prefix}/{topic}", text, retain)

    def _send(self, topic: str, text: str, retain: bool) -> None:
        assert self._client
        sent = self._client.publish(topic, text, qos=1, retain=retain)
        if sent.rc or not _wait(self._client, sent.is_published):
            raise UserError("The broker did not take a message.")

    def close(self) -> None:
        """With no goodbye, so that the broker publishes our will."""
        client, self._client = self._client, None
        if client and (connection := client.socket()):
            with suppress(OSError):
                connection.close()


def connect(site: Site, settings: Mqtt, will: str | None = None) -> Client:
    address, client = urlsplit(settings.broker), Client(CallbackAPIVersion.VERSION2)
    answers: list[str] = []
    client.on_connect = lambda _client, _data, _flags, reason, _more: answers.append(str(reason))
    if address.username:
        password = site.secret(settings.password_file) if settings.password_file else None
        client.username_pw_set(unquote(address.username), password)
    if will:
        client.will_set(will, "offline", qos=1, retain=True)
    try:
        if secure := address.scheme == "mqtts":
            client.tls_set(str(site.folder / settings.ca_file) if settings.ca_file else None)
        client.connect(
            str(address.hostname), address.port or (8883 if secure else 1883), KEEP_ALIVE
        )
    except OSError as error:
        raise UserError(f"The broker cannot be reached ({error.strerror or error}).") from None
    if not _wait(client, client.is_connected):
        raise UserError(f"The broker refuses us ({answers[0] if answers else 'no answer'}).")
    return client


def _wait(client: Client, done: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + PATIENCE
    while not done():
        if client.loop(0.1) or time.monotonic() > deadline:
            return False
    return True


def _state(kind: str | None) -> str:
    return "online" if kind == "camera_up" else "offline"
