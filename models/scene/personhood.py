"""Whether a track is a person, from its shape, size and movement. It need not be walking."""

import math
from dataclasses import dataclass

import numpy as np

from thermogait.models.scene.geometry import ASSUMED_STATURE, Geometry
from thermogait.models.scene.silhouette import Flaw, Silhouette

UPRIGHT = 1.1  # least height over width; the longest stride has about 1.3
LEAST_SIZE = 20  # pixels along the longer side
LEAST_TIME = 0.5  # seconds in view
TRAVEL = 0.25  # sizes by which a body must shift, for good, to have moved
POSITION_MEMORY = 0.8  # seconds; swaying faster than this goes nowhere
STEADINESS = 0.17  # most mean change in area from frame to frame; noise and leaves have more
DOUBTFUL = 0.04  # what is within this of that limit must travel further to count
LEAST_STATURE = 0.6  # metres, of someone crouched
# Someone on all fours: metres long, most lengths a second, and most of their box filled.
# A cat is shorter and quicker, and a vehicle longer and fuller.
CRAWLER_LENGTH, CRAWLER_SPEED, CRAWLER_FILL = (0.95, 2.4), 0.75, 0.64
FLAT = 4.0  # lengths over height of someone lying, who fills their box but is flatter than any car
BANDS = 24  # of rows, in each of which the size of walkers is remembered


class Ruler:
    """Metres a pixel on the ground: from the mount, or else from the walkers seen there."""

    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry
        self._learnt: dict[int, float] = {}

    def learn(self, walker: Silhouette) -> None:
        self._learnt[self._band(walker.bottom)] = ASSUMED_STATURE / (walker.bottom - walker.top)

    def at(self, row: float) -> float | None:
        geometry = self._geometry
        if mount := geometry.optics.mount_height:
            down = -float(geometry.slopes(np.zeros(1), np.array([row]))[1][0])
            return math.hypot(mount / down, mount) / geometry.focal if down > 0.01 else None
        return self._learnt.get(self._band(row))

    def _band(self, row: float) -> int:
        return int(BANDS * row / self._geometry.rows)


@dataclass(slots=True)
class _Shape:
    """Sums over silhouettes."""

    count: int = 0
    upright: int = 0
    size: float = 0.0
    fill: float = 0.0
    bottom: float = 0.0


class Bearing:
    """How one track has looked and moved so far."""

    def __init__(self, first: Silhouette) -> None:
        self.moved_at: float | None = None
        self._first = self._last = first
        self._place = self._rest = complex(first.centre, first.bottom)
        self._whole, self._cut = _Shape(), _Shape()
        self._jitter = self._travelled = 0.0
        self._area, self._tallest = first.area, 0.0

    def observe(self, seen: Silhouette) -> None:
        """Take in a silhouette that was measured, and not predicted."""
        last, self._last = self._last, seen
        width, height = seen.right - seen.left, seen.bottom - seen.top
        size, self._tallest = max(width, height), max(self._tallest, height)
        shape = self._cut if seen.flaw is Flaw.CUT_OFF else self._whole
        shape.count += 1
        shape.upright += height > UPRIGHT * width
        shape.size += size
        shape.fill += seen.area / (width * height) if width < FLAT * height else 0
        shape.bottom += seen.bottom
        area = seen.area  # in a group that is a guess, and the group's own says more
        if seen.flaw is Flaw.OVERLAPPED:
            area = float(np.sum(seen.runs[:, 2] - seen.runs[:, 1]))
        self._jitter += abs(area - self._area) / max(area, self._area) - STEADINESS
        self._area = area

        elapsed = seen.time - last.time
        pull = elapsed / (POSITION_MEMORY + elapsed)
        self._place += pull * (complex(seen.centre, seen.bottom) - self._place)
        shift = self._place - self._rest
        # A step toward the camera moves the feet less in the picture than one across it.
        if (sizes := math.hypot(shift.real, 2 * shift.imag) / size) > TRAVEL:
            self._rest, self.moved_at = self._place, seen.time
            self._travelled += sizes

    @property
    def stands(self) -> bool:
        """Whether it is upright and steady, as a person is before they have gone anywhere."""
        return self._jitter <= 0 and self._whole.upright > 0.6 * self._whole.count

    @property
    def went_far(self) -> bool:
        """Further than anything sways."""
        return abs(self._last.centre - self._first.centre) > self._tallest

    def is_person(self, ruler: Ruler, walks: bool) -> bool:
        """`walks` says that a gait has been found."""
        # A car that enters the picture is tall and thin, so whole views count if there are any.
        shape = self._whole if self._whole.count >= 3 else self._cut
        if not (self.moved_at or walks) or not shape.count or self._jitter > 0:
            return False
        if self._jitter > -DOUBTFUL * shape.count and self._travelled < 3 * TRAVEL:
            return False
        size = shape.size / shape.count
        scale = ruler.at(shape.bottom / shape.count) if shape is self._whole else None
        seconds = self._last.time - self._first.time
        if size < LEAST_SIZE or seconds < LEAST_TIME:
            return False
        if walks or shape.upright > (0.4 if shape is self._whole else 0.8) * shape.count:
            return scale is None or size * scale >= LEAST_STATURE
        if shape is self._cut or seconds < 1 or shape.fill > CRAWLER_FILL * shape.count:
            return False
        if scale is None:
            return 2 * TRAVEL < self._travelled < CRAWLER_SPEED * max(seconds - POSITION_MEMORY, 0)
        return CRAWLER_LENGTH[0] <= size * scale <= CRAWLER_LENGTH[1]
