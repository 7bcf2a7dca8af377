"""Whether walks that are about to be enrolled belong together."""

from collections.abc import Sequence

import numpy as np

from thermogait.models.gait.gallery import Enrolled, Gallery
from thermogait.models.gait.view_model import Embedding, ViewModel


def one_walker(model: ViewModel, walks: Sequence[Embedding]) -> bool:
    """False if the walks fall into groups that are plainly different people."""
    if len(walks) < 2:
        return True
    gallery = Gallery(model, [Enrolled([walk]) for walk in walks], adapt=False)
    judged = [gallery.score(walk).of_first(len(walk.headings)) for walk in walks]
    lenient = float(model.floors[1].max())
    alike = np.array([scores >= np.minimum(floors, lenient) for scores, floors in judged])
    alike |= alike.T
    reached = alike[0]
    for _ in walks:
        reached = reached | alike[reached].any(axis=0)
    return bool(reached.all())
