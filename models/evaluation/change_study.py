"""People enrolled on one camera, then seen on another, more briefly, or in other clothes."""

from collections.abc import Iterator
from typing import NamedTuple

from thermogait.models.evaluation.figures import Chart, Figure, share
from thermogait.models.evaluation.methods import Method
from thermogait.models.evaluation.report import decisions
from thermogait.models.evaluation.subjects import Change, Subject
from thermogait.models.evaluation.trials import try_walks
from thermogait.models.gait.periods import Period
from thermogait.models.gait.view_model import ViewModel
from thermogait.models.scene.geometry import Geometry, Optics
from thermogait.models.spread import Spread
from thermogait.models.synthetic.population import Shot
from thermogait.models.synthetic.walker import Walker

PEOPLE, ENROLLED_SHARE, RATE = 250, 0.2, 0.01
HEADINGS = (90, 270, 90, 270)


def _shot(
    mount: float = 1.2, pitch: float = 0, rows: int = 240, fps: float = 30, distance: float = 6
) -> Shot:
    return Shot(Geometry(Optics(50, mount, pitch), rows, rows * 4 // 3), distance, fps)


class Pass(NamedTuple):
    shot: Shot = _shot()
    change: Change | None = None
    periods: float = 2.3


CHANGES = {
    "The same camera: 1.2 m up, 6 m away, 320x240, 30 frames/s": Pass(),
    "3 m up, looking 15 degrees down": Pass(_shot(3, 15, distance=7)),
    "5 m up, looking 30 degrees down": Pass(_shot(5, 30, distance=7)),
    "160x120 at 9 frames/s": Pass(_shot(rows=120, fps=9)),
    "640x480 at 60 frames/s": Pass(_shot(rows=480, fps=60)),
    **{f"{metres} m away": Pass(_shot(distance=metres)) for metres in (12, 18)},
    **{f"In view for {count} periods": Pass(periods=count) for count in (0.8, 1.2, 1.6)},
    "With a bag": Pass(change=Walker.with_bag),
    "In other clothes": Pass(change=Walker.in_other_clothes),
    "In a long coat": Pass(change=Walker.in_coat),
}


def study(model: ViewModel, spread: Spread, people: int = PEOPLE) -> Iterator[Figure]:
    filmed = list(spread(_film, range(people), "Walking"))
    enrolled = enumerate(filmed[: round(ENROLLED_SHARE * people)])
    gallery = {str(n): [walk for walk in walks["gallery"] if walk] for n, walks in enrolled}
    for change in CHANGES:
        probes = [(str(n), walk) for n, walks in enumerate(filmed) for walk in walks[change]]
        trials, chart = try_walks(Method(), model, gallery, probes, (RATE,)), Chart(change)
        yield from share(
            chart, "rank-1", None, [(t.person, t.rank == 1) for t in trials if t.enrolled]
        )
        yield from decisions(chart, trials, RATE)


def _film(number: int) -> dict[str, list[list[Period]]]:
    subject = Subject(number)
    return {
        name: [subject.straight(shot, way, periods, change).periods for way in HEADINGS]
        for name, (shot, change, periods) in {"gallery": Pass(), **CHANGES}.items()
    }
