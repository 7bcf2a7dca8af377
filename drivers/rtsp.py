"""A network camera's H.264, H.265 or MJPEG stream.

FFmpeg's errors quote the address with its password, so none of them leaves this module.
"""

import re
import time
from collections import deque
from urllib.parse import quote

import av

from thermogait.drivers.levels import Levels
from thermogait.drivers.protocol import (
    READ_TIMEOUT,
    Frame,
    Hints,
    LiveDriver,
    RefusedError,
    SilenceError,
    SourceError,
)

KEY_FRAME_PATIENCE = 20.0  # seconds; "smart" codecs send key frames far apart
LONGEST_LOGIN = 127  # bytes of user:password, once escaped, that FFmpeg keeps
OPTIONS = {
    "allowed_media_types": "video",
    "probesize": "32",  # the session's description says what the stream is
    "fpsprobesize": "0",
    "max_delay": "100000",  # microseconds for which a late UDP packet is awaited
    "protocol_whitelist": "rtsp,rtp,udp,tcp",
}


class RtspDriver(LiveDriver):
    def __init__(self, url: str, hints: Hints) -> None:
        address = _with_login(url, hints.password())
        options = OPTIONS | {"rtsp_transport": hints.transport}
        asked_at = time.monotonic()
        try:
            self._session = av.open(address, format="rtsp", options=options, timeout=READ_TIMEOUT)
        except av.FFmpegError as error:
            late = time.monotonic() - asked_at >= READ_TIMEOUT
            raise SourceError("it does not answer") if late else _explained(error) from None
        if not self._session.streams.video or not self._session.streams.video[0].codec_context:
            self.close()
            raise SourceError("it has no video that can be decoded")
        stream = self._session.streams.video[0]
        stream.thread_count = 1  # each further thread holds a frame back
        self._packets, self._levels = self._session.demux(stream), Levels(hints)
        self._pictures: deque[av.VideoFrame] = deque()
        self._in_step = False  # whether we have all that the next packet is predicted from
        self._patience = KEY_FRAME_PATIENCE

    def read(self, timeout: float) -> Frame:
        deadline = time.monotonic() + max(timeout, self._patience)
        while not self._pictures:
            if time.monotonic() > deadline:
                raise SourceError("it sends no key frame. Set their interval to 2 s or less")
            self._decode_packet()
        picture, self._patience = self._pictures.popleft(), 0.0
        self.independent = picture.key_frame
        return Frame(self._levels.of(picture), picture.time or 0.0)

    def _decode_packet(self) -> None:
        asked_at = time.monotonic()
        try:
            packet = next(self._packets, None)
        except av.FFmpegError as error:
            raise _explained(error) from None
        if time.monotonic() - asked_at >= READ_TIMEOUT:  # at a timeout FFmpeg gives what it held
            raise SilenceError
        if packet is None:
            raise SourceError("it closed the stream")
        if not packet.size or not (self._in_step or packet.is_keyframe):
            return
        try:
            pictures = [each for each in packet.decode() if isinstance(each, av.VideoFrame)]
            self._in_step = not any(each.is_corrupt for each in pictures)
        except av.FFmpegError:
            self._in_step = False
        if self._in_step:
            self._pictures.extend(pictures)
        else:
            self.incomplete += 1

    def close(self) -> None:
        self._session.close()


def _with_login(url: str, password: str | None) -> str:
    """People type passwords with @, / and # in them, so the host begins after the last @."""
    login, _, place = url.partition("://")[2].rpartition("@")
    user, _, typed = login.partition(":")
    if "/" in user or (typed.partition("/")[0].isdigit() and "/" in typed):  # an @ in the path
        user, typed, place = "", "", f"{login}@{place}"
    if not re.fullmatch(r"(\[[\w:.%]+\]|[\w.-]+)(:\d{1,5})?([/?].*)?", place):
        raise SourceError("its host or port is mistyped. Write it as rtsp://USER@HOST:PORT/PATH")
    if password is not None and not user:
        raise SourceError("it has a password_file but no user. Write it as rtsp://USER@HOST/PATH")
    if not user:
        return f"rtsp://{place}"
    secret = quote(typed, safe="%") if password is None else quote(password, safe="")
    login = f"{quote(user, safe='%')}:{secret}"
    if len(login) > LONGEST_LOGIN:
        raise SourceError("its user and password are too long for FFmpeg. Choose shorter ones")
    return f"rtsp://{login}@{place}"


def _explained(error: av.FFmpegError) -> SourceError:
    if isinstance(error, av.HTTPUnauthorizedError | av.HTTPForbiddenError):
        return RefusedError("it refuses the user or password. Check them, and password_file")
    if isinstance(error, av.HTTPNotFoundError):
        return SourceError("it has no stream at that path")
    if isinstance(error, av.ExitError):
        return SilenceError()
    return SourceError(f"the connection failed ({error.strerror})")
