"""Accuracy on labelled photos."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from thermogait.models.evaluation import report
from thermogait.models.evaluation.figures import Figure, share
from thermogait.models.evaluation.trials import Trial
from thermogait.models.face.chip import Face
from thermogait.models.face.gallery import FaceKit
from thermogait.models.face.lighting import LightModel
from thermogait.models.gait.view_model import ViewModel
from thermogait.models.matcher import CANDIDATES, Matcher, Verdict

BY_COSINE, PAPER_BASES = ("paper", "pixels"), 9
Photos = Sequence[Face | None]
"""None is a photo in which no face was found."""


def evaluate(
    kit: FaceKit, model: ViewModel, gallery: Mapping[str, Sequence[Face]],
    probes: Mapping[str, Photos], method: Any, rate: float, size: int | None = None,
) -> list[Figure]:  # fmt: skip
    """The method is one of the gallery's, or one of BY_COSINE."""

    def trials(names: Sequence[str]) -> list[Trial]:
        if method in BY_COSINE:
            chosen = {name: gallery[name] for name in names}
            return list(_by_cosine(kit.light if method == "paper" else None, chosen, probes))
        matcher = Matcher(
            model,
            {},
            rate,
            faces=(replace(kit, method=method), {name: gallery[name] for name in names}),
        )
        return [
            _trial(matcher, name, name in names, face, rate)
            for name, own in probes.items()
            for face in own
        ]

    closed = trials(list(gallery))
    opened = [each for names in report.galleries(list(gallery), size) for each in trials(names)]
    ranking = [
        share(report.BY_RANK, "", rank, [(t.person, t.rank <= rank) for t in closed])
        for rank in report.RANKS
        if rank < len(gallery) and rank <= CANDIDATES
    ]
    return list(
        chain(report.decisions(report.DECISIONS, opened, rate), *ranking, report.trade_off(opened))
    )


def _trial(matcher: Matcher, person: str, enrolled: bool, face: Face | None, rate: float) -> Trial:
    verdict = matcher.judge_photo(face) if face else Verdict("insufficient", "face not seen")
    return Trial.of(person, enrolled, verdict, rate)


def _by_cosine(
    model: LightModel | None, gallery: Mapping[str, Sequence[Face]], probes: Mapping[str, Photos]
) -> Iterator[Trial]:
    """The paper's matcher (eq. 14): whole pictures, relit if there is a model, and not aligned."""
    owners = np.array([name for name, own in gallery.items() for _ in own])
    spans = []
    for grid in (face.grid() for own in gallery.values() for face in own):
        bases = grid.reshape(1, -1)
        if model:
            likeness = model.likeness(grid)
            bases = model.shapes(likeness.identity, PAPER_BASES) * likeness.detail.ravel()
        spans.append(np.linalg.qr(bases.T)[0].T)
    stacked = np.array(spans)
    for name, own in probes.items():
        for face in own:
            rank, best = math.inf, -math.inf
            if face:
                probe = face.grid().ravel()
                cosines = np.linalg.norm(stacked @ probe, axis=1) / (np.linalg.norm(probe) + 1e-9)
                best = float(cosines.max())
                if name in gallery:
                    rank = len(set(owners[cosines >= cosines[owners == name].max()]))
            yield Trial(name, name in gallery, 0, None, rank, best, {})
