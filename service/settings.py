"""`site.toml`."""

import difflib
import ipaddress
import itertools
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from thermogait.drivers.usb_models import model_at
from thermogait.service.errors import UsageError

if TYPE_CHECKING:
    from thermogait.drivers.protocol import Hints
    from thermogait.models.face.finder import Detector
    from thermogait.models.scene.zones import Zones
    from thermogait.models.tracker import Tracker

MOST_CAMERAS, MOST_ZONES, MOST_CORNERS = 1024, 32, 64
FALSE_MATCH_RATE = 0.01
VISIBLE = ".visible"

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
Share = Annotated[float, Field(ge=0, le=1)]
Point = tuple[Share, Share, Share, Share]


def _in_order(corners: list[tuple[float, float]]) -> list[tuple[float, float]]:
    def parts(a: complex, b: complex, c: complex, d: complex) -> bool:
        """Whether c and d lie on opposite sides of the line through a and b."""
        return ((b - a).conjugate() * (c - a)).imag * ((b - a).conjugate() * (d - a)).imag < 0

    sides = itertools.pairwise(complex(*corner) for corner in (*corners, corners[0]))
    if any(
        parts(*one, *other) and parts(*other, *one)
        for one, other in itertools.combinations(sides, 2)
    ):
        raise ValueError("its sides cross")
    return corners


Polygon = Annotated[
    list[tuple[Share, Share]],
    Field(min_length=3, max_length=MOST_CORNERS),
    AfterValidator(_in_order),
]


def host_and_port(address: str) -> tuple[str, int]:
    """Of an address on loopback, which is all that the service listens on."""
    try:
        parts = urlsplit(f"//{address}")
        host = ipaddress.ip_address(
            "127.0.0.1" if parts.hostname == "localhost" else parts.hostname or ""
        )
        port = parts.port
    except ValueError:
        port = None
    if not port or parts.path:
        raise ValueError("it must be an address and a port, such as 127.0.0.1:8470")
    if not host.is_loopback:
        raise ValueError("it must be on loopback (127.0.0.1), since nothing guards it")
    return str(host), port


def _http_address(address: str) -> str:
    host_and_port(address)
    return address


def _events_address(address: str) -> str:
    scheme, _, place = address.partition("://")
    if scheme == "tcp":
        host, port = host_and_port(place)
        return f"tcp://[{host}]:{port}" if ":" in host else f"tcp://{host}:{port}"
    if scheme != "ipc" or not place or place.startswith("@"):
        raise ValueError("it must be like tcp://127.0.0.1:8471 or ipc://run/events")
    return address


class Section(BaseModel, extra="forbid", allow_inf_nan=False):
    pass


class Mounted(Section):
    fps: Annotated[float, Field(ge=1, le=240)] | None = None
    rotate: Literal[0, 90, 180, 270] = 0
    flip: bool = False

    def hints(self) -> "Hints":
        from thermogait.drivers.protocol import Hints  # and NumPy, which `status` must not wait for

        return Hints(self.fps, rotate=self.rotate, flip=self.flip)


class Link(Mounted):
    """Where a stream of frames comes from."""

    source: Text
    loop: bool = False
    password_file: Path | None = None
    transport: Literal["tcp", "udp"] = "tcp"

    def hints(self) -> "Hints":
        return replace(super().hints(), password_file=self.password_file, transport=self.transport)


def _lines_up(points: list[Point]) -> list[Point]:
    from thermogait.models.face.lookout import pairing

    pairing(points)
    return points


class Visible(Link):
    points: Annotated[list[Point], Field(max_length=MOST_CORNERS), AfterValidator(_lines_up)] = []
    delay: Annotated[float, Field(ge=-0.5, le=0.5)] = 0
    _beside: "View | None" = None

    def hints(self) -> "Hints":
        optics = (self._beside or View()).hints().optics
        return replace(super().hints(), optics=optics, visible=True)

    def beside(self, view: "View") -> Self:
        self._beside = View(hfov=view.hfov, mount_height=view.mount_height, pitch=view.pitch)
        return self


