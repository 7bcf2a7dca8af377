"""One body's place and motion in the picture."""

import math
from dataclasses import dataclass, field

from thermogait.models.scene.silhouette import Box, Flaw, Silhouette

SETTLING_TIME = 0.3  # seconds in view before a track counts; less lets flicker through
LEAST_TRACKED = 16  # pixels along the longer side that start a track
SOLIDITY = 0.06  # least area of a body over its squared size; wires and edges have less
# Seconds over which a track's velocity and size follow what is seen.
VELOCITY_MEMORY, SIZE_MEMORY = 0.4, 0.25
# Two people at one depth can be told apart again only if they pass each other briskly: at this
# many heights a second, and within this many seconds.
BRISK, LONGEST_CROSSING = 0.5, 1.5
TYPICAL_WIDTH, TYPICAL_AREA = 0.38, 0.15  # of a walker, in heights and squared heights


def member(group: Silhouette, column: float, top: float, bottom: float) -> Silhouette:
    """Someone in a group, of whom only the place is known."""
    height = bottom - top
    half, area = TYPICAL_WIDTH * height / 2, TYPICAL_AREA * height**2
    left, right = max(column - half, group.left), min(column + half, group.right)
    return Silhouette(
        group.time, group.runs, left, top, right, bottom, area, column, Flaw.OVERLAPPED
    )


