"""Decomposing light × identity × pixel (Hu and Hao, eq. 3 to 12)."""

import numpy as np
import tensorly
from numpy.typing import NDArray
from tensorly.tenalg import multi_mode_dot

from thermogait.models.arrays import Floats
from thermogait.models.face.chip import GRID

RANKS = (30, 40)  # of light and of identity; the pixel mode is kept whole
TOLERANCE, MOST_ROUNDS = 1e-4, 20
MIRRORED = 0.97  # cosine at which one light, seen in a mirror, counts as another


def decompose(photos: Floats, present: NDArray[np.bool], ranks: tuple[int, int] = RANKS) -> Floats:
    """A LightModel's tensor, from (light, person, pixel) and which of those were taken."""
    lengths = np.linalg.norm(photos, axis=2, keepdims=True)
    photos = photos / (lengths + 1e-9)  # so that dim lights count too
    photos, present = _with_mirror_images(photos, present)
    core, people = _tucker(photos, present, ranks)
    # Identities as the mean one, and directions in which the people have unit spread.
    mean = people.mean(axis=0)
    _, spreads, directions = np.linalg.svd((people - mean) / np.sqrt(len(people)), False)
    mixing = np.vstack((mean, spreads[:-1, None] * directions[:-1]))
    return np.asarray(np.einsum("ij,ljp->ilp", mixing, core, optimize=True), np.float32)


def _tucker(
    photos: Floats, present: NDArray[np.bool], ranks: tuple[int, int]
) -> tuple[Floats, Floats]:
    """The core and the identity factor. Missing photos are guessed, then taken from the model."""
    known = present[..., None]
    photos = np.where(known, photos, _mean_by_light(photos, present)[:, None])
    factors = [_leading(photos, mode, ranks[mode]) for mode in (0, 1)]  # higher-order SVD
    for _ in range(MOST_ROUNDS):
        before = list(factors)
        for mode, other in ((0, 1), (1, 0)):
            projected = multi_mode_dot(photos, [factors[other]], [other], transpose=True)
            factors[mode] = _leading(projected, mode, ranks[mode])
        core = multi_mode_dot(photos, factors, [0, 1], transpose=True)
        if not present.all():
            photos = np.where(known, photos, multi_mode_dot(core, factors, [0, 1]))
        overlaps = [
            ((new.T @ old) ** 2).sum() / new.shape[1]
            for new, old in zip(factors, before, strict=True)
        ]
        if min(overlaps) > 1 - TOLERANCE:
            break
    return core, factors[1]


def _leading(tensor: Floats, mode: int, rank: int) -> Floats:
    unfolded = tensorly.unfold(tensor, mode)
    vectors = np.linalg.eigh((unfolded @ unfolded.T).astype(np.float64))[1]
    return vectors[:, ::-1][:, :rank].astype(np.float32)


def _mean_by_light(photos: Floats, present: NDArray[np.bool]) -> Floats:
    total = np.einsum("ln,lnp->lp", present.astype(np.float32), photos)
    return np.asarray(total / (np.linalg.norm(total, axis=1, keepdims=True) + 1e-9))


def _with_mirror_images(
    photos: Floats, present: NDArray[np.bool]
) -> tuple[Floats, NDArray[np.bool]]:
    """Everyone's mirror image is one more person, under the lights that have a mirror image."""

    def mirrored(pictures: Floats) -> Floats:
        return pictures.reshape(*pictures.shape[:-1], *GRID)[..., ::-1].reshape(pictures.shape)

    means = _mean_by_light(photos, present)
    alike = means @ mirrored(means).T
    twins, has_twin = alike.argmax(axis=1), alike.max(axis=1) > MIRRORED
    if has_twin.mean() < 0.5:
        return photos, present
    return (
        np.concatenate((photos, mirrored(photos[twins])), axis=1),
        np.concatenate((present, present[twins] & has_twin[:, None]), axis=1),
    )
