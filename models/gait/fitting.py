"""Fits the view model's linear maps to people who were seen at several headings."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from thermogait.models.arrays import Floats, Ints
from thermogait.models.gait.view_model import HEADING_STEP, HEADINGS, PARTS, ViewModel, unmirrored

COMPONENTS = 160  # principal components kept of each part
DIRECTIONS = 32  # in which two headings are compared, for each part
# Scatter added in every direction, as a share of a person's mean scatter. It stands for the ways
# in which real people vary and simulated ones do not.
RIDGE = 0.05
NEIGHBOURS = 1  # headings on each side that share a map's training, since headings are measured

_NEAR = abs(np.arange(HEADINGS)[:, None] - np.arange(HEADINGS)) <= NEIGHBOURS


@dataclass(frozen=True)
class Cohort:
    """Periods of a group of people, one a row. People and walks are numbered in rising order."""

    spectra: Floats
    views: Floats
    people: Ints
    walks: Ints
    weight: float = 1.0  # of each person

    @property
    def headings(self) -> Ints:
        return np.rint(unmirrored(self.views / HEADING_STEP)).astype(np.int64)

    def means(self) -> Floats:
        """The average spectrum at each heading, or zero where there is none."""
        groups = (self.spectra[self.headings == heading] for heading in range(HEADINGS))
        return np.array([g.sum(axis=0, dtype=np.float32) / max(len(g), 1) for g in groups])


def fit(cohorts: Sequence[Cohort]) -> ViewModel:
    """The first cohort covers every heading. The model has no calibration yet."""
    means, bases, maps = [cohort.means() for cohort in cohorts], [], []
    variances = np.zeros((HEADINGS, HEADINGS))
    for part in PARTS:
        # Each about its own means, or what sets one cohort apart would pass for identity.
        centred = [
            c.spectra[:, part] - m[c.headings, part] for c, m in zip(cohorts, means, strict=True)
        ]
        bases.append(np.linalg.eigh(centred[0].T @ centred[0])[1][:, : -COMPONENTS - 1 : -1])
        moments = [_moments(c, rows @ bases[-1]) for c, rows in zip(cohorts, centred, strict=True)]
        total, seen, between, paired = (np.sum(each, axis=0) for each in zip(*moments, strict=True))
        part_maps, variance = _pair_maps(total / seen, between / paired)
        maps.append(part_maps)
        variances += variance
    return ViewModel(
        means[0],
        np.concatenate(bases),
        np.stack(maps, axis=2).astype(np.float32),
        np.sqrt(variances).astype(np.float32),
        near_floor=np.zeros((), np.float32),
        far_floors=np.zeros((HEADINGS, HEADINGS), np.float32),
        strangers=np.zeros((0, 3), np.float32),
    )


def _moments(cohort: Cohort, rows: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Covariance at each heading, and between one person's separate walks at each pair of them.

    Each is multiplied by the weight of the people behind it, and followed by that weight.
    """
    size = rows.shape[1]
    rows = np.column_stack((rows, np.ones(len(rows))))  # whose products count the pairs
    within = [band[cohort.headings] for band in _NEAR]
    people = [_sums(rows[chosen], cohort.people[chosen]) for chosen in within]
    walks = [_sums(rows[chosen], cohort.walks[chosen]) for chosen in within]
    total, seen = np.zeros((HEADINGS, size, size)), np.zeros((HEADINGS, 1, 1))
    between, paired = np.zeros((HEADINGS, *total.shape)), np.zeros((HEADINGS, *seen.shape))
    for a, chosen in enumerate(within):
        seen[a] = cohort.weight * len(people[a][0])
        total[a] = seen[a] * (rows[chosen, :-1].T @ rows[chosen, :-1]) / max(chosen.sum(), 1)
        for b in range(a, HEADINGS):
            # A walk paired with itself would pass its noise off as identity.
            (products, shared), (own, _) = (
                _crossed(people[a], people[b]),
                _crossed(walks[a], walks[b]),
            )
            if pairs := (products - own)[-1, -1]:
                paired[a, b] = cohort.weight * shared
                between[a, b] = paired[a, b] * (products - own)[:-1, :-1] / pairs
    return total, seen, between, paired + 1e-9


def _sums(rows: Floats, labels: Ints) -> tuple[Ints, Floats]:
    names, firsts = np.unique(labels, return_index=True)
    return names, np.add.reduceat(rows, firsts)


def _crossed(ours: tuple[Ints, Floats], theirs: tuple[Ints, Floats]) -> tuple[Floats, int]:
    """The sum of outer products over the labels that both have, and how many those are."""
    shared, here, there = np.intersect1d(ours[0], theirs[0], True, return_indices=True)
    return ours[1][here].T @ theirs[1][there], len(shared)


def _pair_maps(total: Floats, between: Floats) -> tuple[Floats, Floats]:
    """Canonical correlation for each pair of headings; for one with itself, that is LDA.

    Also returns the variance of the cosine between two strangers under each pair's maps.
    """
    size, whiteners = total.shape[-1], []
    for heading in range(HEADINGS):
        within = np.trace(total[heading] - between[heading, heading]) / size
        padded = total[heading] + RIDGE * within * np.eye(size)
        whiteners.append(np.linalg.inv(np.linalg.cholesky(padded)))

    maps, variance = np.empty((HEADINGS, HEADINGS, size, DIRECTIONS)), np.empty(_NEAR.shape)
    for a in range(HEADINGS):
        for b in range(a, HEADINGS):
            left, correlations, right = np.linalg.svd(whiteners[a] @ between[a, b] @ whiteners[b].T)
            # Directions count by how well they repeat, and a period has about unit length.
            weights = correlations[:DIRECTIONS] / np.linalg.norm(correlations[:DIRECTIONS])
            maps[b, a] = whiteners[b].T @ right[:DIRECTIONS].T * weights
            maps[a, b] = whiteners[a].T @ left[:, :DIRECTIONS] * weights
            variance[a, b] = variance[b, a] = np.sum(weights**4)
    return maps, variance
