"""Trying labelled walks against a gallery."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from thermogait.models.evaluation.methods import Method, Walks
from thermogait.models.evidence import LOOKS, Evidence
from thermogait.models.gait.periods import Period, disjoint
from thermogait.models.gait.view_model import ViewModel
from thermogait.models.matcher import Matcher, Verdict
from thermogait.models.scene.silhouette import Flaw

Probe = tuple[str, Sequence[Period]]
"""Who walked, and their periods: none if the walk gave no evidence."""


@dataclass(frozen=True)
class Trial:
    person: str
    enrolled: bool
    periods: int  # whole ones
    heading: float | None
    rank: float  # of the walker among the gallery, from 1; infinite if they are not there
    best: float  # the highest score
    verdicts: Mapping[float, Verdict]  # by false match rate; none for a method with no threshold

    @classmethod
    def of(cls, person: str, enrolled: bool, verdict: Verdict, rate: float) -> "Trial":
        """Ranked among the verdict's own few candidates."""
        names = [name for name, _ in verdict.candidates]
        rank = names.index(person) + 1 if person in names else math.inf
        best = -math.inf if verdict.score is None else verdict.score
        return cls(person, enrolled, verdict.periods, verdict.heading, rank, best, {rate: verdict})


def try_walks(
    method: Method, model: ViewModel, gallery: Mapping[str, Walks], probes: Iterable[Probe],
    rates: Sequence[float],
) -> list[Trial]:  # fmt: skip
    scorer, places = method.enroll(model, gallery, 1), {name: n for n, name in enumerate(gallery)}
    matchers = {rate: scorer.at_rate(rate) for rate in rates} if isinstance(scorer, Matcher) else {}
    trials = []
    for person, periods in probes:
        rank, best, heading = math.inf, -math.inf, None
        if periods:
            scores = np.median(scorer.period_scores(periods), axis=0)
            best, heading = float(scores.max()), periods[len(periods) // 2].heading
            if person in places:
                rank = int(np.sum(scores >= scores[places[person]]))
        evidence = Evidence("", 0, 0, 0, True, periods[: LOOKS[-1]], Flaw.TOO_BRIEF)
        verdicts = {rate: v for rate, each in matchers.items() if (v := each.judge(evidence))}
        whole = len(disjoint(periods))
        trials.append(Trial(person, person in places, whole, heading, rank, best, verdicts))
    return trials
