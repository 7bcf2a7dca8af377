"""Following bodies from frame to frame."""

import math
from dataclasses import dataclass, field

import numpy as np

from thermogait.models.arrays import Runs
from thermogait.models.scene.bodies import find_bodies
from thermogait.models.scene.personhood import UPRIGHT
from thermogait.models.scene.silhouette import LEAST_HEIGHT, Box, Flaw, Silhouette

SETTLING_TIME = 0.3  # seconds in view before a track counts; less lets flicker through
ABSENCE = 1.0  # seconds unseen that end a track; more bridges wider posts, and decides later
SHUTTER_GAP = 0.25  # seconds between frames beyond which the camera paused, and tracks do not age
LEAST_TRACKED = 16  # pixels along the longer side that start a track
SOLIDITY = 0.06  # least area of a body over its squared size; wires and edges have less
MOST_TRACKS = 32
TWO_HEADS = 0.07  # heights of gap that part two heads, and not one with a hole in it
# Seconds over which a track's velocity and size follow what is seen.
VELOCITY_MEMORY, SIZE_MEMORY = 0.4, 0.25
# Two people at one depth can be told apart again only if they pass each other briskly: at this
# many heights a second, and within this many seconds.
BRISK, LONGEST_CROSSING = 0.5, 1.5

_NO_TRACKS = np.empty((0, 4))


@dataclass(slots=True, eq=False)
class Track:
    """One body's pass before the camera: where it was last, and where it is heading."""

    latest: Silhouette
    alone: Silhouette  # the latest that showed nobody else
    first_seen: float
    column: float  # of the middle of its box
    bottom: float
    width: float
    height: float
    column_rate: float = 0.0
    bottom_rate: float = 0.0
    unseen: float = 0.0
    settled: bool = False
    mixed_with: set["Track"] = field(default_factory=set)  # those it may have been swapped with

    @classmethod
    def start(cls, seen: Silhouette) -> "Track":
        width, height = seen.right - seen.left, seen.bottom - seen.top
        return cls(seen, seen, seen.time, (seen.left + seen.right) / 2, seen.bottom, width, height)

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
        """Take in a silhouette that shows this body alone."""
        elapsed, last = seen.time - self.alone.time, self.alone
        pull = 1 / min(VELOCITY_MEMORY + elapsed, seen.time - self.first_seen)
        self.column_rate += pull * (seen.centre - last.centre - self.column_rate * elapsed)
        pull = 1 / (3 * VELOCITY_MEMORY + elapsed)
        self.bottom_rate += pull * (seen.bottom - last.bottom - self.bottom_rate * elapsed)
        pull = elapsed / (SIZE_MEMORY + elapsed) if self.settled else 1.0
        self.width += pull * (seen.right - seen.left - self.width)
        self.height += pull * (seen.bottom - seen.top - self.height)
        self.column, self.bottom = (seen.left + seen.right) / 2, seen.bottom
        self.latest = self.alone = seen
        self.unseen = 0.0
        if not self.settled and seen.time - self.first_seen >= SETTLING_TIME:
            size = max(self.width, self.height)
            self.settled = size >= LEAST_TRACKED and seen.area > SOLIDITY * size**2

    def coast_within(self, group: Silhouette, others: list["Track"]) -> None:
        """Keep going while merged with others, but stay inside their common outline."""
        half = min(self.width, group.right - group.left) / 4
        self.column = min(max(self.column, group.left + half), group.right - half)
        self.bottom = min(max(self.bottom, group.top + self.height), group.bottom)
        self.latest, self.unseen = group._replace(flaw=Flaw.OVERLAPPED), 0.0
        for other in others:
            alike = other is not self and abs(other.height - self.height) < 0.1 * self.height
            hidden = group.right - group.left < 0.7 * (self.width + other.width)
            brisk = abs(other.column_rate - self.column_rate) > BRISK * self.height
            if alike and hidden and not (brisk and group.time - self.alone.time < LONGEST_CROSSING):
                self.mixed_with.add(other)

    def mismatch(self, seen: Silhouette) -> float:
        """How unlike this track a body is, where over 1 is someone else."""
        lost = min(seen.time - self.alone.time, 3.0)
        # Anywhere from where it was last alone to where it would be by now is plausible.
        near, far = sorted((self.alone.centre, self.column))
        astray = max(near - seen.centre, seen.centre - far, 0) + abs(seen.centre - self.column) / 8
        resized = abs(math.log((seen.bottom - seen.top) / self.height))
        lowered = abs(seen.bottom - self.bottom) / self.height
        across = astray / self.height / (0.45 + 0.3 * lost)
        return math.hypot(across, resized / (0.25 + 0.15 * lost), lowered / (0.25 + 0.1 * lost))


