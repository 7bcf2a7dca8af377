"""`[cameras.NAME]`."""

import itertools
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from thermogait.drivers.usb_models import model_at
from thermogait.service.settings.section import Name, Section, Text

if TYPE_CHECKING:
    from thermogait.drivers.protocol import Hints
    from thermogait.models.face.finder import Detector
    from thermogait.models.scene.zones import Zones
    from thermogait.models.tracker import Tracker

MOST_ZONES, MOST_CORNERS = 32, 64
VISIBLE = ".visible"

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
    edge: Name | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        model = model_at(self.source)
        if model and "hfov" not in self.model_fields_set:
            self.hfov = model.field_of_view(sideways=self.rotate % 180 != 0) or self.hfov
        if self.visible:
            self.visible.beside(self)
        return self


def streams_of(cameras: Mapping[str, Camera]) -> dict[str, Link]:
    """Each camera under its name, and its visible one as NAME.visible."""
    streams: dict[str, Link] = {}
    for name, camera in cameras.items():
        streams |= {name: camera} | ({name + VISIBLE: camera.visible} if camera.visible else {})
    return streams
