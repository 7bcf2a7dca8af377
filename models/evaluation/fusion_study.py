"""Gait, face and both, on people who are hard to tell by either."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from thermogait.models.evaluation.figures import Chart, Figure
from thermogait.models.evaluation.report import decisions, trade_off
from thermogait.models.evaluation.subjects import Subject
from thermogait.models.evaluation.trials import Trial
from thermogait.models.evidence import Evidence
from thermogait.models.face.chip import Face, resized
from thermogait.models.face.finder import faces_in
from thermogait.models.face.gallery import FaceKit
from thermogait.models.face.lighting import LightModel
from thermogait.models.gait.gallery import Enrolled
from thermogait.models.gait.periods import Period
from thermogait.models.gait.view_model import ViewModel
from thermogait.models.matcher import Matcher
from thermogait.models.scene.geometry import Geometry, Optics
from thermogait.models.scene.silhouette import Flaw
from thermogait.models.spread import Spread
from thermogait.models.synthetic.daylight import looks_of, portrait_of
from thermogait.models.synthetic.head import sculpt
from thermogait.models.synthetic.population import Shot
from thermogait.models.synthetic.portrait import Lamp, photograph
from thermogait.models.synthetic.walker import Walker

PEOPLE, ENROLLED_SHARE, RATE = 300, 0.25, 0.01
SHOT = Shot(Geometry(Optics(50, 1.2), 240, 320), 6, 30)
CHANGES = (None, Walker.with_bag, Walker.in_other_clothes, Walker.in_coat)

Filmed = tuple[list[list[Period]], list[Face], list[Evidence]]


def study(model: ViewModel, spread: Spread, people: int = PEOPLE) -> Iterator[Figure]:
    filmed: list[Filmed] = list(spread(_film, range(people), "Walking"))
    known = {str(n): each for n, each in enumerate(filmed[: round(ENROLLED_SHARE * people)])}
    walkers = {
        n: Enrolled([model.embed(w) for w in own]) for n, (own, _, _) in known.items() if own
    }
    faces = FaceKit(LightModel.load()), {n: own for n, (_, own, _) in known.items() if own}
    for title, matcher in {
        "Gait alone": Matcher(model, walkers, RATE),
        "Face alone": Matcher(model, {}, RATE, faces=faces),
        "Gait and face": Matcher(model, walkers, RATE, faces=faces),
    }.items():
        trials = [
            Trial.of(str(n), str(n) in known, verdict, RATE)
            for n, (_, _, passes) in enumerate(filmed)
            for evidence in passes
            if (verdict := matcher.judge(evidence))
        ]
        yield from decisions(Chart(title), trials, RATE)
        yield from (replace(figure, series=title) for figure in trade_off(trials))


def _film(number: int) -> Filmed:
    """They come toward the camera, where gait says least, with a small face in any light."""
    subject, rng = Subject(number), np.random.default_rng((16, number))
    walks = [periods for _ in range(2) if (periods := subject.straight(SHOT, 0).periods)]
    passes = []
    for change in CHANGES:
        periods = subject.straight(SHOT, rng.uniform(-30, 30), change=change).periods
        passes.append(
            Evidence("", 0, 0, 0, True, periods, Flaw.TOO_BRIEF, faces=_glimpse(number, rng))
        )
    return walks, faces_in(portrait_of(number))[:1], passes


def _glimpse(number: int, rng: np.random.Generator) -> Sequence[Face]:
    head, zoom = sculpt(looks_of(number).again(rng)), rng.uniform(0.35, 0.7)
    photo = photograph(head, Lamp.random(rng, 80), rng, rng.normal(0, 12))
    small = resized(photo, tuple(round(zoom * side) for side in photo.shape))
    noisy = np.clip(small + rng.normal(0, 3, small.shape), 0, 255).astype(np.uint8)
    return [face for face in faces_in(noisy)[:1] if not face.blemish]