class Tracks:
    """The open tracks of one camera."""

    def __init__(self, rows: int, columns: int) -> None:
        self.open: list[Track] = []
        self._rows, self._columns = rows, columns
        self._time = 0.0

    def update(self, runs: Runs, time: float) -> list[Track]:
        """Give each track its silhouette in this frame; returns the tracks that ended."""
        elapsed, self._time = time - self._time, time
        tracks = self.open
        if not tracks and len(runs) < 4:
            return []
        if len(tracks) > 1:
            tracks.sort(key=lambda track: not track.settled)
        expected = np.array([track.predict(elapsed) for track in tracks]) if tracks else _NO_TRACKS
        table, ordered, found = find_bodies(runs, expected, sum(t.settled for t in tracks))

        rows, ended = table.tolist(), []
        owners: list[list[Track]] = [[] for _ in rows]
        for track, body in zip(tracks, found.tolist(), strict=True):
            if body >= 0 and owners[body] and not track.settled:
                ended.append(track)  # it was a loose piece of another body
            elif body >= 0:
                owners[body].append(track)
        bodies = [
            (self._silhouette(row, ordered), own)
            for row, own in zip(rows, owners, strict=True)
            if own or max(row[2] - row[0], row[3] - row[1]) >= LEAST_TRACKED
        ]
        if not all(own for _, own in bodies):
            self._adopt(bodies)
        for seen, own in bodies:
            if len(own) == 1:
                own[0].correct(seen)
            elif own:
                for track in own:
                    track.coast_within(seen, own)
            elif len(tracks) < MOST_TRACKS:
                tracks.append(Track.start(seen))

        for track in tracks:
            if track.latest.time != time and track not in ended:
                track.unseen += min(elapsed, SHUTTER_GAP)
                if track.unseen >= (ABSENCE if track.settled else SETTLING_TIME / 2):
                    ended.append(track)
        for track in ended:
            tracks.remove(track)
        return ended

    def _adopt(self, bodies: list[tuple[Silhouette, list[Track]]]) -> None:
        """A body with no track may be someone who was lost, or who has just left a group."""
        homes = {track: own for _, own in bodies for track in own}
        for seen, own in bodies[:MOST_TRACKS]:
            if own:
                continue
            free = [t for t in self.open if t.settled and len(homes.get(t, ())) != 1]
            best = min(free, key=lambda track: track.mismatch(seen), default=None)
            if best and best.mismatch(seen) < 1 and not self._has_left(best):
                if best in homes:
                    homes[best].remove(best)
                own.append(best)
                homes[best] = own

    def _has_left(self, track: Track) -> bool:
        """Whoever comes in where someone has gone out of the picture is someone else."""
        return track.unseen > 0 and track.latest.flaw is Flaw.CUT_OFF

    def _silhouette(self, row: list[float], runs: Runs) -> Silhouette:
        left, top, right, bottom, area, centre, parting, first, end = row
        height, flaw = bottom - top, None
        if left <= 0 or top <= 0 or right >= self._columns or bottom >= self._rows:
            flaw = Flaw.CUT_OFF
        elif height < UPRIGHT * (right - left):
            flaw = Flaw.NOT_UPRIGHT
        elif height < LEAST_HEIGHT:
            flaw = Flaw.TOO_SMALL
        elif parting > TWO_HEADS * height:
            flaw = Flaw.OVERLAPPED
        own = runs[int(first) : int(end)]
        return Silhouette(self._time, own, left, top, right, bottom, area, centre, parting, flaw)
