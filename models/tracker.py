"""One camera's frames in, evidence out."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from ulid import ULID

from thermogait.models.arrays import Pixels, Runs
from thermogait.models.evidence import LINGERING, LOOKS, Evidence
from thermogait.models.gait import cadence
from thermogait.models.gait.periods import Period, PeriodCutter, RecordedWalk
from thermogait.models.scene.background import Background
from thermogait.models.scene.geometry import Geometry, Optics
from thermogait.models.scene.runs import RunFinder
from thermogait.models.scene.silhouette import Flaw, Silhouette
from thermogait.models.scene.tracks import Track, Tracks

# Seconds after which something that never moved is scenery, and one that has stopped moving.
SCENERY_AFTER, STANDING_LIMIT = 5.0, 120.0


@dataclass(eq=False)
class Passage:
    """What has been gathered along one track."""

    track: Track
    cutter: PeriodCutter
    id: str = field(default_factory=lambda: str(ULID()))
    periods: list[Period] = field(default_factory=list)
    silhouettes: list[Silhouette] = field(default_factory=list)  # only if the tracker keeps them
    flaws: Counter[Flaw | None] = field(default_factory=Counter)
    reported: tuple[int, bool] = (0, False)  # looks reached, and lingering
    decided: bool = False

    @property
    def is_person(self) -> bool:
        return self.track.has_moved or bool(self.periods)

    @property
    def flaw(self) -> Flaw:
        """The main reason that there are not more periods."""
        brief = self.track.latest.time - self.track.first_seen < 2 * cadence.LONGEST
        return self.flaws.most_common(1)[0][0] or (Flaw.TOO_BRIEF if brief else Flaw.NOT_WALKING)

    def recorded(self) -> RecordedWalk:
        return RecordedWalk(self.cutter.geometry, [s for s in self.silhouettes if not s.flaw])

    def evidence(self, now: float, ended: bool) -> Evidence:
        times = self.track.first_seen, self.track.latest.time, now
        return Evidence(self.id, *times, ended, tuple(self.periods[: LOOKS[-1]]), self.flaw)


class Tracker:
    """Follows one unbroken stream of frames of one size.

    With `silhouettes` the frames are already masks. With `keep`, every passage is kept whole until
    it is collected, for enrolling and drawing; otherwise memory stays constant.
    """

    def __init__(
        self, optics: Optics, shape: tuple[int, ...], silhouettes: bool = False, keep: bool = False
    ) -> None:
        self.geometry = Geometry(optics, *shape)
        self.passages: dict[Track, Passage] = {}
        self._finished: list[Passage] = []
        self.foreground: Runs = np.empty((0, 3), np.int16)  # of the latest frame
        self._finder = RunFinder(*shape) if silhouettes else None
        self._background: Background | None = None
        self._tracks = Tracks(*shape)
        self._keep = keep
        self._time = 0.0

    def step(self, frame: Pixels, time: float) -> list[Evidence]:
        """Returns the evidence of tracks that reached a look, began to linger, or ended."""
        self._time = time
        if self._finder:
            self.foreground = self._finder.find(frame)
        elif self._background:
            self.foreground = self._background.subtract(frame, time)
        else:
            self._background = Background(frame, time)
        news: list[Evidence] = []
        for track in self._tracks.update(self.foreground, time):
            self._close(track, news)
        for track in self._tracks.open:
            if track.latest.time == time:
                self._follow(track, news)
                if time - track.moved_at > (STANDING_LIMIT if track.has_moved else SCENERY_AFTER):
                    self._absorb(frame, track.latest)
        return news

    def finish(self) -> list[Evidence]:
        """End every open track, because the stream has ended."""
        news: list[Evidence] = []
        for track in self._tracks.open:
            self._close(track, news)
        self._tracks.open.clear()
        return news

    def collect(self) -> list[Passage]:
        """Hand over the kept passages that have ended."""
        finished, self._finished = self._finished, []
        return finished

    def mark_decided(self, track_id: str) -> None:
        """The track goes on being followed, but no more work is spent on its gait."""
        for passage in self.passages.values():
            if passage.id == track_id:
                passage.decided = True

    def _follow(self, track: Track, news: list[Evidence]) -> None:
        passage = self.passages.get(track)
        if passage is None:
            passage = self.passages[track] = Passage(track, PeriodCutter(self.geometry))
        if passage.decided:
            return
        seen = track.latest
        passage.flaws[seen.flaw] += 1
        if self._keep:
            passage.silhouettes.append(seen)
        wanted = seen.flaw is None and (self._keep or len(passage.periods) < LOOKS[-1])
        periods = passage.cutter.add(seen) if wanted else []
        lingering = seen.time - track.first_seen >= LINGERING
        if periods or lingering != passage.reported[1]:
            passage.periods += periods
            reached = (sum(len(passage.periods) >= look for look in LOOKS), lingering)
            if reached != passage.reported and passage.is_person:
                passage.reported = reached
                news.append(passage.evidence(seen.time, ended=False))

    def _close(self, track: Track, news: list[Evidence]) -> None:
        passage = self.passages.pop(track)
        if passage.decided or not track.settled:
            return
        passage.periods += passage.cutter.finish()
        if passage.is_person:
            news.append(passage.evidence(self._time, ended=True))
            if self._keep:
                self._finished.append(passage)

    def _absorb(self, frame: Pixels, seen: Silhouette) -> None:
        if self._background:
            box = int(seen.left), int(seen.top), int(seen.right), int(seen.bottom)
            self._background.absorb(frame, box)
