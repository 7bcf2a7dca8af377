"""Following bodies from frame to frame."""

import math
from collections import Counter

import numpy as np

from thermogait.models.arrays import Runs
from thermogait.models.scene.bodies import AREA, find_bodies
from thermogait.models.scene.heads import find_heads
from thermogait.models.scene.personhood import UPRIGHT
from thermogait.models.scene.silhouette import LEAST_HEIGHT, Flaw, Silhouette
from thermogait.models.scene.track import LEAST_TRACKED, SETTLING_TIME, Track, member

ABSENCE = 1.0  # seconds unseen that end a track; more bridges wider posts, and decides later
SHUTTER_GAP = 0.25  # seconds between frames beyond which the camera paused, and tracks do not age
LONGEST_HIDDEN = 5.0  # seconds for which someone may be taken to be behind another
MOST_TRACKS = 32
SLIGHT = 0.1  # share of a body below which another track in it is a speck, and not company
HEAD_REACH = 0.25  # heights from where a track expects its head

_NO_TRACKS = np.empty((0, 4))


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
            tracks.sort(key=lambda track: (not track.settled, -track.placed.area))
        expected = np.array([track.predict(elapsed) for track in tracks]) if tracks else _NO_TRACKS
        table, ordered, found = find_bodies(runs, expected, sum(t.settled for t in tracks))

        rows, ended = table.tolist(), []
        owners: list[list[Track]] = [[] for _ in rows]
        for track, body in zip(tracks, found.tolist(), strict=True):
            if (
                body >= 0
                and owners[body]
                and not track.settled
                and track.latest.flaw is not Flaw.OVERLAPPED
            ):
                ended.append(track)  # it was a loose piece of another body
            elif body >= 0 and (not owners[body] or track.placed.area > SLIGHT * rows[body][AREA]):
                owners[body].append(track)
        bodies = [
            (self._silhouette(row, ordered), own)
            for row, own in zip(rows, owners, strict=True)
            if own or max(row[2] - row[0], row[3] - row[1]) >= LEAST_TRACKED
        ]
        if not all(own for _, own in bodies):
            self._adopt(bodies)
        for seen, own in bodies:
            for track in own:
                track.extent = seen.box
            heads = self._heads(seen)
            if len(own) > 1 or (len(heads) > 1 and not (own and own[0].could_be(seen, heads))):
                self._share(seen, own, heads)
            elif own and own[0].misfits(seen):
                own[0].coast_within(seen)
            elif own:
                own[0].correct(seen)
            else:
                self._start(seen)

        for track in tracks:
            if track.latest.time != time and track not in ended:
                track.unseen += min(elapsed, SHUTTER_GAP)
                if track.unseen >= (ABSENCE if track.settled else SETTLING_TIME / 2):
                    ended.append(track)
        for track in ended:
            tracks.remove(track)
        return ended

    def _start(self, seen: Silhouette) -> None:
        if len(self.open) < MOST_TRACKS:
            track = Track.start(seen)
            if seen.left > 0 and seen.right < self._columns:
                track.hosts = [
                    other for other in self.open if other.settled and other.touches(seen)
                ]
            self.open.append(track)

    def _heads(self, seen: Silhouette) -> list[list[float]]:
        left, top, right, bottom = map(int, seen.box)
        if bottom - top < LEAST_HEIGHT or 4 * (right - left) < bottom - top:
            return []
        heads: list[list[float]] = find_heads(seen.runs, left, top, right, bottom).tolist()
        return heads

    def _share(self, group: Silhouette, tracks: list[Track], heads: list[list[float]]) -> None:
        """Within a group each track follows its head, and a head with no track is a newcomer."""
        pairs = sorted(
            (math.hypot(x - track.column, y - track.box[1]) / track.height, h, t)
            for h, (x, y, _) in enumerate(heads)
            for t, track in enumerate(tracks)
        )
        spare, lost = set(range(len(heads))), set(range(len(tracks)))
        # Where two are passing, one head could be either's, and their velocities know better.
        rivals = Counter(h for distance, h, _ in pairs if distance < HEAD_REACH)

        def passing(track: Track) -> bool:
            return track.sized and any(track.passes(other) for other in tracks)

        for distance, h, t in pairs:
            # A track that has held the whole group so far takes whichever head is nearest.
            clear = distance < HEAD_REACH and (rivals[h] == 1 or not passing(tracks[t]))
            if h in spare and t in lost and (clear or len(tracks) == 1):
                spare.remove(h)
                lost.remove(t)
                tracks[t].follow_head(group, *heads[h])
        for track in (tracks[t] for t in lost):
            if track.settled and group.time - track.placed.time < min(track.credit, LONGEST_HIDDEN):
                track.coast_within(group)
        for track in tracks:
            track.note_mixing(group, tracks)
        if len(heads) > len(tracks):
            for h in sorted(spare):
                self._start(member(group, *heads[h]))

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
        left, top, right, bottom, area, centre, first, end = row
        height, flaw = bottom - top, None
        if left <= 0 or top <= 0 or right >= self._columns or bottom >= self._rows:
            flaw = Flaw.CUT_OFF
        elif height < UPRIGHT * (right - left):
            flaw = Flaw.NOT_UPRIGHT
        elif height < LEAST_HEIGHT:
            flaw = Flaw.TOO_SMALL
        own = runs[int(first) : int(end)]
        return Silhouette(self._time, own, left, top, right, bottom, area, centre, flaw)
