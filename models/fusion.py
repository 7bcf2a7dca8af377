"""Gait and face on one scale, and together."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from thermogait.models.arrays import Floats


class Opinion(NamedTuple):
    """What one kind of evidence says of each person."""

    surprise: Floats  # minus the log of the chance that a stranger's best is as good; or -inf
    excluded: NDArray[np.bool]  # their own would seldom score this low
    ordinary: bool  # the best is such as strangers get

    @property
    def knows(self) -> NDArray[np.bool]:
        return np.asarray(np.isfinite(self.surprise))


def fuse(opinions: Sequence[Opinion]) -> Floats:
    """Each person's surprise, such that a stranger's best still exceeds s with chance exp(-s).

    The opinions are the gait's and then the face's, or one of them. Two chances are combined
    by Fisher's method. An unlike face then counts against a person, but an unlike gait only breaks
    ties, since a coat is enough to cause that.

    People known by gait, by face and by both are three
    separate chances of a false match, so the kinds that there are share the rate.
    """
    if len(opinions) == 1:
        return opinions[0].surprise
    one, other = (opinion.surprise for opinion in opinions)
    both = opinions[0].knows & opinions[1].knows
    pair = np.where(both, (one, other), 0)
    total = np.maximum(pair, 0).sum(axis=0)
    joint = total - np.log1p(total) + (0.01, 1) @ np.minimum(pair, 0)
    kinds = sum(map(np.any, (both, opinions[0].knows & ~both, opinions[1].knows & ~both)))
    return np.asarray(np.where(both, joint, np.maximum(one, other)) - math.log(kinds))


def disagree(opinions: Sequence[Opinion], person: int, enough: float) -> bool:
    """Whether one kind of evidence would name someone else, or speaks plainly against them."""
    return len(opinions) > 1 and any(
        (opinion.surprise.max() >= enough and opinion.surprise.argmax() != person)
        or (opinion.excluded[person] and opinion.surprise[person] < 0)
        for opinion in opinions
    )
