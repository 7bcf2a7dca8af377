"""What enrolment can tell of new walks: whether they belong together, and whom they resemble."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from thermogait.models.calibration import simulated_tail
from thermogait.models.gait.gallery import Enrolled, Gallery
from thermogait.models.gait.view_model import Embedding, ViewModel


def one_walker(model: ViewModel, walks: Sequence[Embedding]) -> bool:
    """False if the walks fall into groups that are plainly different people."""
    if len(walks) < 2:
        return True
    gallery = Gallery(model, [Enrolled([walk]) for walk in walks], adapt=False)
    judged = [gallery.score(walk).of_walk() for walk in walks]
    # Far below the gallery's own floor, since a refusal here must be beyond doubt.
    lenient = simulated_tail(model, 1).knee
    alike = np.array([scores >= np.minimum(floors, lenient) for scores, floors in judged])
    alike |= alike.T
    reached = alike[0]
    for _ in walks:
        reached = reached | alike[reached].any(axis=0)
    return bool(reached.all())


def look_alikes(
    model: ViewModel,
    people: Mapping[str, Sequence[Embedding]],
    newcomers: Collection[str],
    rate: float,
) -> Iterator[tuple[str, str]]:
    """Each newcomer with someone else whose name one of their walks would have been given."""
    names = list(people)
    if len(names) < 2:
        return
    gallery = Gallery(model, [Enrolled(walks) for walks in people.values()])
    threshold = simulated_tail(model, len(names)).threshold(rate)
    for place, name in enumerate(names):
        if name in newcomers:
            best = np.max([gallery.score(walk).of_walk()[0] for walk in people[name]], axis=0)
            best[place] = -np.inf
            if best.max() >= threshold:
                yield name, names[int(best.argmax())]
