"""`site.toml`."""

import tomllib
import zlib
from pathlib import Path
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field, IPvAnyAddress, ValidationError, model_validator

from thermogait.service.errors import UsageError
from thermogait.service.settings import addresses
from thermogait.service.settings.cameras import Camera, Visible
from thermogait.service.settings.explain import explain
from thermogait.service.settings.section import Name, Section, Text
from thermogait.service.settings.sinks import Alert, Mqtt, Webhook

MOST_CAMERAS, MOST_SINKS = 4096, 64
FALSE_MATCH_RATE = 0.01
Days = Annotated[float, Field(ge=0, le=36500)]


class Retention(Section):
    event_days: Annotated[Days, Field(ge=1)] = 30
    still_days: Days = 7
    audit_days: Annotated[Days, Field(ge=1)] = 365
    expired_days: Days = 30  # for which an expired enrolment can still be renewed


class Cluster(Section):
    hub: Annotated[str, AfterValidator(addresses.hub_address)]
    hub_node: Text | None = None  # Nomad's name for the machine that has the site
    nodes: dict[Name, Text] = {}  # for edges that cannot move
    this_edge: Name | None = None  # only in the settings that `nomad` writes for an edge


class Settings(Section):
    purpose: Text
    name: Text | None = None
    timezone: ZoneInfo | None = None
    http: Annotated[str, AfterValidator(addresses.http_address)] = "127.0.0.1:8470"
    events: Annotated[str, AfterValidator(addresses.events_address)] = "ipc://run/events"
    false_match_rate: Annotated[float, Field(ge=1e-6, le=0.1)] = FALSE_MATCH_RATE
    gait_model: Path | None = None
    light_model: Path | None = None
    face_detector: Text | None = None
    face_embedder: Text | None = None
    cameras: Annotated[dict[Name, Camera], Field(max_length=MOST_CAMERAS)] = {}
    http_names: list[Text] = []
    tls_certificate: Path | None = None
    tls_key: Path | None = None
    proxy: IPvAnyAddress | None = None
    retention: Retention = Retention()
    heartbeat_file: Path | None = None
    alerts: Annotated[dict[Name, Alert], Field(max_length=MOST_SINKS)] = {}
    webhooks: Annotated[dict[Name, Webhook], Field(max_length=MOST_SINKS)] = {}
    mqtt: Mqtt | None = None
    cluster: Cluster | None = None

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if (self.tls_certificate is None) != (self.tls_key is None):
            raise ValueError("tls_certificate and tls_key go together")
        local = addresses.is_loopback(addresses.host_and_port(self.http)[0])
        if not (local or self.tls_key or self.proxy):
            raise ValueError("http is beyond loopback, which needs tls_certificate or a proxy")
        ports = [addresses.host_and_port(each)[1] for each in self.listening().values()]
        if len(set(ports)) < len(ports):
            raise ValueError("http, events and the hub's three ports must all differ")
        zones = {zone for camera in self.cameras.values() for zone in camera.zones}
        for name, alert in self.alerts.items():
            for missing in ({*alert.cameras} - self.cameras.keys()) | ({*alert.zones} - zones):
                raise ValueError(f"alerts.{name} names {missing}, which is no camera or zone here")
        if not self.cluster and any(camera.edge for camera in self.cameras.values()):
            raise ValueError(
                "a camera names an edge, which needs a [cluster] with the hub's address"
            )
        return self

    def listening(self) -> dict[str, str]:
        """The TCP addresses that this machine binds, by what they are for."""
        if self.this_edge:
            return {}
        found = {"http": self.http}
        if self.events.startswith("tcp://"):
            found["events"] = self.events.removeprefix("tcp://")
        if self.cluster:
            host, _, port = self.cluster.hub.rpartition(":")
            found |= {f"cluster.hub + {n}": f"{host}:{int(port) + n}" for n in range(3)}
        return found

    def digest_of(self, edge: str | None) -> int:
        """Of an edge's cameras, less where their passwords lie, which differs on the edge."""
        local: Any = {"password_file": True, "visible": {"password_file"}}
        own = {
            n: c.model_dump_json(exclude=local) for n, c in self.cameras.items() if c.edge == edge
        }
        return zlib.crc32(repr(sorted(own.items())).encode())

    @property
    def this_edge(self) -> str | None:
        """None on a hub, and on a site of one machine."""
        return self.cluster.this_edge if self.cluster else None

    @property
    def own_cameras(self) -> dict[str, Camera]:
        return {name: each for name, each in self.cameras.items() if each.edge == self.this_edge}

    @property
    def url(self) -> str:
        """Of the console, from this machine."""
        address = self.http.replace("0.0.0.0:", "127.0.0.1:").replace("[::]:", "[::1]:")
        return f"{'https' if self.tls_key else 'http'}://{address}"


SECTIONS: dict[str, type[Section]] = {
    "": Settings, "cameras": Camera, "visible": Visible, "retention": Retention,
    "alerts": Alert, "webhooks": Webhook, "mqtt": Mqtt, "cluster": Cluster,
}  # fmt: skip


def load(path: Path) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from error
    except ValidationError as error:
        faults = sorted(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        said = dict.fromkeys(explain(fault, SECTIONS) for fault in faults[:3])
        raise UsageError(f"{path}: {' '.join(said)}") from error
