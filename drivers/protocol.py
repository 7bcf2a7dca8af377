"""What every source of frames has in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

from thermogait.models.arrays import Pixels
from thermogait.models.scene.geometry import Optics

SMALLEST_SIDE, LARGEST_SIDE = 32, 4096  # pixels
ENDLESS = -1
READ_TIMEOUT = 4  # seconds; a shutter click may hold frames back for up to 3


class SourceError(Exception):
    """A source cannot be read. The message gives the cause, and its reader adds which source."""


class MissingRateError(SourceError):
    def __init__(self) -> None:
        super().__init__("it has no timestamps. Give its frame rate, with --fps or the fps setting")


class RefusedError(SourceError):
    """The password is wrong. Cameras lock an account that goes on trying, so try seldom."""


class SilenceError(SourceError):
    def __init__(self) -> None:
        super().__init__(f"no frame came for {READ_TIMEOUT} s")


class Frame(NamedTuple):
    pixels: Pixels  # contiguous uint8 or uint16, in a buffer that the driver never touches again
    time: float  # seconds since the source's first frame; always rising


@dataclass(frozen=True)
class Hints:
    """What the user has said of a source."""

    fps: float | None = None
    optics: Optics = field(default_factory=Optics)
    rotate: int = 0  # degrees clockwise
    flip: bool = False  # left for right, after rotating
    password_file: Path | None = None
    transport: str = "tcp"
    visible: bool = False  # an ordinary camera, whose colours stand for no temperature

    def required_fps(self) -> float:
        if self.fps is None:
            raise MissingRateError
        return self.fps

    def password(self) -> str | None:
        """Read anew at each connection, so that a changed password needs no restart."""
        if self.password_file is None:
            return None
        try:
            return self.password_file.read_text("utf-8-sig").strip("\r\n")
        except OSError as error:  # the path is left out, in case it is the password itself
            raise SourceError(f"its password_file cannot be read ({error.strerror})") from None
        except ValueError:
            raise SourceError("its password_file is not UTF-8 text") from None


class Driver(Protocol):
    """Opens when it is made. Threads, pacing and retries are the caller's business."""

    @property
    def length(self) -> int | None:
        """About how many frames there are: ENDLESS, or None if it is not known."""

    def read(self, timeout: float) -> Frame | None:
        """The next frame, or None at the end. Raises SourceError, also after `timeout` seconds."""

    def close(self) -> None: ...


class LiveDriver(ABC):
    """A camera, made from its URL and the hints. Its frames' times may be on any clock."""

    length = ENDLESS
    kelvin: float | None = None  # what one count stands for, if counts are temperatures
    incomplete = 0  # frames that it has thrown away so far
    independent = True  # False while the latest frame was only predicted from earlier ones

    @abstractmethod
    def read(self, timeout: float) -> Frame:
        """The next frame. Raises SourceError, also after `timeout` seconds."""

    @abstractmethod
    def close(self) -> None: ...


def check_size(shape: tuple[int, ...]) -> None:
    if not SMALLEST_SIDE <= min(shape) <= max(shape) <= LARGEST_SIDE:
        raise SourceError(
            f"its frames are {shape[1]}x{shape[0]} pixels, "
            f"and each side must be from {SMALLEST_SIDE} to {LARGEST_SIDE}"
        )
