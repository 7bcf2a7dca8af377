"""What every source of frames has in common."""

from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from thermogait.models.arrays import Pixels
from thermogait.models.scene.geometry import Optics

SMALLEST_SIDE, LARGEST_SIDE = 32, 4096  # pixels
ENDLESS = -1


class SourceError(Exception):
    """A source cannot be read. The message gives the cause, and its reader adds which source."""


class MissingRateError(SourceError):
    def __init__(self) -> None:
        super().__init__("it has no timestamps. Give its frame rate, with --fps or the fps setting")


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

    def required_fps(self) -> float:
        if self.fps is None:
            raise MissingRateError
        return self.fps


class Driver(Protocol):
    """Opens when it is made. Threads, pacing and retries are the caller's business."""

    @property
    def length(self) -> int | None:
        """About how many frames there are: ENDLESS, or None if it is not known."""

    def read(self, timeout: float) -> Frame | None:
        """The next frame, or None at the end. Raises SourceError, also after `timeout` seconds."""

    def close(self) -> None: ...


def check_size(shape: tuple[int, ...]) -> None:
    if not SMALLEST_SIDE <= min(shape) <= max(shape) <= LARGEST_SIDE:
        raise SourceError(
            f"its frames are {shape[1]}x{shape[0]} pixels, "
            f"and each side must be from {SMALLEST_SIDE} to {LARGEST_SIDE}"
        )
