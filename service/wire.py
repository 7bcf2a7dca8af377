"""Every address and message between the service's processes.

A message is a topic, a JSON header and, for some, one raw array. Addresses are relative to the
site, whose `run` folder only its owner can enter.

    capture ─FrameHeader, StreamEnd─▶ tracker ─TrackReport─▶ matcher ─CloudEvents─▶ subscribers
    capture, tracker ─CameraReport─▶ matcher ─Receipt─▶ capture, tracker
    all ─Heartbeat─▶ console, supervisor          console ─Status─▶ `thermogait status`
    tracker ─Preview─▶ console, while someone watches
"""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

FRAMES = "ipc://run/frames-{shard}"  # capture's XPUB; for one tracker, and any tap
REPORTS = "ipc://run/reports"  # the matcher's ROUTER
CONSOLE_PULSE = "ipc://run/console-pulse"  # SUB, for heartbeats
SUPERVISOR_PULSE = "ipc://run/supervisor-pulse"  # the same
PREVIEWS = "ipc://run/previews"  # the console's SUB; to subscribe is to ask for them
STATUS = "ipc://run/status"  # the console's ROUTER, for a REQ
# Those that edges reach, on the hub's port and the two after it.
OVER_THE_NETWORK = (REPORTS, CONSOLE_PULSE, PREVIEWS)
STALE = 0.5  # seconds; an older frame is skipped, so that a slow machine never falls far behind
LARGEST = 2**23  # bytes in any part of a message, but for frames


def frames_queued(cameras: int) -> int:
    """The frames that may wait at each end of a shard's socket: about a quarter of a second."""
    return 32 + 8 * cameras


def frames_topic(camera: str) -> bytes:
    return f"{camera}/".encode()


class Message(BaseModel, allow_inf_nan=False):
    version: Literal[1] = 1

    def encode(self) -> bytes:
        return self.__pydantic_serializer__.to_json(self)


class FrameHeader(Message):
    """Its topic is the camera and a slash, and its array the pixels."""

    kind: Literal["frame"] = "frame"
    camera: str
    stream: str  # new at each reconnect
    number: int  # from 0 in each stream
    time: float  # seconds since the stream began
    origin: float  # when it began, on the monotonic clock
    read_at: float  # when we had it, on the same clock
    unix_offset: float  # Unix time less monotonic time
    shape: tuple[int, int]
    dtype: Literal["uint8", "uint16"]
    kelvin: float | None = None  # what one count stands for, if counts are temperatures


class StreamEnd(Message):
    kind: Literal["end"] = "end"
    camera: str


class PeriodHeader(BaseModel, from_attributes=True):
    start: float
    duration: float
    x: float
    z: float
    speed: float
    heading: float
    tilt: float
    view: float
    stature: float | None


class Report(Message):
    """Sent again until the matcher answers. A later one with the same key replaces it."""

    key: str
    camera: str


class Envelope(Message):
    """A report's topic. With no report, it only asks the time."""

    serial: int
    sent_at: float  # on the sender's monotonic clock
    shift: float = 0  # seconds to add to the report's times, to put them on the hub's clock
    instance: str | None = None  # of the edge that sends it


class TrackReport(Report):
    """Evidence, in Unix time. Its key is the track's id, and its array a still in JPEG,
    the periods' spectra and the faces' chips.
    """

    kind: Literal["track"] = "track"
    first_seen: float
    last_seen: float
    settled_at: float
    ended: bool
    found_in_view: bool  # they were there when the stream began
    flaw: str
    zones: list[str]
    periods: list[PeriodHeader]
    still: int  # bytes
    faces: list[float]  # the pixels between each one's eyes


class CameraReport(Report):
    kind: Literal["camera_up", "camera_down", "camera_tampered"]
    at: float  # Unix time
    reason: str | None = None


class Receipt(Message):
    """The report in that envelope is dealt with, and what it caused is stored."""

    envelope: Envelope
    now: float  # Unix time
    key: str = ""
    camera: str = ""
    final: bool = False  # no further report with this key is wanted


class SeenTrack(BaseModel):
    track: str
    box: tuple[float, float, float, float]  # left, top, right and bottom, as shares
    place: tuple[float, float] | None  # metres right and ahead, while they are seen whole


class Preview(Message):
    """Its topic is the camera and a slash, and its array the picture in JPEG."""

    camera: str
    tracks: list[SeenTrack]


class Heartbeat(Message):
    role: str
    shard: int
    shards: int
    pid: int
    edge: str | None = None
    instance: str | None = None  # new whenever an edge starts; two may run at once for a while
    digest: int | None = None  # of an edge's settings
    ready: bool
    counts: list[tuple[tuple[str, ...], float]]  # a metric's name and labels; since the start
    cameras: dict[str, str | None]  # why each is down, or None


class ProcessStatus(BaseModel):
    role: str
    pid: int
    edge: str | None = None
    digest: int | None = None


class CameraStatus(BaseModel):
    name: str
    up: bool
    reason: str | None = None


class Status(BaseModel):
    ready: bool
    processes: list[ProcessStatus] = []
    cameras: list[CameraStatus] = []


FROM_CAPTURE: TypeAdapter[FrameHeader | StreamEnd] = TypeAdapter(
    Annotated[FrameHeader | StreamEnd, Field(discriminator="kind")]
)
TO_MATCHER: TypeAdapter[TrackReport | CameraReport] = TypeAdapter(
    Annotated[TrackReport | CameraReport, Field(discriminator="kind")]
)


def frame_header(labelled: bytes) -> FrameHeader | StreamEnd:
    """Frames have their topic and header in one part, since each part costs at their rate."""
    return FROM_CAPTURE.validate_json(labelled.partition(b"/")[2])
