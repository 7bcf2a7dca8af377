"""USB cameras, against a made-up sysfs and a stand-in for OpenCV's capture object."""

import itertools
from pathlib import Path

import cv2
import numpy as np
import pytest

from thermogait.drivers import usb, uvc
from thermogait.drivers.protocol import Hints, SourceError
from thermogait.drivers.sources import open_source, read_frames
from thermogait.drivers.usb_models import MODELS
from thermogait.service.settings.cameras import Camera

REAL_FRAME = Path(__file__).parents[3] / "shared/data/tc001-frame.raw"


class Device:
    """Like V4L2, it grants only the one format that it has, and says nothing of a refusal."""

    def __init__(self, fourcc, columns, rows, buffers):
        self.values = {
            cv2.CAP_PROP_FOURCC: cv2.VideoWriter.fourcc(*fourcc),
            cv2.CAP_PROP_FRAME_WIDTH: columns,
            cv2.CAP_PROP_FRAME_HEIGHT: rows,
            cv2.CAP_PROP_POS_MSEC: 5e6,
        }
        self.buffers, self.converts, self.released = iter(buffers), True, False
        self.get, self.isOpened = self.values.get, lambda: True

    def set(self, what, value):
        if what == cv2.CAP_PROP_CONVERT_RGB:
            self.converts = value

    def read(self):
        self.values[cv2.CAP_PROP_POS_MSEC] += 40
        buffer = next(self.buffers, None)
        assert buffer is None or self.converts == (buffer.shape[-1] == 3)
        return buffer is not None, buffer

    def release(self):
        self.released = True


@pytest.fixture
def plug(tmp_path, monkeypatch):
    devices = {}
    monkeypatch.setattr(usb, "SYSFS", tmp_path / "class")
    monkeypatch.setattr(usb, "DEVICES", tmp_path)
    monkeypatch.setattr(cv2, "VideoCapture", lambda path, _: devices[path])

    def plug(number, usb_id, serial, port, device=None):
        (interface := tmp_path / port / f"{port}:1.0").mkdir(parents=True)
        for name, text in zip(
            ("idVendor", "idProduct", "serial"), (*usb_id.split(":"), serial), strict=True
        ):
            if text:
                (interface.parent / name).write_text(f"{text}\n")
        for index in (0, 1):
            (entry := usb.SYSFS / f"video{number + index}").mkdir(parents=True)
            (entry / "index").write_text(f"{index}\n")
            (entry / "device").symlink_to(interface)
            (tmp_path / entry.name).touch()
        devices[str(tmp_path / f"video{number}")] = device
        return device

    return plug


@pytest.mark.parametrize(
    ("usb_id", "layout"), [(key, each) for key, model in MODELS.items() for each in model.layouts]
)
@pytest.mark.parametrize("shape", [(1, -1), (-1, 4, 2)])
def test_every_model_gives_its_counts_whatever_the_shape_of_the_buffer(plug, usb_id, layout, shape):
    counts = np.random.default_rng(0).integers(0, 2**16, (2, layout.rows, layout.columns), "<u2")
    whole = [each.view(np.uint8).reshape(shape) for each in counts]
    buffers = [np.zeros_like(whole[0]), whole[0], np.zeros((1, 100), np.uint8), whole[1]]
    device = plug(4, usb_id, "A1", "1-2", Device(MODELS[usb_id].fourcc, *layout[:2], buffers))
    drivers, frames = [], []
    with pytest.raises(SourceError, match="unplugged"):
        for frame in read_frames(f"uvc://{usb_id.upper()}", Hints(), drivers.append):
            frames.append(frame)
    assert np.array_equal([frame.pixels for frame in frames], counts[:, layout.picture])
    assert [frame.time for frame in frames] == pytest.approx([0, 0.08])
    assert drivers[0].incomplete == 1
    assert device.released


def test_a_real_tc001_frame_decodes_to_its_temperatures():
    if not REAL_FRAME.exists():
        pytest.skip("the real frame is not beside this checkout")
    model = MODELS["0bda:5830"]
    celsius = uvc.counts_in(REAL_FRAME.read_bytes(), model.layouts[0]) * model.kelvin - 273.15
    found = celsius.min(), celsius.max(), celsius[96, 128]
    assert found == pytest.approx((16.04, 44.54, 39.85), abs=0.006)


def test_a_camera_that_keeps_its_auto_gain_is_refused(plug):
    device = plug(0, "1e4e:0100", "", "1-1", Device("UYVY", 160, 120, []))
    with pytest.raises(SourceError, match="no raw Y16"):
        open_source("uvc://1e4e:0100", Hints())
    assert device.released


def test_a_webcam_gives_grey(plug):
    picture = np.repeat(np.arange(64, dtype=np.uint8), 48 * 3).reshape(64, 48, 3)
    plug(0, "046d:0825", "", "1-1", Device("YUYV", 48, 64, itertools.repeat(picture)))
    assert np.array_equal(next(read_frames("uvc://046d:0825", Hints())).pixels, picture[..., 0])


def test_twins_are_told_apart_by_serial_number_or_else_by_socket(plug):
    for number, serial, port in ((0, "A", "1-1"), (2, "B/1", "1-2"), (10, "B/1", "1-3.1")):
        plug(number, "0bda:5830", serial, port, Device("YUYV", 256, 384, []))
    found = usb.attached()
    addresses = [each.address(found) for each in found]
    assert addresses[::2] == ["uvc://0bda:5830/A", "uvc://0bda:5830/B%2F1?port=1-3.1"]
    for address, camera in zip(addresses, found, strict=True):
        open_source(address, Hints()).close()
        released = [cv2.VideoCapture(str(each.node), 0).released for each in found]
        assert released == [found.index(each) <= found.index(camera) for each in found]
    with pytest.raises(SourceError, match="3 cameras fit"):
        open_source("uvc://0bda:5830", Hints())
    with pytest.raises(SourceError, match="not plugged in"):
        open_source("uvc://0bda:5830/C", Hints())


def test_a_known_lens_gives_the_field_of_view_unless_the_user_does():
    assert Camera(source="uvc://1e4e:0100").hfov == 57
    assert Camera(source="uvc://1e4e:0100", rotate=90).hfov == pytest.approx(44.3, abs=0.1)
    assert Camera(source="uvc://1e4e:0100", hfov=95).hfov == 95
