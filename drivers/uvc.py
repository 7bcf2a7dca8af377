"""A USB camera, such as `uvc://1e4e:0100/SERIAL`, through OpenCV's V4L2 back end."""

import os
import re
import time
from urllib.parse import parse_qsl, unquote

import cv2
import numpy as np

from thermogait.drivers import usb
from thermogait.drivers.protocol import (
    READ_TIMEOUT,
    Frame,
    Hints,
    LiveDriver,
    SilenceError,
    SourceError,
)
from thermogait.drivers.usb_models import ADDRESS, Layout, UsbModel, model_at
from thermogait.models.arrays import Pixels

WEBCAM_SIZE = "1280x720"


class UvcDriver(LiveDriver):
    def __init__(self, url: str, hints: Hints) -> None:
        parts = ADDRESS.fullmatch(url)
        query = dict(parse_qsl(parts["query"] or "")) if parts else {}
        size = re.fullmatch(r"(\d{2,4})x(\d{2,4})", query.pop("size", WEBCAM_SIZE))
        port = query.pop("port", "")
        if not parts or not size or query:
            raise SourceError(
                "it must be like uvc://1e4e:0100/SERIAL, with ?port=1-2 or ?size=1280x720 if "
                "need be. `thermogait cameras` prints it"
            )
        node = usb.find(parts["id"].lower(), unquote(parts["serial"] or ""), port).node
        if not os.access(node, os.R_OK | os.W_OK):
            raise SourceError(f"this user may not open {node}. Add them to the video group")
        os.environ["OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT"] = str(READ_TIMEOUT)  # else it waits 10 s
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        self._device, self._layout = cv2.VideoCapture(str(node), cv2.CAP_V4L2), None
        try:
            if not self._device.isOpened():
                raise SourceError(f"{node} cannot be opened. Another program may be using it")
            if model := model_at(url):
                self._layout, self.kelvin = self._ask_for_counts(model), model.kelvin
            else:
                self._ask_for("MJPG", int(size[1]), int(size[2]))
        except SourceError:
            self.close()
            raise

    def _ask_for(self, fourcc: str, columns: int, rows: int) -> bool:
        code = cv2.VideoWriter.fourcc(*fourcc)
        self._device.set(cv2.CAP_PROP_FOURCC, code)
        self._device.set(cv2.CAP_PROP_FRAME_WIDTH, columns)
        self._device.set(cv2.CAP_PROP_FRAME_HEIGHT, rows)
        return self._device.get(cv2.CAP_PROP_FOURCC) == code

    def _ask_for_counts(self, model: UsbModel) -> Layout:
        """A camera that refuses goes on with auto gain, and says nothing."""
        granted = self._ask_for(model.fourcc, *model.layouts[0][:2])
        self._device.set(cv2.CAP_PROP_CONVERT_RGB, 0)
        columns, rows = map(self._device.get, (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT))
        for layout in model.layouts:
            if granted and layout[:2] == (columns, rows):
                return layout
        raise SourceError(
            f"it gives no raw {model.fourcc.strip()} frames of a size that a {model.name} has, "
            f"but {columns:.0f}x{rows:.0f}. Another program may be using it"
        )

    def read(self, timeout: float) -> Frame:
        deadline = time.monotonic() + timeout
        while time.monotonic() < deadline:
            came, buffer = self._device.read()
            if not came:
                raise SourceError("it was unplugged, or has stopped sending")
            if self._layout:
                pixels = counts_in(buffer.tobytes(), self._layout)
            else:
                pixels = np.asarray(cv2.cvtColor(buffer, cv2.COLOR_BGR2GRAY), np.uint8)
            if pixels is not None:
                return Frame(pixels, self._device.get(cv2.CAP_PROP_POS_MSEC) / 1000)
            self.incomplete += 1
        raise SilenceError

    def close(self) -> None:
        self._device.release()


def counts_in(raw: bytes, layout: Layout) -> Pixels | None:
    """From bytes, since OpenCV's versions shape the buffer differently. None if it is not whole."""
    if len(raw) != 2 * layout.columns * layout.rows:
        return None
    delivered = np.frombuffer(raw, "<u2").reshape(layout.rows, layout.columns)
    return delivered[layout.picture.start : layout.picture.stop].astype(np.uint16)
