"""Evidence in, one decision a track out."""

import copy
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from thermogait.models.arrays import Floats
from thermogait.models.calibration import calibrate, face_tail, simulated_tail
from thermogait.models.evidence import LOOKS, Evidence
from thermogait.models.face.chip import AMPLE_EYES_APART, Face
from thermogait.models.face.gallery import FaceGallery, FaceKit
from thermogait.models.fusion import FACE_SHARE, Opinion, disagree, fuse
from thermogait.models.gait.gallery import Enrolled, Gallery, Scores
from thermogait.models.gait.periods import Period, disjoint
from thermogait.models.gait.view_model import ViewModel

Decision = Literal["match", "unknown", "insufficient"]

EARLY_SHARE = 0.1  # of the false match rate, spent on each look before the last
LAST_SHARE = 1 - EARLY_SHARE * (len(LOOKS) - 1)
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
    faces: int = 0
    threshold: float | None = None
    candidates: tuple[tuple[str, float], ...] = ()  # people and their scores, best first
    gait_score: float | None = None  # what each alone gives the best candidate
    face_score: float | None = None

    @property
    def person(self) -> str | None:
        return self.candidates[0][0] if self.decision == "match" else None

    @property
    def score(self) -> float | None:
        return self.candidates[0][1] if self.candidates else None


@dataclass
class _Look:
    share: float  # of the false match rate
    face: Opinion | None
    gait: Opinion | None = None
    covered: NDArray[np.bool] | None = None  # who was enrolled at the walk's heading
    brief: bool = False  # too little to call anyone a stranger


