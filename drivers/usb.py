"""Finding USB cameras by what they are, since their /dev/videoN changes at every replug."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from thermogait.drivers.protocol import SourceError

SYSFS, DEVICES = Path("/sys/class/video4linux"), Path("/dev")


class UsbCamera(NamedTuple):
    id: str  # vendor:product
    serial: str
    port: str  # such as 1-2.4
    product: str
    node: Path

    def address(self, among: Sequence["UsbCamera"]) -> str:
        """Cheap cameras share one serial number, and then only the socket tells them apart."""
        twins = sum((other.id, other.serial) == (self.id, self.serial) for other in among) > 1
        serial = f"/{quote(self.serial, safe='')}" if self.serial else ""
        return f"uvc://{self.id}{serial}" + (f"?port={self.port}" if twins else "")


def attached() -> list[UsbCamera]:
    found: dict[str, UsbCamera] = {}
    for entry in sorted(SYSFS.glob("video*"), key=lambda entry: (len(entry.name), entry.name)):
        with suppress(OSError):  # it is not on USB, or was unplugged just now
            usb = (entry / "device").resolve().parent
            if _read(entry / "index") == "0":  # the others carry metadata
                serial, product = (
                    _read(usb / name) if (usb / name).exists() else ""
                    for name in ("serial", "product")
                )
                usb_id = f"{_read(usb / 'idVendor')}:{_read(usb / 'idProduct')}"
                camera = UsbCamera(usb_id, serial, usb.name, product, DEVICES / entry.name)
                found.setdefault(usb.name, camera)
    return list(found.values())


def find(usb_id: str, serial: str, port: str) -> UsbCamera:
    """An empty serial number or port fits any."""
    cameras = attached()
    fitting = [
        each
        for each in cameras
        if each.id == usb_id and serial in ("", each.serial) and port in ("", each.port)
    ]
    if not fitting:
        raise SourceError("it is not plugged in. `thermogait cameras` lists those that are")
    if len(fitting) > 1:
        choices = " or ".join(each.address(cameras) for each in fitting)
        raise SourceError(f"{len(fitting)} cameras fit it. Write {choices}")
    return fitting[0]


def _read(path: Path) -> str:
    return path.read_text(errors="replace").strip()
