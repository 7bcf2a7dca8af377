"""Cutting a walk into gait periods, as its silhouettes arrive."""

import hashlib
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from thermogait.models.arrays import Floats
from thermogait.models.gait import cadence
from thermogait.models.gait.spectrum import GRID, describe
from thermogait.models.gait.volume import apparent_lean, silhouette_volume
from thermogait.models.scene.geometry import Geometry
from thermogait.models.scene.silhouette import Box, Silhouette
from thermogait.models.scene.trajectory import Trajectory

FIRST_WAIT = 3.0  # seconds of walking before the first periods are cut
WAIT = 1.1  # seconds between later cuts
# Seconds of context kept before a period and awaited after it, for its curvature and its length.
BEFORE, AFTER = 1.2, 0.8
LONGEST_GAP = 1.0  # seconds without a silhouette that break a walk in two
# Shares of a period without a frame: the widest that is mended with frames from the periods before
# and after, and the widest that may remain.
WIDEST_MENDED, WIDEST_HOLE = 0.55, 0.26
LEAST_SPEED = 0.3  # metres a second
# Autocorrelation below which legs swing in no rhythm. It is asked for only within 30 degrees of
# the side view, since from elsewhere a true rhythm can be fainter still.
LEAST_REPETITION = 0.1


@dataclass(frozen=True)
class Period:
    """Two steps, described at their middle. Seconds, metres and degrees."""

    start: float
    duration: float
    x: float
    z: float
    speed: float
    heading: float
    tilt: float
    view: float  # the heading relative to the line of sight
    stature: float | None
    spectrum: Floats


@dataclass(frozen=True)
class Steps:
    """How silhouettes become a spectrum. The paper's own choices are another set of these."""

    grid: tuple[int, int] = GRID
    correct_tilt: bool = True
    outline: Callable[[Sequence[Silhouette], Trajectory], Floats] = lambda _, path: path.outline
    find_period: Callable[[Floats, Floats], tuple[float, float]] = cadence.find_period
    describe: Callable[[Floats, Floats, float], Floats] = describe


OURS = Steps()


class PeriodCutter:
    """Takes one track's flawless silhouettes in order. A period starts at every step."""

    def __init__(self, geometry: Geometry, steps: Steps = OURS) -> None:
        self.geometry, self._steps = geometry, steps
        self._held: list[Silhouette] = []
        self._starts: list[float] = []  # of the next two periods, once the first length is known
        self._due = self._covered = 0.0

    def add(self, seen: Silhouette) -> list[Period]:
        """Returns the periods that this silhouette completes."""
        periods = []
        if self._held and seen.time - self._held[-1].time > LONGEST_GAP:
            periods = self.finish()
        if not self._held:
            self._starts, self._covered = [seen.time], seen.time
            self._due = seen.time + FIRST_WAIT
        self._held.append(seen)
        if seen.time >= self._due:
            periods = self._cut(final=False)
            self._due = seen.time + WAIT
            self._held = [each for each in self._held if each.time >= self._starts[0] - BEFORE]
        return periods

    def forget_until(self, time: float) -> None:
        """Drop silhouettes up to that time, which have turned out to be spoilt."""
        self._held = [seen for seen in self._held if seen.time > time]
        if self._held and self._starts[0] <= time:
            self._starts = [self._held[0].time]

    def last_within(self, box: Box) -> float | None:
        """The time of the latest silhouette, of those not yet cut, that overlaps the box."""
        left, top, right, bottom = box
        times = (
            seen.time
            for seen in self._held
            if seen.left <= right
            and left <= seen.right
            and seen.top <= bottom
            and top <= seen.bottom
        )
        return max(times, default=None)

    def finish(self) -> list[Period]:
        """Returns the periods that were still waiting for their context."""
        periods = self._cut(final=True)
        self._held = []
        return periods

    def _cut(self, final: bool) -> list[Period]:
        held = self._held
        if len(held) < 6 or held[-1].time - held[0].time < cadence.SHORTEST:
            return []
        path = Trajectory.of(held, self.geometry)
        steps = self._steps
        lean = apparent_lean(path.tilt, path.view) * steps.correct_tilt
        lean += self.geometry.keystone(path.outline[:, 0], path.outline[:, 1])
        volume = silhouette_volume(held, steps.outline(held, path), lean, steps.grid)
        duration, repetition = steps.find_period(path.times, volume)

        end = held[-1].time + (held[-1].time - held[-2].time if final else -AFTER)
        if len(self._starts) == 1:
            self._starts.append(self._starts[0] + duration / 2)
        starts = []
        while self._starts[0] + duration <= end:
            starts.append(self._starts.pop(0))
            self._covered = starts[-1] + duration
            self._starts.append(self._covered)
        if final and end - self._covered > duration / 6:  # the last frames are evidence too
            starts.append(max(end - duration, held[0].time))
        side_on = abs(np.sin(path.view)).mean() > math.cos(math.radians(30))
        if side_on and repetition < LEAST_REPETITION:
            return []
        periods = (_period(path, volume, start, duration, steps) for start in starts)
        return [period for period in periods if period is not None]


