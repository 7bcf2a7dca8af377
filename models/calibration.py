"""From a rate of false matches to a threshold on a walk's best score."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from thermogait.models.arrays import Floats
from thermogait.models.gait.gallery import Enrolled, Gallery
from thermogait.models.gait.view_model import ViewModel

KNEE = 0.1  # the share of strangers' best scores that counts as the tail
FOLDS = 5
LEAST_PEOPLE = 5  # with fewer, the site says nothing about its strangers
MOST_TRIALS = 600  # walks tried as strangers; more would only slow a large site's enrolments
TRIAL_PERIODS = 7
# The simulated tail counts as this many of the site's own people: against good news, and bad.
PRIOR_PEOPLE = (40, 1)
# In tail scales. One person enrolled under two names must not close the door on everyone.
FURTHEST_EXCESS = 4
# Real strangers, who turn, smile and wear glasses, get leads up to this many times simulated ones'.
REAL_FACES = 1.6


@dataclass(frozen=True)
class Tail:
    """Strangers' best scores: `KNEE` of them exceed the knee, and fall off exponentially.

    The measured fall is somewhat faster, so thresholds for small rates err on the safe side.
    """

    knee: float
    scale: float

    @classmethod
    def of(cls, scores: Floats) -> "Tail":
        knee = float(np.quantile(scores, 1 - KNEE))
        return cls(knee, float(np.mean(scores[scores >= knee] - knee)))

    def threshold(self, rate: float) -> float:
        return self.score(-math.log(rate))

    def surprise(self, scores: Floats) -> Floats:
        """Minus the log of the rate that has each score as its threshold."""
        return (scores - self.knee) / self.scale - math.log(KNEE)

    def score(self, surprise: float) -> float:
        return float(self.knee + self.scale * (surprise + math.log(KNEE)))

    def grown(self, factor: float) -> "Tail":
        """The tail for a gallery this many times the size."""
        return Tail(self.knee + self.scale * math.log(factor), self.scale)


def face_tail(simulated: Floats) -> Tail:
    return Tail(*(REAL_FACES * simulated).tolist())


def simulated_tail(model: ViewModel, size: int) -> Tail:
    """What strangers score among simulated look-alikes, all of one build and in one uniform."""
    sizes, knees, scales = model.strangers.T
    knee, scale = (np.interp(math.log(size), np.log(sizes), each) for each in (knees, scales))
    return Tail(float(knee), float(scale)).grown(max(size / float(sizes[-1]), 1))


def calibrate(model: ViewModel, people: Sequence[Enrolled], adapt: bool = True) -> Tail:
    """The simulated tail, moved toward what this site's own people show.

    It may rise freely but fall by only one scale, since enrolment walks are no perfect stand-in.
    """
    prior = simulated_tail(model, len(people))
    if len(people) < LEAST_PEOPLE:
        return prior
    scores = _as_strangers(model, people, adapt)
    knee = float(np.quantile(scores, 1 - KNEE))
    excess = np.minimum(scores[scores >= knee] - knee, FURTHEST_EXCESS * prior.scale)
    own = Tail(
        min(knee, float(np.median(scores)) + FURTHEST_EXCESS * prior.scale), float(excess.mean())
    )
    own = own.grown(FOLDS / (FOLDS - 1))
    hopeful, wary = (len(people) / (len(people) + count) for count in PRIOR_PEOPLE)
    rise = own.knee - prior.knee
    return Tail(
        prior.knee + (wary * rise if rise > 0 else hopeful * max(rise, -prior.scale)),
        prior.scale + hopeful * max(own.scale - prior.scale, 0),
    )


def _as_strangers(model: ViewModel, people: Sequence[Enrolled], adapt: bool) -> Floats:
    """Best scores of enrolled walks, with their walker left out of gallery and adaptation."""
    scores = []
    for fold in range(FOLDS):
        others = Gallery(model, [p for n, p in enumerate(people) if n % FOLDS != fold], adapt)
        walks = [walk for person in people[fold::FOLDS] for walk in person.walks]
        for walk in walks[:: math.ceil(len(walks) * FOLDS / MOST_TRIALS)]:
            scores.append(others.score(walk.first(TRIAL_PERIODS)).of_walk()[0].max())
    return np.array(scores)