@dataclass(slots=True, eq=False)
class Track:
    """One body's pass before the camera: where it was last, and where it is heading."""

    latest: Silhouette
    placed: Silhouette  # the latest that was measured, and not predicted
    alone: Silhouette  # the latest that showed it whole and by itself
    first_seen: float
    column: float  # of the middle of its box
    bottom: float
    width: float
    height: float
    extent: Box  # of its body, or of the whole group that it is in
    column_rate: float = 0.0
    bottom_rate: float = 0.0
    unseen: float = 0.0
    alone_rate: float = 0.0
    credit: float = 0.5  # seconds for which it is believed in while hidden; being seen earns more
    tallest: float = 0.0  # its greatest height of late, since a body can lose its legs for a while
    fitted_at: float = 0.0
    settled: bool = False
    sized: bool = False  # whether it has been seen whole and alone
    mixed_with: set["Track"] = field(default_factory=set)  # those it may have been swapped with
    hosts: list["Track"] = field(default_factory=list)  # those it may have been hidden in

    @classmethod
    def start(cls, seen: Silhouette) -> "Track":
        width, height = seen.right - seen.left, seen.bottom - seen.top
        return cls(
            seen,
            seen,
            seen,
            seen.time,
            (seen.left + seen.right) / 2,
            seen.bottom,
            width,
            height,
            seen.box,
            tallest=height,
        )

    @property
    def box(self) -> Box:
        half = self.width / 2
        return self.column - half, self.bottom - self.height, self.column + half, self.bottom

    def predict(self, elapsed: float) -> Box:
        """Move on by the velocity, and return the box in which the body should now be."""
        self.column += self.column_rate * elapsed
        self.bottom += self.bottom_rate * elapsed
        return self.box

    def correct(self, seen: Silhouette) -> None:
        """Take in a measured silhouette."""
        whole = seen.flaw not in (Flaw.OVERLAPPED, Flaw.CUT_OFF)
        if whole and self.sized:
            self._check_continuity(seen)
        elapsed, last = seen.time - self.placed.time, self.placed
        pull = 1 / min(VELOCITY_MEMORY + elapsed, seen.time - self.first_seen)
        self.column_rate += pull * (seen.centre - last.centre - self.column_rate * elapsed)
        pull = 1 / (3 * VELOCITY_MEMORY + elapsed)
        self.bottom_rate += pull * (seen.bottom - last.bottom - self.bottom_rate * elapsed)
        pull = elapsed / (SIZE_MEMORY + elapsed) if self.settled and self.sized else 1.0
        self.width += pull * (seen.right - seen.left - self.width)
        self.height += pull * (seen.bottom - seen.top - self.height)
        self.column, self.bottom = (seen.left + seen.right) / 2, seen.bottom
        self.tallest = max(self.tallest * (1 - 0.1 * elapsed), seen.bottom - seen.top)
        self.latest = self.placed = seen
        if whole:
            self.credit += 3 * min(elapsed, 0.2)
            self.alone, self.alone_rate, self.sized = seen, self.column_rate, True
        self.unseen = 0.0
        if not self.settled and seen.time - self.first_seen >= SETTLING_TIME:
            size = max(self.width, self.height)
            self.settled = size >= LEAST_TRACKED and seen.area > SOLIDITY * size**2

    def coast_within(self, group: Silhouette) -> None:
        """Keep going while merged with others, but stay inside their common outline."""
        half = min(self.width, group.right - group.left) / 4
        self.column = min(max(self.column, group.left + half), group.right - half)
        self.bottom = min(max(self.bottom, group.top + self.height), group.bottom)
        self.latest = member(group, self.column, self.bottom - self.height, self.bottom)
        self.unseen = 0.0

    def follow_head(self, group: Silhouette, column: float, top: float, feet: float) -> None:
        """The feet under a head may be someone else's, so a known height counts for more."""
        bottom = top + self.height + 0.05 * (feet - top - self.height) if self.sized else feet
        self.correct(member(group, column, top, min(bottom, group.bottom)))

    def passes(self, other: "Track") -> bool:
        return abs(other.column_rate - self.column_rate) > BRISK * self.height

    def touches(self, seen: Silhouette) -> bool:
        left, top, right, bottom = self.placed.box
        gap = max(seen.left - right, left - seen.right, seen.top - bottom, top - seen.bottom)
        return gap < 0.15 * self.height and seen.area > 0.03 * self.height**2

    def could_be(self, seen: Silhouette, heads: list[list[float]]) -> bool:
        """Whether close heads on a body of the usual bulk are one head and, say, a raised hand."""
        close = heads[-1][0] - heads[0][0] < 0.25 * self.height
        return (
            self.sized and close and seen.area < min(1.25 * self.alone.area, 0.24 * self.height**2)
        )

    def misfits(self, seen: Silhouette) -> bool:
        """Whether the body has suddenly changed size, as it does for a moment when it meets or
        leaves another. A change that lasts is believed.
        """
        height, parting = seen.bottom - seen.top, self.latest.flaw is Flaw.OVERLAPPED
        swollen = height > 1.25 * self.tallest
        if not (
            self.sized and self.settled and (swollen or (parting and height < 0.88 * self.height))
        ):
            self.fitted_at = seen.time
        elif not parting:
            self.fitted_at = self.latest.time
        return 0 < seen.time - self.fitted_at < SETTLING_TIME

    def note_mixing(self, group: Silhouette, others: list["Track"]) -> None:
        self.fitted_at = group.time
        for other in others:
            hidden = abs(other.column - self.column) < 0.2 * max(self.height, other.height)
            crossing = self.passes(other) and group.time - self.alone.time < LONGEST_CROSSING
            if other is not self and other.settled and self.settled and hidden and not crossing:
                self.mixed_with.add(other)

    def _check_continuity(self, seen: Silhouette) -> None:
        """Whoever comes out of a group or from behind a post should be who went in."""
        before, away = self.alone, seen.time - self.alone.time
        astray = abs(seen.centre - before.centre - self.alone_rate * away) / self.height
        resized = abs(math.log((seen.bottom - seen.top) / (before.bottom - before.top)))
        if away > 0.25 and (astray > 0.2 + 0.15 * away or resized > 0.08 + 0.08 * away):
            self.mixed_with.add(self)

    def mismatch(self, seen: Silhouette) -> float:
        """How unlike this track a body is, where over 1 is someone else."""
        lost = min(seen.time - self.placed.time, 3.0)
        # Anywhere from where it was last alone to where it would be by now is plausible.
        near, far = sorted((self.placed.centre, self.column))
        astray = max(near - seen.centre, seen.centre - far, 0) + abs(seen.centre - self.column) / 8
        resized = abs(math.log((seen.bottom - seen.top) / self.height))
        lowered = abs(seen.bottom - self.bottom) / self.height
        across = astray / self.height / (0.45 + 0.3 * lost)
        return math.hypot(across, resized / (0.25 + 0.15 * lost), lowered / (0.25 + 0.1 * lost))
