"""What the tracker knows of a track, and hands to the matcher."""

from collections.abc import Sequence
from dataclasses import dataclass

from thermogait.models.arrays import Pixels
from thermogait.models.face.chip import Face
from thermogait.models.gait.periods import Period
from thermogait.models.scene.silhouette import Box, Flaw

# The counts of overlapping periods (2, 4, 8 and 16 whole ones) at which a track is judged before
# it ends. They are few and fixed because every look is another chance of a false match.
LOOKS = (3, 7, 15, 31)
LINGERING = 10.0  # seconds in view without a decision


@dataclass(frozen=True)
class Evidence:
    """All that matters of one track so far; a later one replaces it. Times are seconds."""

    track: str
    first_seen: float
    last_seen: float
    settled_at: float  # the newest frame used
    ended: bool
    periods: Sequence[Period]
    flaw: Flaw  # the main reason that there are not more periods
    zones: Sequence[str] = ()  # in the order entered
    faces: Sequence[Face] = ()  # once there are any, they never change
    still: tuple[Pixels, Box] | None = None  # the frame that shows them best, and where they are

    @property
    def lingering(self) -> bool:
        return not self.ended and self.last_seen - self.first_seen >= LINGERING
