"""The method of Makihara et al. as they published it, for comparison."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from thermogait.models.arrays import Floats
from thermogait.models.gait.periods import Period, RecordedWalk, Steps, cut_periods, disjoint
from thermogait.models.gait.spectrum import harmonics
from thermogait.models.gait.view_model import ALL_HEADINGS, HEADING_STEP
from thermogait.models.scene.bodies import label_pieces
from thermogait.models.scene.geometry import Geometry, Optics
from thermogait.models.scene.silhouette import Silhouette
from thermogait.models.scene.trajectory import Trajectory
from thermogait.models.synthetic.population import Shot
from thermogait.models.synthetic.silhouettes import Damage
from thermogait.models.synthetic.walker import Walker

SHORTEST, LONGEST = 20 / 30, 40 / 30  # seconds; the paper's shifts of 20 to 40 frames
TRAINING_PEOPLE = 20


def _own_height(silhouettes: Sequence[Silhouette], path: Trajectory) -> Floats:
    return np.column_stack((path.outline[:, 0], [(seen.top, seen.bottom) for seen in silhouettes]))


def _best_shift(times: Floats, volume: Floats) -> tuple[float, float]:
    interval, rows = float(np.median(np.diff(times))), volume.reshape(len(volume), -1)
    products = rows @ rows.T
    energy = products.diagonal()
    shifts = range(round(SHORTEST / interval), min(round(LONGEST / interval) + 1, len(rows) - 1))
    found = [(products.trace(n) / np.sqrt(energy[n:].sum() * energy[:-n].sum()), n) for n in shifts]
    correlation, shift = max(found, default=(0.0, len(rows)))
    return shift * interval, float(correlation)


def _amplitudes(volume: Floats, phases: Floats, view: float) -> Floats:
    spectrum = harmonics(volume.reshape(len(volume), -1), phases, 3)
    return np.asarray(np.hypot(spectrum[:, 0], spectrum[:, 1]).ravel())


PAPER = Steps((30, 20), True, _own_height, _best_shift, _amplitudes)


def paper_periods(walk: RecordedWalk, correct_tilt: bool = True) -> list[Period]:
    """From the largest region of each frame alone, and with no overlap."""
    regions = ((seen.time, seen.runs[label_pieces(seen.runs)[0] == 0]) for seen in walk.silhouettes)
    largest = [Silhouette.of(time, runs) for time, runs in regions if len(runs)]
    return disjoint(cut_periods(largest, walk.geometry, replace(PAPER, correct_tilt=correct_tilt)))


@cache
def _view_matrices() -> Floats:
    """P(heading) of eq. 5, as (headings, features, rank), from simulated people."""
    rng, shot = np.random.default_rng(0), Shot(Geometry(Optics(), 240, 320), 7, 30)

    def spectrum(walker: Walker, heading: int) -> Floats:
        while True:
            walk = shot.crossing(walker, HEADING_STEP * heading, 1.8, rng)
            if periods := paper_periods(shot.record(walk, Damage(jitter=0.2), rng)):
                return periods[0].spectrum

    walkers = [Walker.random(rng) for _ in range(TRAINING_PEOPLE)]
    table = [np.concatenate([spectrum(w, h) for h in range(ALL_HEADINGS)]) for w in walkers]
    left, sizes, _ = np.linalg.svd(np.transpose(table), full_matrices=False)
    return np.asarray(left * sizes).reshape(ALL_HEADINGS, -1, TRAINING_PEOPLE)


def _heading(period: Period) -> int:
    return round(period.view / HEADING_STEP) % ALL_HEADINGS


class PaperGallery:
    """Scores are negative Euclidean distances. The paper sets no threshold."""

    def __init__(self, people: Mapping[str, Sequence[Sequence[Period]]]) -> None:
        self._people = [[period for walk in walks for period in walk] for walks in people.values()]
        self._transformed: dict[int, list[Floats]] = {}

    def period_scores(self, periods: Sequence[Period]) -> Floats:
        def least(period: Period) -> list[float]:
            people = self._at(_heading(period))
            return [np.linalg.norm(own - period.spectrum, axis=1).min() for own in people]

        return -np.array(list(map(least, periods)))

    def _at(self, heading: int) -> list[Floats]:
        if heading not in self._transformed:
            self._transformed[heading] = [_transform(own, heading) for own in self._people]
        return self._transformed[heading]


def _transform(periods: Sequence[Period], heading: int) -> Floats:
    """A person's own periods near the heading, or else what eq. 7 makes of the rest."""
    near = [p.spectrum for p in periods if (_heading(p) - heading + 1) % ALL_HEADINGS <= 2]
    if near:
        return np.array(near)
    matrices = _view_matrices()
    known = np.concatenate([matrices[_heading(period)] for period in periods])
    spectra = np.concatenate([period.spectrum for period in periods])
    identity = np.linalg.solve(known.T @ known, known.T @ spectra)
    return np.asarray(matrices[heading] @ identity)[None]
