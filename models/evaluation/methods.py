"""The product's method, the same with one part taken out, and the paper's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from thermogait.models.gait.gallery import Enrolled
from thermogait.models.gait.paper import PaperGallery, paper_periods
from thermogait.models.gait.periods import Period, RecordedWalk, Steps, cut_periods
from thermogait.models.gait.view_model import HEADINGS, ViewModel
from thermogait.models.matcher import Matcher

Walks = Sequence[Sequence[Period]]


@dataclass(frozen=True)
class Method:
    paper: bool = False
    correct_tilt: bool = True
    view_model: bool = True
    adapt: bool = True

    def periods(self, walk: RecordedWalk) -> list[Period]:
        if self.paper:
            return paper_periods(walk, self.correct_tilt)
        return cut_periods(walk.silhouettes, walk.geometry, Steps(correct_tilt=self.correct_tilt))

    def enroll(
        self, model: ViewModel, people: Mapping[str, Walks], rate: float
    ) -> Matcher | PaperGallery:
        if self.paper:
            return PaperGallery(people)
        model = model if self.view_model else _side_view_only(model)
        enrolled = {name: Enrolled(list(map(model.embed, walks))) for name, walks in people.items()}
        return Matcher(model, enrolled, rate, self.adapt)


METHODS = {
    "thermogait": Method(),
    "no-tilt": Method(correct_tilt=False),
    "no-view-model": Method(view_model=False),
    "no-adaptation": Method(adapt=False),
    "paper": Method(paper=True),
}


def _side_view_only(model: ViewModel) -> ViewModel:
    """Every heading treated as if it were the side view."""
    side = HEADINGS // 2
    return replace(
        model,
        means=np.tile(model.means[side], (HEADINGS, 1)),
        maps=np.broadcast_to(model.maps[side, side], model.maps.shape),
        spreads=np.broadcast_to(model.spreads[side, side], model.spreads.shape),
    )
