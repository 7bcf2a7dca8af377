"""Following bodies from frame to frame."""

from dataclasses import dataclass

import numpy as np

from thermogait.models.arrays import Runs
from thermogait.models.scene.bodies import find_bodies
from thermogait.models.scene.silhouette import LEAST_HEIGHT, Flaw, Silhouette

SETTLING_TIME = 0.3  # seconds in view before a track counts; less lets flicker through
ABSENCE = 1.0  # seconds unseen that end a track; more bridges wider posts, and decides later
SHUTTER_GAP = 0.25  # seconds between frames beyond which the camera paused, and tracks do not age
LEAST_TRACKED = 16  # pixels of height that start a track
SOLIDITY = 0.08  # least area of a body over its squared height; wires and edges have less
MOVEMENT = 0.25  # heights by which a body shifts before it has moved
MOST_TRACKS = 32
# Seconds over which a track's velocity and size follow what is seen.
VELOCITY_MEMORY, SIZE_MEMORY = 0.4, 0.25

_NO_TRACKS = np.empty((0, 4))


@dataclass(slots=True, eq=False)
class Track:
    """One body's pass before the camera: where it was last, and where it is heading."""

    latest: Silhouette
    first_seen: float
    column: float  # of the middle of its box
    bottom: float
    width: float
    height: float
    rest: Silhouette  # as it was when it last had moved
    has_moved: bool = False
    column_rate: float = 0.0
    bottom_rate: float = 0.0
    unseen: float = 0.0
    settled: bool = False

    @classmethod
    def start(cls, seen: Silhouette) -> "Track":
        width, height = seen.right - seen.left, seen.bottom - seen.top
        column = (seen.left + seen.right) / 2
        return cls(seen, seen.time, column, seen.bottom, width, height, rest=seen)

    @property
    def moved_at(self) -> float:
        return self.rest.time

    def predict(self, elapsed: float) -> tuple[float, float, float, float]:
        """Move on by the velocity, and return the box in which the body should now be."""
        self.column += self.column_rate * elapsed
        self.bottom += self.bottom_rate * elapsed
        half = self.width / 2
        return self.column - half, self.bottom - self.height, self.column + half, self.bottom

    def correct(self, seen: Silhouette) -> None:
        """Take in a silhouette that shows this body alone."""
        elapsed, last = seen.time - self.latest.time, self.latest
        if last.flaw is not Flaw.OVERLAPPED:
            pull = 1 / min(VELOCITY_MEMORY + elapsed, seen.time - self.first_seen)
            self.column_rate += pull * (seen.centre - last.centre - self.column_rate * elapsed)
            self.bottom_rate += (seen.bottom - last.bottom - self.bottom_rate * elapsed) / (
                3 * VELOCITY_MEMORY + elapsed
            )
        pull = elapsed / (SIZE_MEMORY + elapsed) if self.settled else 1.0
        self.width += pull * (seen.right - seen.left - self.width)
        self.height += pull * (seen.bottom - seen.top - self.height)
        self.column, self.bottom = (seen.left + seen.right) / 2, seen.bottom
        self.latest, self.unseen = seen, 0.0
        if not self.settled and seen.time - self.first_seen >= SETTLING_TIME:
            self.settled = self.height >= LEAST_TRACKED and seen.area > SOLIDITY * self.height**2
        rest, far = self.rest, MOVEMENT * self.height
        # Both sides have to shift, or a thing that flickers in place would seem to move.
        sides = 2 * min(abs(seen.left - rest.left), abs(seen.right - rest.right))
        across = min(abs(seen.centre - rest.centre), sides)
        along = min(abs(seen.bottom - rest.bottom), abs(seen.area - rest.area) / self.width)
        if self.settled and (across > far or along > far):
            self.rest, self.has_moved = seen, True

    def coast_within(self, group: Silhouette) -> None:
        """Keep going while merged with others, but stay inside their common outline."""
        half = min(self.width, group.right - group.left) / 4
        self.column = min(max(self.column, group.left + half), group.right - half)
        self.bottom = min(max(self.bottom, group.top + self.height), group.bottom)
        self.latest, self.unseen = group._replace(flaw=Flaw.OVERLAPPED), 0.0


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
        if not tracks and len(runs) < LEAST_TRACKED // 2:
            return []
        if len(tracks) > 1:
            tracks.sort(key=lambda track: not track.settled)
        expected = np.array([track.predict(elapsed) for track in tracks]) if tracks else _NO_TRACKS
        table, ordered, owned = find_bodies(runs, expected, sum(t.settled for t in tracks))

        claims: dict[int, list[Track]] = {}
        ended = []
        for track, body in zip(tracks, owned.tolist(), strict=True):
            if body < 0:
                track.unseen += min(elapsed, SHUTTER_GAP)
                if track.unseen >= (ABSENCE if track.settled else SETTLING_TIME / 2):
                    ended.append(track)
            elif body in claims and not track.settled:
                ended.append(track)  # it was a loose piece of another body
            else:
                claims.setdefault(body, []).append(track)
        for track in ended:
            tracks.remove(track)

        for body, row in enumerate(table.tolist()):
            left, top, right, bottom, area, centre, first, end = row
            owners = claims.get(body)
            if not owners and (bottom - top < LEAST_TRACKED or len(tracks) >= MOST_TRACKS):
                continue
            flaw = self._flaw(left, top, right, bottom)
            own_runs = ordered[int(first) : int(end)]
            seen = Silhouette(time, own_runs, left, top, right, bottom, area, centre, flaw)
            if not owners:
                tracks.append(Track.start(seen))
            elif len(owners) == 1:
                owners[0].correct(seen)
            else:
                for track in owners:
                    track.coast_within(seen)
        return ended

    def _flaw(self, left: float, top: float, right: float, bottom: float) -> Flaw | None:
        if left <= 0 or top <= 0 or right >= self._columns or bottom >= self._rows:
            return Flaw.CUT_OFF
        return Flaw.TOO_SMALL if bottom - top < LEAST_HEIGHT else None