class Matcher:
    """Judges against a fixed set of people. It keeps nothing of any track.

    Faces are scored on the gait's scale: equal scores are equally rare among strangers.
    """

    def __init__(
        self, model: ViewModel, walkers: Mapping[str, Enrolled], false_match_rate: float,
        adapt: bool = True, faces: tuple[FaceKit, Mapping[str, Sequence[Face]]] | None = None,
    ) -> None:  # fmt: skip
        self._model, self._rate = model, false_match_rate
        self._people = list(dict.fromkeys([*walkers, *(faces[1] if faces else ())]))
        self._gait = self._faces = None
        self._tail = simulated_tail(model, max(len(self._people), 1))
        if walkers:
            self._gait = Gallery(model, list(walkers.values()), adapt)
            self._anyone = next(iter(walkers.values())).walks[0]
            self._tail = calibrate(model, list(walkers.values()), adapt)
        if faces and faces[1]:
            kit, albums = faces
            self._faces = FaceGallery(kit, list(albums.values()))
            self._face_tail = face_tail(kit.light.strangers)
            places = {person: n for n, person in enumerate(self._people)}
            self._pictured = np.array([places[person] for person in albums])

    def prepare(self) -> None:
        """Do now the work that would otherwise delay the first decisions."""
        if self._gait:
            self._gait.prepare()
            self._gait.score(self._anyone)
        if self._faces:
            self._faces.prepare()

    def at_rate(self, false_match_rate: float) -> "Matcher":
        other = copy.copy(self)
        other._rate = false_match_rate
        return other

    def period_scores(self, periods: Sequence[Period]) -> Floats:
        """Each period's score for each person who is enrolled by gait."""
        assert self._gait
        return self._gait.score(self._model.embed(periods)).scores

    def judge_photo(self, face: Face) -> Verdict:
        if face.blemish:
            return Verdict("insufficient", face.blemish.value)
        return self._decide(Verdict("insufficient", faces=1), _Look(1, self._face_opinion([face])))

    def judge(self, evidence: Evidence) -> Verdict | None:
        """The decision, or None to wait for more evidence.

        Looks are taken in order, so the result does not depend on which evidence came before.
        """
        face = self._face_opinion(evidence.faces)
        if not (looks := _looks(evidence, bool(face))):
            return Verdict("insufficient", evidence.flaw.value) if evidence.ended else None
        probe = scored = None
        if self._gait and (longest := looks[-1][0]):
            probe = self._model.embed(evidence.periods[:longest])
            scored = self._gait.score(probe)
        for used, last in looks:
            needed = STRANGER_PERIODS if last or not self._people else EARLY_STRANGER_PERIODS
            if self._gait and probe and scored:
                look = _Look(
                    LAST_SHARE if last else EARLY_SHARE, face, self._gait_opinion(scored, used)
                )
                look.covered = self._spread(self._gait.covers(probe.first(used)), False)
            else:  # faces alone, which no later look changes; but gait may yet be added
                look = _Look(FACE_SHARE if self._gait and not last else 1, face)
            look.brief = used < needed and not (evidence.faces and (last or not look.gait))
            verdict = self._decide(_blank(evidence, used), look)
            if last or verdict.decision != "insufficient":
                return verdict
        return None

    def _spread(self, values: np.ndarray, rest: object) -> np.ndarray:
        """From those enrolled by gait, who come first, to everyone."""
        return np.concatenate((values, np.full(len(self._people) - len(values), rest)))

    def _gait_opinion(self, scored: Scores, used: int) -> Opinion:
        scores, floors = scored.of_walk(used)
        return Opinion(
            self._spread(self._tail.surprise(scores.astype(float)), -np.inf),
            self._spread((scores < floors) & (used >= STRANGER_PERIODS), False),
            bool(scores.max() < self._tail.knee),
        )

    def _face_opinion(self, faces: Sequence[Face]) -> Opinion | None:
        if not (self._faces and faces):
            return None
        leads = np.mean([self._faces.leads(face) for face in faces], axis=0)
        surprise, excluded = np.full(len(self._people), -np.inf), np.zeros(len(self._people), bool)
        surprise[self._pictured] = self._face_tail.surprise(leads)
        if max(face.eyes_apart for face in faces) >= AMPLE_EYES_APART:
            excluded[self._pictured] = leads < self._faces.floor
        return Opinion(surprise, excluded, bool(leads.max() < self._face_tail.knee))

    def _decide(self, blank: Verdict, look: _Look) -> Verdict:
        gait, face, covered = look.gait, look.face, look.covered
        opinions = [each for each in (gait, face) if each]
        unseen = "gait not seen" if gait is None and (face or not self._faces) else "face not seen"
        if not self._people:
            return (
                replace(blank, reason="too brief")
                if look.brief
                else replace(blank, decision="unknown")
            )
        if not opinions:
            return replace(blank, reason=unseen)
        surprise, enough = fuse(opinions, look.share), -math.log(look.share * self._rate)
        ranked = [
            n for n in np.argsort(-surprise, kind="stable")[:CANDIDATES] if surprise[n] > -np.inf
        ]
        candidates = tuple((self._people[n], self._tail.score(surprise[n])) for n in ranked)
        best = int(ranked[0])
        alone = [
            self._tail.score(o.surprise[best]) if o and o.knows[best] else None
            for o in (gait, face)
        ]
        verdict = replace(
            blank, threshold=self._tail.score(enough), candidates=candidates,
            gait_score=alone[0], face_score=alone[1],
        )  # fmt: skip

        ordinary = all(opinion.ordinary for opinion in opinions)
        possible = ~np.any([opinion.excluded for opinion in opinions], axis=0)
        compared = possible & np.isfinite(surprise)
        if surprise[best] >= enough:
            if disagree(opinions, best, enough):
                return replace(verdict, reason="gait and face disagree")
            if len(ranked) > 1 and candidates[0][1] - candidates[1][1] < LEAST_LEAD:
                return replace(verdict, reason="like two people")
            return replace(verdict, decision="match")
        if look.brief:
            return replace(verdict, reason="too brief")
        if ordinary and not possible.any():
            return replace(verdict, decision="unknown")
        if ordinary and not compared.any():
            return replace(verdict, reason=unseen)
        if ordinary and not face and covered is not None and not covered[compared].any():
            return replace(verdict, reason="heading not enrolled")
        return replace(verdict, reason="borderline")


def _looks(evidence: Evidence, has_face: bool) -> list[tuple[int, bool]]:
    """The periods that each look uses, and whether it is the last."""
    count = len(evidence.periods)
    looks = [(look, look == LOOKS[-1]) for look in LOOKS if look <= count]
    if evidence.ended and (count or evidence.faces):
        looks.append((count, True))
    elif evidence.lingering and has_face and not looks:  # someone who stands and looks at us
        looks.append((0, False))
    return looks


def _blank(evidence: Evidence, used: int) -> Verdict:
    periods = evidence.periods[:used]
    heading = periods[used // 2].heading if used else None
    return Verdict("insufficient", None, len(disjoint(periods)), heading, len(evidence.faces))
