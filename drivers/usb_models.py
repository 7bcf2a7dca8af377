"""The USB thermal cameras that we know. Any other USB camera is taken for an ordinary webcam."""

import math
import re
from typing import NamedTuple


class Layout(NamedTuple):
    """A frame as it is delivered, and its rows that hold little-endian 16-bit counts."""

    columns: int
    rows: int
    picture: range


class UsbModel(NamedTuple):
    name: str
    fourcc: str
    layouts: tuple[Layout, ...]  # the first is asked for; a camera gives the nearest that it has
    kelvin: float | None  # a count's worth
    hfov: float | None  # None where it is sold with many lenses

    def field_of_view(self, sideways: bool) -> float | None:
        if not (sideways and self.hfov):
            return self.hfov
        aspect = len(self.layouts[0].picture) / self.layouts[0].columns
        return round(2 * math.degrees(math.atan(aspect * math.tan(math.radians(self.hfov / 2)))), 1)


MODELS = {
    "1e4e:0100": UsbModel(
        "FLIR Lepton 3.5 on PureThermal",
        "Y16 ",
        (Layout(160, 120, range(120)), Layout(160, 122, range(120))),  # the footer is telemetry
        kelvin=0.01,
        hfov=57,
    ),
    "09cb:4007": UsbModel(
        "FLIR Boson",
        "Y16 ",
        (Layout(320, 256, range(256)), Layout(640, 512, range(512))),
        kelvin=None,
        hfov=None,
    ),
    "0bda:5830": UsbModel(
        "InfiRay P2 Pro or Topdon TC001",
        "YUYV",
        (Layout(256, 384, range(192, 384)),),  # the upper half is after auto gain
        kelvin=1 / 64,
        hfov=56,
    ),
}

ADDRESS = re.compile(
    r"uvc://(?P<id>[0-9a-f]{4}:[0-9a-f]{4})(/(?P<serial>[^?]*))?(\?(?P<query>.*))?", re.IGNORECASE
)


def model_at(source: str) -> UsbModel | None:
    found = ADDRESS.fullmatch(source)
    return MODELS.get(found["id"].lower()) if found else None
