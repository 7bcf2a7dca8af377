"""One camera's frames in, evidence out."""

from collections.abc import Iterator, Sequence

import numpy as np

from thermogait.models.arrays import Pixels, Runs
from thermogait.models.evidence import Evidence
from thermogait.models.face.finder import Detector, cascade
from thermogait.models.face.lookout import Lookout, Point
from thermogait.models.passage import Passage, Setting
from thermogait.models.scene.foreground import Foreground
from thermogait.models.scene.geometry import Geometry, Optics
from thermogait.models.scene.personhood import Ruler
from thermogait.models.scene.runs import RunFinder
from thermogait.models.scene.silhouette import Box
from thermogait.models.scene.track import Track
from thermogait.models.scene.tracks import Tracks
from thermogait.models.scene.zones import Zones

STANDING_LIMIT = 300.0  # seconds that a person may keep still before they can become scenery
BENEFIT_OF_DOUBT = 5.0  # the same, for something that only stands as a person does
PAIRED = 0.7  # seconds between a visible frame and the thermal one that places its heads
GHOST_SHARE = 0.15  # of a body's area; a smaller ghost has not spoilt its silhouettes


class Tracker:
    """Follows one unbroken stream of frames of one size.

    With `silhouettes` the frames are already masks. With `keep`, every person's passage is kept
    whole until it is collected, for enrolling and drawing. `points` line a visible camera up.
    """

    def __init__(
        self, optics: Optics, shape: tuple[int, ...], zones: Zones | None = None,
        silhouettes: bool = False, keep: bool = False,
        points: Sequence[Point] = (), detector: Detector = cascade,
    ) -> None:  # fmt: skip
        self.geometry = Geometry(optics, *shape)
        self.passages: dict[Track, Passage] = {}
        self.foreground: Runs = np.empty((0, 3), np.int16)  # of the latest frame
        self._finder = RunFinder(*shape) if silhouettes else None
        self._scene, self._tracks = Foreground(self._people), Tracks(*shape)
        self._lookout = Lookout(self.geometry, points, detector)
        self._setting = Setting(
            self.geometry,
            Ruler(self.geometry),
            zones or Zones(),
            self._scene.restless,
            keep,
            self._lookout.working,
        )
        self._finished: list[Passage] = []
        self._time = 0.0

    @property
    def tampered(self) -> str | None:
        """Either "moved" or "covered", if the latest frame showed that of the camera."""
        return self._scene.tampered

    def step(self, frame: Pixels, time: float) -> list[Evidence]:
        """Returns the evidence of tracks that reached a look, began to linger, or ended."""
        self._time = time
        runs = self._finder.find(frame) if self._finder else self._scene.find(frame, time)
        if runs is None:
            return self.finish() if self.tampered else []
        self.foreground = runs
        news = self._close(self._tracks.update(runs, time))
        for track in self._tracks.open:
            if track not in self.passages:
                self.passages[track] = Passage(track, self._setting)
        ghosts = self._scene.ghosts.tolist()
        for track, passage in self.passages.items():
            while track.hosts and track.settled:  # their silhouettes so far were of two people
                if host := self.passages.get(track.hosts.pop()):
                    host.start_over()
            if track.mixed_with:
                self._keep_apart(track)
            if track.latest.time == time and (evidence := passage.follow(frame)):
                news.append(evidence)
            for left, top, right, bottom, area in ghosts:
                if area > GHOST_SHARE * track.placed.area:
                    passage.shed_ghost((left, top, right, bottom))
        return news

    def see(self, picture: Pixels, time: float) -> None:
        """Take in a frame of the visible camera, whose time is on the thermal one's clock."""
        if not (self.passages and self._lookout.admit(picture, time)):
            return
        for track, passage in self.passages.items():
            seen, album = track.latest, passage.album
            if passage.decided or album.closed or track.unseen or abs(time - seen.time) > PAIRED:
                continue
            others = [each.latest for each in self.passages if each is not track and each.settled]
            moved = track.column_rate * (time - seen.time)
            if passage.is_person and (face := self._lookout.face_of(seen, moved, others, picture)):
                album.add(face)

    def finish(self) -> list[Evidence]:
        """End every open track, because the stream or its scene has ended."""
        ended, self._tracks.open = self._tracks.open, []
        self.foreground = self.foreground[:0]
        return self._close(ended)

    def collect(self) -> list[Passage]:
        """Hand over the kept passages that have ended."""
        finished, self._finished = self._finished, []
        return finished

    def mark_decided(self, track_id: str) -> None:
        """The track goes on being followed, but no more work is spent on its gait."""
        for passage in self.passages.values():
            if passage.id == track_id:
                passage.decided = True

    def _keep_apart(self, track: Track) -> None:
        """Tracks that may have swapped people must not add one's periods to the other's.

        If none has evidence yet they start afresh. Otherwise each keeps what it has, since a
        fresh start could name one person twice and leave the other unreported.
        """
        group = [
            self.passages[each] for each in {track, *track.mixed_with} if each in self.passages
        ]
        for passage in group:
            passage.seal()
            passage.track.mixed_with.discard(track)
        if not any(passage.periods for passage in group):
            for passage in group:
                passage.start_over()
        track.mixed_with.clear()

    def _close(self, tracks: list[Track]) -> list[Evidence]:
        news = []
        for track in tracks:
            passage = self.passages.pop(track)
            if evidence := passage.close(self._time):
                news.append(evidence)
                if self._setting.keep:
                    self._finished.append(passage)
        return news

    def _people(self) -> Iterator[Box]:
        for track, passage in self.passages.items():
            still_for = self._time - (passage.bearing.moved_at or track.first_seen)
            limit = (
                STANDING_LIMIT if passage.is_person else BENEFIT_OF_DOUBT * passage.bearing.stands
            )
            if track.settled and not track.unseen and still_for < limit:
                yield track.extent
