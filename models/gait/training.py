"""Learns a view model from simulated walkers, the same for the same seed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from thermogait.models.arrays import Floats
from thermogait.models.calibration import Tail
from thermogait.models.gait.fitting import Cohort, fit
from thermogait.models.gait.gallery import Enrolled, Gallery
from thermogait.models.gait.periods import Period
from thermogait.models.gait.view_model import HEADING_STEP, HEADINGS, Embedding, Samples, ViewModel
from thermogait.models.scene.geometry import Optics
from thermogait.models.spread import Spread
from thermogait.models.synthetic.population import Shot, look_alike, on_any_day
from thermogait.models.synthetic.silhouettes import Damage
from thermogait.models.synthetic.walker import Walker

TAKES = 2  # walks of each person at each heading
HELD_OUT = 0.08  # share of people who set the floors, and do not train the maps
# The shares of a person's own walks that score below each floor. More would call more strangers
# unknown, and more staff too. Across headings, real people score lower than simulated ones.
NEAR_SHARE, FAR_SHARE = 0.05, 0.025
# Look-alikes come in teams, each at one heading. Galleries of these sizes are drawn from a team.
TEAM_VIEWS = (90, 0, 45, 90, 180, 135, 75, 15, 105, 165, 60, 120) * 2
GALLERY_SIZES = (1, 2, 3, 5, 8, 16, 32, 64)
TRIALS = 400  # strangers' walks for each team and size
REAL_HALF = 200  # real people who would weigh as much as all the simulated ones


@dataclass(frozen=True)
class Recipe:
    seed: int
    people: int
    cameras: Sequence[Optics] = ()  # none means cameras of every kind


def train(
    recipe: Recipe, spread: Spread, real: Sequence[Sequence[Sequence[Period]]] = ()
) -> ViewModel:
    """`real` holds recorded people, each as their walks, and each walk as its periods."""
    held_out, each = round(HELD_OUT * recipe.people), HEADINGS * TAKES
    seen = spread(partial(_at_every_heading, recipe), range(recipe.people), "Walking")
    samples = Samples(*map(np.concatenate, zip(*seen, strict=True)))
    rows = np.arange(held_out * each, recipe.people * each)
    cohorts = [Cohort(samples.spectra[rows[0] :], samples.views[rows[0] :], rows // each, rows)]
    if real:
        cohorts.append(_real_cohort(real, recipe.people / REAL_HALF))
    model = fit(cohorts)
    unseen = model.project(Samples(*(column[: rows[0]] for column in samples)))
    teams = list(spread(partial(_try_team, model, recipe), range(len(TEAM_VIEWS)), "Calibrating"))
    best, own = zip(*teams, strict=True)
    tails = {size: Tail.of(np.concatenate([team[size] for team in best])) for size in best[0]}
    return replace(
        model,
        near_floor=np.array(np.quantile(np.concatenate(own), NEAR_SHARE)),
        far_floors=_far_floors(model, unseen),
        strangers=np.array([(size, tail.knee, tail.scale) for size, tail in tails.items()]),
    )


def _at_every_heading(recipe: Recipe, person: int) -> Samples:
    rng = np.random.default_rng((recipe.seed, 0, person))
    walker = Walker.random(rng)

    def one_period(heading: int) -> Period:
        while True:
            view = HEADING_STEP * (heading + rng.uniform(-0.5, 0.5)) * rng.choice((-1, 1))
            shot = Shot.through(recipe.cameras, rng)
            walk = shot.crossing(on_any_day(walker, rng), view, 1.8, rng)
            if periods := shot.record(walk, Damage.random(rng), rng).periods:
                return periods[rng.integers(len(periods))]

    periods = [one_period(heading) for heading in range(HEADINGS) for _ in range(TAKES)]
    return Samples.of(periods, np.float16)


def _real_cohort(people: Sequence[Sequence[Sequence[Period]]], weight: float) -> Cohort:
    walks = [(person, walk) for person, own in enumerate(people) for walk in own]
    samples = Samples.of([period for _, walk in walks for period in walk])
    lengths = [len(walk) for _, walk in walks]
    owners = np.repeat([person for person, _ in walks], lengths)
    return Cohort(
        samples.spectra, samples.views, owners, np.repeat(range(len(walks)), lengths), weight
    )


def _far_floors(model: ViewModel, seen: Embedding) -> Floats:
    """From single periods, each on another camera and another day."""
    each, floors = HEADINGS * TAKES, []
    probes = [seen.take(slice(TAKES * heading + 1, None, each)) for heading in range(HEADINGS)]
    for heading in range(HEADINGS):
        rows = range(TAKES * heading, len(seen.headings), each)
        gallery = Gallery(model, [Enrolled([seen.take(slice(row, row + 1))]) for row in rows])
        own = [gallery.score(probe).scores.diagonal() for probe in probes]
        floors.append(np.quantile(own, FAR_SHARE, axis=1))
    return np.asarray(np.add(floors, np.transpose(floors)) / 2)


def _try_team(model: ViewModel, recipe: Recipe, team: int) -> tuple[dict[int, Floats], Floats]:
    """Strangers' best scores by gallery size, and people's own scores on any day.

    Everyone walks one path in one uniform. People on one site are more alike than people drawn at
    random, so this is the hard case.
    """
    rng = np.random.default_rng((recipe.seed, 1, team))
    leader, shot = Walker.random(rng), Shot.through(recipe.cameras, rng)
    size = min(recipe.people // 25, 2 * GALLERY_SIZES[-1])

    def film(walker: Walker) -> Embedding:
        while True:
            walk = shot.crossing(walker, TEAM_VIEWS[team], 2.3, rng)
            if periods := shot.record(walk, Damage.on_one_camera(rng), rng).periods:
                return model.embed(periods)

    members = [look_alike(leader, rng) for _ in range(size)]
    people = [Enrolled([film(walker.again(rng)) for _ in range(2)]) for walker in members]
    best: dict[int, list[float]] = {count: [] for count in GALLERY_SIZES if 2 * count <= size}
    for count, scores in best.items():
        while len(scores) < TRIALS:
            order = rng.permutation(size)
            gallery = Gallery(model, [people[n] for n in order[:count]])
            for stranger in order[count : count + 20]:
                walk = people[stranger].walks[rng.integers(2)]
                scores.append(gallery.score(walk).of_walk()[0].max())
    everyone = Gallery(model, people)
    own = [
        everyone.score(film(on_any_day(walker, rng))).of_walk()[0][place]
        for place, walker in enumerate(members)
    ]
    return {count: np.array(scores) for count, scores in best.items()}, np.array(own)
