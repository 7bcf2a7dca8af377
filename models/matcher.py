"""Evidence in, one decision a track out."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from thermogait.models.arrays import Floats
from thermogait.models.calibration import calibrate
from thermogait.models.evidence import LOOKS, Evidence
from thermogait.models.gait.gallery import Enrolled, Gallery, Scores
from thermogait.models.gait.periods import Period, disjoint
from thermogait.models.gait.view_model import Embedding, ViewModel

Decision = Literal["match", "unknown", "insufficient"]

EARLY_SHARE = 0.1  # of the false match rate, spent on each look before the last
LEAST_LEAD = 1.0  # by which a name must beat the next; about a factor of three in odds
# Overlapping periods needed to call someone a stranger at the end of a track, and before it.
STRANGER_PERIODS, EARLY_STRANGER_PERIODS = 2, 7
CANDIDATES = 5


@dataclass(frozen=True)
class Verdict:
    decision: Decision
    reason: str | None = None
    periods: int = 0  # whole ones that were used
    heading: float | None = None
    threshold: float | None = None
    candidates: tuple[tuple[str, float], ...] = ()  # people and their scores, best first

    @property
    def person(self) -> str | None:
        return self.candidates[0][0] if self.decision == "match" else None

    @property
    def score(self) -> float | None:
        return self.candidates[0][1] if self.candidates else None


class Matcher:
    """Judges against a fixed set of people. It keeps nothing of any track."""

    def __init__(
        self,
        model: ViewModel,
        people: Mapping[str, Enrolled],
        false_match_rate: float,
        adapt: bool = True,
    ) -> None:
        self._model, self._people, self._rate = model, list(people), false_match_rate
        if people:
            self._gallery = Gallery(model, list(people.values()), adapt)
            self._anyone = next(iter(people.values())).walks[0]
            self._tail = calibrate(model, list(people.values()), adapt)

    def prepare(self) -> None:
        """Do now the work that would otherwise delay the first decisions."""
        if self._people:
            self._gallery.prepare()
            self._gallery.score(self._anyone)

    def at_rate(self, false_match_rate: float) -> "Matcher":
        other = copy.copy(self)
        other._rate = false_match_rate
        return other

    def period_scores(self, periods: Sequence[Period]) -> Floats:
        """Each period's score for each person."""
        return self._gallery.score(self._model.embed(periods)).scores

    def judge(self, evidence: Evidence) -> Verdict | None:
        """The decision, or None to wait for more evidence.

        Looks are taken in order, so the result does not depend on which evidence came before.
        """
        count = len(evidence.periods)
        looks = [(look, look == LOOKS[-1]) for look in LOOKS if look <= count]
        if evidence.ended and count:
            looks.append((count, True))
        if not looks:
            return Verdict("insufficient", evidence.flaw.value) if evidence.ended else None
        if not self._people:
            used = looks[0][0]
            if used < STRANGER_PERIODS:
                return _verdict(evidence, used, "insufficient", "too brief")
            return _verdict(evidence, used, "unknown")
        probe = self._model.embed(evidence.periods[: looks[-1][0]])
        scored = self._gallery.score(probe)
        for used, last in looks:
            if verdict := self._look(evidence, probe.first(used), scored, last):
                return verdict
        return None

    def _look(
        self, evidence: Evidence, probe: Embedding, scored: Scores, last: bool
    ) -> Verdict | None:
        used = len(probe.headings)
        scores, floors = scored.of_walk(used)
        share = 1 - EARLY_SHARE * (len(LOOKS) - 1) if last else EARLY_SHARE
        threshold = self._tail.threshold(share * self._rate)
        ranked = np.argsort(-scores, kind="stable")[:CANDIDATES]
        candidates = tuple((self._people[n], float(scores[n])) for n in ranked)
        best = candidates[0][1]
        clear_lead = len(ranked) == 1 or best - candidates[1][1] >= LEAST_LEAD
        ordinary = best < min(self._tail.knee, threshold)  # a score such as strangers get
        unexcluded = scores >= floors  # people who might score this low on a walk of their own

        decision: Decision = "insufficient"
        if best >= threshold:
            decision, reason = ("match", None) if clear_lead else (decision, "like two people")
        elif used < (STRANGER_PERIODS if last else EARLY_STRANGER_PERIODS):
            reason = "too brief"
        elif ordinary and not unexcluded.any():
            decision, reason = "unknown", None
        elif ordinary and not self._gallery.covers(probe)[unexcluded].any():
            reason = "heading not enrolled"
        else:
            reason = "borderline"
        if decision == "insufficient" and not last:
            return None
        return _verdict(evidence, used, decision, reason, threshold, candidates)


def _verdict(
    evidence: Evidence, used: int, decision: Decision, reason: str | None = None,
    threshold: float | None = None, candidates: tuple[tuple[str, float], ...] = (),
) -> Verdict:  # fmt: skip
    periods = evidence.periods[:used]
    heading = periods[used // 2].heading
    return Verdict(decision, reason, len(disjoint(periods)), heading, threshold, candidates)