def _period(
    path: Trajectory, volume: Floats, start: float, duration: float, steps: Steps
) -> Period | None:
    first, middle, end = path.times.searchsorted((start, start + duration / 2, start + duration))
    if end - first < 3 or middle == len(path.times) or path.speed[middle] < LEAST_SPEED:
        return None
    phases, frames = (path.times[first:end] - start) / duration, volume[first:end]
    hole, after = _widest_hole(phases)
    if 2.5 / len(phases) < hole <= WIDEST_MENDED:
        every = (path.times - start) / duration % 1
        chosen = np.union1d(np.arange(first, end), np.flatnonzero((every - after) % 1 < hole))
        chosen = chosen[np.argsort(every[chosen])]
        phases, frames = every[chosen], volume[chosen]
        hole, _ = _widest_hole(phases)
    if hole > WIDEST_HOLE:
        return None
    view = math.degrees(path.view[middle]) % 360
    x, z = path.place[middle].tolist()
    return Period(
        start=start,
        duration=duration,
        x=x,
        z=z,
        speed=float(path.speed[middle]),
        heading=math.degrees(path.heading[middle]) % 360,
        tilt=math.degrees(path.tilt[middle]),
        view=view,
        stature=path.stature,
        spectrum=steps.describe(frames, phases, view),
    )


def _widest_hole(phases: Floats) -> tuple[float, float]:
    """Its width, and the phase at which it begins."""
    holes = np.append(phases[1:], phases[0] + 1) - phases
    widest = holes.argmax()
    return float(holes[widest]), float(phases[widest])


@dataclass(frozen=True)
class RecordedWalk:
    """One track's flawless silhouettes, from which any method can start again."""

    geometry: Geometry
    silhouettes: Sequence[Silhouette]

    @cached_property
    def periods(self) -> list[Period]:
        return cut_periods(self.silhouettes, self.geometry)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(
            b"".join(seen.runs.tobytes() for seen in self.silhouettes)
        ).hexdigest()


def cut_periods(
    silhouettes: Iterable[Silhouette], geometry: Geometry, steps: Steps = OURS
) -> list[Period]:
    """All periods of a finished walk."""
    cutter = PeriodCutter(geometry, steps)
    return [period for seen in silhouettes for period in cutter.add(seen)] + cutter.finish()


def disjoint(periods: Sequence[Period]) -> list[Period]:
    """The earliest periods that do not overlap; these are the ones that users see counted."""
    chosen: list[Period] = []
    for period in periods:
        if not chosen or period.start >= chosen[-1].start + chosen[-1].duration - 1e-6:
            chosen.append(period)
    return chosen
