"""A GigE Vision camera, as `gige://192.0.2.10` or by the id that `cameras` prints."""

import ctypes
import time
from contextlib import ExitStack, suppress
from urllib.parse import unquote

import numpy as np

from thermogait.drivers import aravis
from thermogait.drivers.aravis import call
from thermogait.drivers.protocol import Frame, Hints, LiveDriver, SilenceError, SourceError
from thermogait.models.arrays import Pixels

FORMATS = ("Mono14", "Mono16")  # both are two little-endian bytes a pixel
BUFFERS = 8
SOCKET_BUFFER = 4 * 2**20  # bytes; a frame's packets come in one burst
# Where FLIR's cameras say that counts are temperatures: features, their values, and kelvin a count.
SCALES = (
    ({"IRFormat": "TemperatureLinear10mK"}, 0.01),
    ({"IRFormat": "TemperatureLinear100mK"}, 0.1),
    ({"TemperatureLinearMode": "On", "TemperatureLinearResolution": "High"}, 0.04),
    ({"TemperatureLinearMode": "On", "TemperatureLinearResolution": "Low"}, 0.4),
)


def discover() -> list[tuple[str, str]]:
    """The id and address of each camera that answers a broadcast."""
    call("arv_update_device_list")
    return [
        (call("arv_get_device_id", n), call("arv_get_device_address", n))
        for n in range(call("arv_get_n_devices"))
    ]


class GigeDriver(LiveDriver):
    def __init__(self, url: str, hints: Hints) -> None:
        name = unquote(url.partition("://")[2]).strip("/")
        if not name:
            raise SourceError("it must name a camera, as in gige://192.0.2.10")
        with ExitStack() as undo:
            self._camera = call("arv_camera_new", name)
            undo.callback(call, "g_object_unref", self._camera)
            self._choose_format()
            self.kelvin = next((scale for wanted, scale in SCALES if self._has(wanted)), None)
            # Without this Aravis sniffs packets when it runs as root, and not otherwise.
            call("arv_camera_gv_set_stream_options", self._camera, aravis.PACKET_SOCKET_DISABLED)
            self._stream = call("arv_camera_create_stream", self._camera, None, None)
            undo.callback(call, "g_object_unref", self._stream)  # and the buffers that it holds
            call("g_object_set", self._stream, "socket-buffer-size", SOCKET_BUFFER, None)
            size = call("arv_camera_get_payload", self._camera)
            for _ in range(BUFFERS):
                call("arv_stream_push_buffer", self._stream, call("arv_buffer_new_allocate", size))
            self._set("AcquisitionMode", "Continuous")
            call("arv_camera_start_acquisition", self._camera)
            self._undo, self._silent = undo.pop_all(), False

    def _choose_format(self) -> None:
        for wanted in FORMATS:
            with suppress(SourceError):
                self._set("PixelFormat", wanted)
                if self._has({"CMOSBitDepth": "bit8bit"}):  # FLIR's Ax5 would still apply auto gain
                    self._set("CMOSBitDepth", "bit14bit")
                return
        raise SourceError(f"another program is using it, or it has neither {' nor '.join(FORMATS)}")

    def _set(self, feature: str, value: str) -> None:
        call("arv_camera_set_string", self._camera, feature, value)

    def _has(self, values: dict[str, str]) -> bool:
        with suppress(SourceError):
            return all(
                call("arv_camera_is_feature_available", self._camera, feature)
                and call("arv_camera_get_string", self._camera, feature) == value
                for feature, value in values.items()
            )
        return False

    def read(self, timeout: float) -> Frame:
        deadline, before = time.monotonic() + timeout, self.incomplete
        while (left := deadline - time.monotonic()) > 0:
            if buffer := call("arv_stream_timeout_pop_buffer", self._stream, int(1e6 * left)):
                pixels, stamp = _pixels_of(buffer), call("arv_buffer_get_timestamp", buffer)
                call("arv_stream_push_buffer", self._stream, buffer)
                if pixels is not None:
                    return Frame(pixels, stamp / 1e9)
                self.incomplete += 1
        if self.incomplete > before + 1:
            raise SourceError("all its frames lose packets. Check the cable and net.core.rmem_max")
        self._silent = True
        raise SilenceError

    def close(self) -> None:
        if not self._silent:  # or this would wait seconds for an answer
            with suppress(SourceError):
                call("arv_camera_stop_acquisition", self._camera)
        self._undo.close()


def _pixels_of(buffer: int) -> Pixels | None:
    if call("arv_buffer_get_status", buffer) != aravis.BUFFER_COMPLETE:
        return None
    size = ctypes.c_size_t()
    address = call("arv_buffer_get_data", buffer, ctypes.byref(size))
    shape = call("arv_buffer_get_image_height", buffer), call("arv_buffer_get_image_width", buffer)
    pixels = np.empty(shape, np.uint16)
    if size.value < pixels.nbytes:
        return None
    ctypes.memmove(pixels.ctypes.data, address, pixels.nbytes)
    return pixels
