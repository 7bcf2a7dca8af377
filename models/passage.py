"""What is gathered along one track, and when it is worth reporting."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from ulid import ULID

from thermogait.models.arrays import Pixels
from thermogait.models.evidence import LINGERING, LOOKS, Evidence
from thermogait.models.face.album import Album
from thermogait.models.gait import cadence
from thermogait.models.gait.periods import Period, PeriodCutter, RecordedWalk
from thermogait.models.scene.geometry import Geometry
from thermogait.models.scene.personhood import Bearing, Ruler
from thermogait.models.scene.silhouette import Box, Flaw, Silhouette
from thermogait.models.scene.track import Track
from thermogait.models.scene.zones import Zones, standing_in

RECHECK = 0.2  # seconds between asking whether a track has shown itself to be a person


@dataclass(frozen=True)
class Setting:
    """What all of one camera's passages share."""

    geometry: Geometry
    ruler: Ruler
    zones: Zones
    restless: Callable[[Box], bool]  # whether the scene itself keeps moving there
    keep: bool  # all silhouettes and periods; otherwise memory stays constant
    awaits_face: Callable[[float], bool]  # whether a visible camera is working at that time


class Passage:
    def __init__(self, track: Track, setting: Setting) -> None:
        self.id, self.track, self.geometry = str(ULID()), track, setting.geometry
        self.periods: list[Period] = []
        self.silhouettes: list[Silhouette] = []
        self.flaws: Counter[Flaw | None] = Counter()
        self.album = Album()
        self.entered: list[str] = []
        self.bearing = Bearing(track.latest)
        self.is_person = self.decided = False
        self._cutter: PeriodCutter | None = PeriodCutter(self.geometry)  # None once it is sealed
        self._setting = setting
        self._still: tuple[Pixels, Box] | None = None
        self._still_merit = 0.0
        self._reported, self._checked_at = (0, False, False), track.first_seen

    @property
    def flaw(self) -> Flaw:
        """The main reason that there are not more periods."""
        brief = self.track.latest.time - self.track.first_seen < 2 * cadence.LONGEST
        return self.flaws.most_common(1)[0][0] or (Flaw.TOO_BRIEF if brief else Flaw.NOT_WALKING)

    def follow(self, frame: Pixels) -> Evidence | None:
        """Take in the track's latest silhouette; returns evidence if there is news."""
        seen = self._place(self.track.latest)
        if self.track.placed.time == seen.time and seen.flaw is not Flaw.IGNORED:
            self.bearing.observe(seen)
        if self.decided:
            return None
        if self._cutter is None and seen.flaw is None:
            seen = seen._replace(flaw=Flaw.OVERLAPPED)
        self.flaws[seen.flaw] += 1
        if self._setting.keep:
            self.silhouettes.append(seen)
        if self._cutter and not seen.flaw and (self._setting.keep or len(self.periods) < LOOKS[-1]):
            self._gather(self._cutter.add(seen))
        if seen.time - self._checked_at < RECHECK:
            return None
        self._checked_at = seen.time
        if (merit := seen.area / (4 if seen.flaw else 1)) > self._still_merit:
            self._still, self._still_merit = (frame, seen.box), merit
        lingering = seen.time - self.track.first_seen >= LINGERING
        # A decision lists the zones entered, so it waits while there are more to enter.
        waiting = not lingering and (
            len(self.entered) < len(self._setting.zones.named)
            or (
                not (self.album.closed or self.album.ample) and self._setting.awaits_face(seen.time)
            )
        )
        looks = 0 if waiting else sum(len(self.periods) >= look for look in LOOKS)
        self._judge_personhood()
        if not self.is_person:
            return None
        self.album.closed |= bool(looks or (lingering and self.album.faces))
        reached = (looks, lingering, lingering and bool(self.album.faces))
        if reached == self._reported:
            return None
        self._reported = reached
        return self._evidence(seen.time, ended=False)

    def close(self, now: float) -> Evidence | None:
        if self.decided:
            return None
        self.seal()
        self._judge_personhood()
        return self._evidence(now, ended=True) if self.is_person else None

    def seal(self) -> None:
        """Gather no more, since what follows may be someone else."""
        if self._cutter and not self.decided:
            self._gather(self._cutter.finish())
        self._cutter, self.album.closed = None, True

    def start_over(self) -> None:
        """Go on gathering, but from nothing."""
        self._spoil_until(self.track.latest.time, Flaw.OVERLAPPED)
        self._cutter, self.periods, self.album = PeriodCutter(self.geometry), [], Album()
        self._still_merit = 0.0

    def shed_ghost(self, box: Box) -> None:
        """Silhouettes that touched a ghost had it in them."""
        if self._cutter and (time := self._cutter.last_within(box)) is not None:
            self._cutter.forget_until(time)
            self._spoil_until(time, Flaw.SCENE_UNKNOWN)

    def recorded(self) -> RecordedWalk:
        return RecordedWalk(self.geometry, [seen for seen in self.silhouettes if not seen.flaw])

    def _spoil_until(self, time: float, flaw: Flaw) -> None:
        self.silhouettes = [
            s._replace(flaw=s.flaw or flaw) if s.time <= time else s for s in self.silhouettes
        ]

    def _place(self, seen: Silhouette) -> Silhouette:
        size = self.geometry.rows, self.geometry.columns
        for name, polygon in self._setting.zones.named.items():
            if name not in self.entered and standing_in(polygon, seen, *size):
                self.entered.append(name)
        for polygon in self._setting.zones.ignored:
            if standing_in(polygon, seen, *size):
                return seen._replace(flaw=Flaw.IGNORED)
        return seen

    def _gather(self, periods: list[Period]) -> None:
        if periods:
            self.periods += periods
            self._checked_at = -RECHECK
            if self.is_person and not self.track.placed.flaw:
                self._setting.ruler.learn(self.track.placed)

    def _judge_personhood(self) -> None:
        setting, track, bearing = self._setting, self.track, self.bearing
        likely = track.settled and bearing.is_person(setting.ruler, bool(self.periods))
        self.is_person = likely and (
            self.is_person or bearing.went_far or not setting.restless(track.placed.box)
        )

    def _evidence(self, now: float, ended: bool) -> Evidence:
        times, periods = (
            (self.track.first_seen, self.track.latest.time, now),
            self.periods[: LOOKS[-1]],
        )
        return Evidence(
            self.id,
            *times,
            ended,
            periods,
            self.flaw,
            tuple(self.entered),
            self.album.faces,
            self._still,
        )