class View(Mounted):
    """How a camera or a recording sees."""

    hfov: Annotated[float, Field(ge=2, le=160)] = 50
    mount_height: Annotated[float, Field(ge=0.1, le=50)] | None = None
    pitch: Annotated[float, Field(ge=-30, le=75)] = 0
    zones: Annotated[dict[Name, Polygon], Field(max_length=MOST_ZONES)] = {}
    ignore: Annotated[list[Polygon], Field(max_length=MOST_ZONES)] = []

    def hints(self) -> "Hints":
        from thermogait.models.scene.geometry import Optics

        return replace(super().hints(), optics=Optics(self.hfov, self.mount_height, self.pitch))

    def tracker(
        self, shape: tuple[int, ...], silhouettes: bool = False, keep: bool = False,
        visible: Visible | None = None, detector: "Detector | None" = None,
    ) -> "Tracker":  # fmt: skip
        from thermogait.models.face.finder import cascade
        from thermogait.models.tracker import Tracker

        optics, points = self.hints().optics, visible.points if visible else ()
        return Tracker(optics, shape, self.areas(), silhouettes, keep, points, detector or cascade)

    def areas(self) -> "Zones":
        from thermogait.models.scene.zones import Zones

        return Zones(self.zones, self.ignore)


class Camera(View, Link):
    visible: Visible | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        model = model_at(self.source)
        if model and "hfov" not in self.model_fields_set:
            self.hfov = model.field_of_view(sideways=self.rotate % 180 != 0) or self.hfov
        if self.visible:
            self.visible.beside(self)
        return self


class Settings(Section):
    purpose: Text
    name: Text | None = None
    timezone: ZoneInfo | None = None
    http: Annotated[str, AfterValidator(_http_address)] = "127.0.0.1:8470"
    events: Annotated[str, AfterValidator(_events_address)] = "ipc://run/events"
    false_match_rate: Annotated[float, Field(ge=1e-6, le=0.1)] = FALSE_MATCH_RATE
    gait_model: Path | None = None
    light_model: Path | None = None
    face_detector: Text | None = None
    face_embedder: Text | None = None
    cameras: Annotated[dict[Name, Camera], Field(max_length=MOST_CAMERAS)] = {}


def streams_of(cameras: Mapping[str, Camera]) -> dict[str, Link]:
    """Each camera under its name, and its visible one as NAME.visible."""
    streams: dict[str, Link] = {}
    for name, camera in cameras.items():
        streams |= {name: camera} | ({name + VISIBLE: camera.visible} if camera.visible else {})
    return streams


def load(path: Path) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from error
    except ValidationError as error:
        faults = sorted(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        raise UsageError(f"{path}: {' '.join(dict.fromkeys(map(_explain, faults[:3])))}") from error


def _explain(fault: Any) -> str:
    place = [str(each) for each in fault["loc"]]
    key = ".".join(place)
    if fault["type"] == "extra_forbidden":
        known = list(_section_at(place[:-1]).model_fields)
        if near := difflib.get_close_matches(place[-1].lower(), known, 1):
            return f"{key} is not a setting. Did you mean {near[0]}?"
        if place[-1] in Settings.model_fields:
            return f"{place[-1]} belongs above the first [section]."
        return f"{key} is not a setting. Here there are {', '.join(known)}."
    if len(place) > 2 and place[2] in ("zones", "ignore") and place[-1] != "[key]":
        area = "[[0, 0], [1, 0], [1, 0.5]]"
        example = f"ignore = [{area}]" if place[2] == "ignore" else f"zones.door = {area}"
        return (
            f"{'.'.join(place[:3])} must be like {example}: each area has 3 to {MOST_CORNERS} "
            "corners, in order around it, in shares of the picture from 0 to 1."
        )
    if fault["type"] == "missing":
        return f"{key} is missing."
    if key == "timezone":
        return "timezone must be a name such as Europe/London."
    if place[-1] == "[key]":
        return f"the name {place[-2]!r} may hold only letters, digits, - and _."
    return f"{key}: {fault['msg'].removeprefix('Value error, ')}."


def _section_at(place: list[str]) -> type[Section]:
    return Visible if len(place) > 2 else Camera if place else Settings
