"""Fits the view model's linear maps to people seen at every heading."""

import numpy as np

from thermogait.models.arrays import Floats
from thermogait.models.gait.view_model import HEADINGS, PARTS, ViewModel

COMPONENTS = 112  # principal components kept of each part
DIRECTIONS = 32  # in which two headings are compared, for each part
# Scatter added in every direction, as a share of a person's mean scatter. It stands for the ways
# in which real people vary and simulated ones do not.
RIDGE = 0.05
NEIGHBOURS = 1  # headings on each side that share a map's training, since headings are measured


def fit(table: Floats) -> ViewModel:
    """`table` is (people, headings, takes, features). The model has no calibration yet."""
    people, _, takes, _ = table.shape
    means = table.mean(axis=(0, 2), dtype=np.float32)
    bases, maps, variances = [], [], np.zeros((HEADINGS, HEADINGS))
    for part in PARTS:
        centred = (table[..., part] - means[:, None, part]).reshape(people * HEADINGS * takes, -1)
        bases.append(np.linalg.eigh(centred.T @ centred)[1][:, : -COMPONENTS - 1 : -1])
        reduced = (centred @ bases[-1]).reshape(people, HEADINGS, takes, -1).astype(np.float64)
        part_maps, variance = _pair_maps(reduced)
        maps.append(part_maps)
        variances += variance
    return ViewModel(
        means,
        np.concatenate(bases),
        np.stack(maps, axis=2).astype(np.float32),
        np.sqrt(variances).astype(np.float32),
        floors=np.zeros((2, HEADINGS, HEADINGS), np.float32),
        strangers=np.zeros((0, 3), np.float32),
    )


def _pair_maps(walks: Floats) -> tuple[Floats, Floats]:
    """Canonical correlation, for each pair of headings, between one person's separate walks.

    For a heading with itself this is linear discriminant analysis. Also returns the variance of
    the cosine between two strangers under each pair's maps.
    """
    people, _, takes, size = walks.shape
    near = abs(np.arange(HEADINGS)[:, None] - np.arange(HEADINGS)) <= NEIGHBOURS
    own = np.array([np.tensordot(each, each, ((0, 1), (0, 1))) for each in walks.swapaxes(0, 1)])
    sums = [walks[:, band].sum(axis=(1, 2)) for band in near]
    counts = takes * near.sum(axis=1)

    def between(a: int, b: int) -> Floats:
        both = near[a] & near[b]  # a walk paired with itself would pass its noise off as identity
        pairs = counts[a] * counts[b] - takes * both.sum()
        return (sums[a].T @ sums[b] - own[both].sum(axis=0)) / (people * pairs)  # type: ignore[no-any-return]

    whiteners = []
    for heading, band in enumerate(near):
        total = own[band].sum(axis=0) / (people * counts[heading])
        within = np.trace(total - between(heading, heading)) / size
        whiteners.append(np.linalg.inv(np.linalg.cholesky(total + RIDGE * within * np.eye(size))))

    maps = np.empty((HEADINGS, HEADINGS, size, DIRECTIONS))
    variance = np.empty((HEADINGS, HEADINGS))
    for a in range(HEADINGS):
        for b in range(a, HEADINGS):
            left, correlations, right = np.linalg.svd(whiteners[a] @ between(a, b) @ whiteners[b].T)
            weights = _weights(correlations[:DIRECTIONS])
            maps[b, a] = whiteners[b].T @ right[:DIRECTIONS].T * weights
            maps[a, b] = whiteners[a].T @ left[:, :DIRECTIONS] * weights
            variance[a, b] = variance[b, a] = np.sum(weights**4)
    return maps, variance


def _weights(correlations: Floats) -> Floats:
    """Directions count by how well they repeat, scaled so that a period has about unit length."""
    return correlations / np.linalg.norm(correlations)
