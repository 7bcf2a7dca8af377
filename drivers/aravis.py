"""The few functions of Aravis 0.8 that we call, through ctypes, which needs no compiler."""

import ctypes
from ctypes import c_char_p, c_int, c_size_t, c_uint, c_uint32, c_uint64, c_void_p
from functools import cache
from typing import Any, ClassVar

from thermogait.drivers.protocol import SourceError

LIBRARY = "libaravis-0.8.so.0"
BUFFER_COMPLETE, PACKET_SOCKET_DISABLED = 0, 1


class MissingAravisError(SourceError):
    def __init__(self) -> None:
        super().__init__("GigE Vision needs Aravis 0.8. Install it: apt install libaravis-0.8-0")


class _GError(ctypes.Structure):
    _fields_: ClassVar[Any] = [("domain", c_uint32), ("code", c_int), ("message", c_char_p)]


_FAILURE = ctypes.POINTER(ctypes.POINTER(_GError))
# The result, then the parameters. GLib's functions are found through Aravis, which links to it.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "arv_disable_interface": (None, c_char_p),
    "arv_update_device_list": (None,),
    "arv_get_n_devices": (c_uint,),
    "arv_get_device_id": (c_char_p, c_uint),
    "arv_get_device_address": (c_char_p, c_uint),
    "arv_camera_new": (c_void_p, c_char_p, _FAILURE),
    "arv_camera_is_feature_available": (c_int, c_void_p, c_char_p, _FAILURE),
    "arv_camera_get_string": (c_char_p, c_void_p, c_char_p, _FAILURE),
    "arv_camera_set_string": (None, c_void_p, c_char_p, c_char_p, _FAILURE),
    "arv_camera_get_payload": (c_uint, c_void_p, _FAILURE),
    "arv_camera_gv_set_stream_options": (None, c_void_p, c_int),
    "arv_camera_create_stream": (c_void_p, c_void_p, c_void_p, c_void_p, _FAILURE),
    "arv_camera_start_acquisition": (None, c_void_p, _FAILURE),
    "arv_camera_stop_acquisition": (None, c_void_p, _FAILURE),
    "arv_stream_push_buffer": (None, c_void_p, c_void_p),
    "arv_stream_timeout_pop_buffer": (c_void_p, c_void_p, c_uint64),
    "arv_buffer_new_allocate": (c_void_p, c_size_t),
    "arv_buffer_get_status": (c_int, c_void_p),
    "arv_buffer_get_data": (c_void_p, c_void_p, ctypes.POINTER(c_size_t)),
    "arv_buffer_get_image_width": (c_int, c_void_p),
    "arv_buffer_get_image_height": (c_int, c_void_p),
    "arv_buffer_get_timestamp": (c_uint64, c_void_p),
    "g_object_set": (None, c_void_p, c_char_p, c_int, c_void_p),  # for one integer property
    "g_object_unref": (None, c_void_p),
    "g_error_free": (None, ctypes.POINTER(_GError)),
}


@cache
def _library() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL(LIBRARY)
    except OSError:
        raise MissingAravisError from None
    for name, (result, *parameters) in _SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, parameters
    library.arv_disable_interface(b"USB3Vision")
    return library


def call(name: str, *values: object) -> Any:
    """Passes text as UTF-8, and raises what the function reports as a SourceError."""
    function = getattr(_library(), name)
    arguments = [each.encode() if isinstance(each, str) else each for each in values]
    failure = ctypes.POINTER(_GError)()
    if _SIGNATURES[name][-1] is _FAILURE:
        arguments.append(ctypes.byref(failure))
    result = function(*arguments)
    if failure:
        message = failure.contents.message.decode(errors="replace")
        _library().g_error_free(failure)
        raise SourceError(f"Aravis says: {message}")
    return result.decode(errors="replace") if isinstance(result, bytes) else result
