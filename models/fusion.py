"""Gait and face on one scale, and together."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from thermogait.models.arrays import Floats

FACE_SHARE = 0.7
SHARES = (0.1, FACE_SHARE, 0.2)  # of the rate, for gait alone, the face alone and both at once
MOST_COINCIDENCE = 10  # kept low, since relatives are alike in both


class Opinion(NamedTuple):
    """What one kind of evidence says of each person."""

    surprise: Floats  # minus the log of the chance that a stranger's best is as good; or -inf
    excluded: NDArray[np.bool]  # their own would seldom score this low
    ordinary: bool  # the best is such as strangers get

    @property
    def knows(self) -> NDArray[np.bool]:
        return np.asarray(np.isfinite(self.surprise))


def fuse(opinions: Sequence[Opinion], share: float = 1) -> Floats:
    """Each person's surprise, such that a stranger's best still exceeds s with chance exp(-s).

    The opinions are the gait's and then the face's, or one of them. Someone who is known by both
    can stand out by either, or by both at once (Fisher's method); those three share the rate. An
    unlike face counts against a like gait, but not the reverse, since a coat is enough to cause
    that. People known by gait, by face and by both are separate chances too, and share it again.

    `share` is this look's part of the rate. The faces are the same at every look, so what they
    say alone is not charged for that.
    """
    if len(opinions) == 1:
        return opinions[0].surprise
    one, other = (opinion.surprise for opinion in opinions)
    both = opinions[0].knows & opinions[1].knows
    gait, face = np.where(both, (one, other), 0)
    total = np.maximum(gait, 0) + np.maximum(face, 0)
    # A stranger's best by gait and their best by face are seldom the same person.
    coincidence = math.log(np.clip(both.sum() / 4, 1, MOST_COINCIDENCE))
    joint = np.where((gait > 0) & (face > 0), total - np.log1p(total) + coincidence, -np.inf)
    tests = (
        np.array([gait + np.minimum(face, 0), face - math.log(share), joint])
        + np.log(SHARES)[:, None]
    )
    kinds = sum(map(np.any, (both, opinions[0].knows & ~both, opinions[1].knows & ~both)))
    return np.asarray(
        np.where(both, tests.max(axis=0), np.maximum(one, other - math.log(share)))
        - math.log(kinds)
    )


def disagree(opinions: Sequence[Opinion], person: int, enough: float) -> bool:
    """Whether one kind of evidence would name someone else, or speaks plainly against them."""
    return len(opinions) > 1 and any(
        (opinion.surprise.max() >= enough and opinion.surprise.argmax() != person)
        or (opinion.excluded[person] and opinion.surprise[person] < 0)
        for opinion in opinions
    )
