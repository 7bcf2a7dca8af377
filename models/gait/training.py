"""Learns a view model from simulated walkers, the same for the same seed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from thermogait.models.arrays import Floats
from thermogait.models.calibration import Tail
from thermogait.models.gait import fitting
from thermogait.models.gait.gallery import Enrolled, Gallery
from thermogait.models.gait.periods import Period
from thermogait.models.gait.view_model import (
    HEADING_STEP,
    HEADINGS,
    Embedding,
    ViewModel,
    features,
)
from thermogait.models.synthetic import population
from thermogait.models.synthetic.silhouettes import Damage
from thermogait.models.synthetic.walker import Walker

Spread = Callable[[Callable[[Any], Any], Sequence[Any], str], Iterable[Any]]
"""Maps a function over jobs in order, as `map` does; the text says what the work is."""

TAKES = 2  # walks of each person at each heading
HELD_OUT = 0.1  # share of people who set the floors, and do not train the maps
# Shares of a person's own scores below each floor. These are of single periods from different
# cameras and days, so far fewer whole walks fall below; but across headings, real people score
# lower than simulated ones.
FLOOR_SHARES = (0.25, 0.03)
# Look-alikes come in teams, each at one heading. Galleries of these sizes are drawn from a team.
TEAM_VIEWS = (90, 0, 45, 90, 180, 135, 75, 15, 105, 165, 60, 120)
GALLERY_SIZES = (1, 2, 3, 5, 8, 16, 32, 64)
TRIALS = 500  # strangers' walks for each team and size


def train(seed: int, people: int, spread: Spread) -> ViewModel:
    table = np.array(list(spread(partial(_at_every_heading, seed), range(people), "Walking")))
    held_out = round(HELD_OUT * people)
    model = fitting.fit(table[held_out:])
    model = replace(model, floors=_floors(model, table[:held_out]))
    team_size = min(people // 25, 2 * GALLERY_SIZES[-1])
    try_team = partial(_look_alike_scores, model, seed, team_size)
    teams = list(spread(try_team, range(len(TEAM_VIEWS)), "Calibrating"))
    tails = {size: Tail.of(np.concatenate([team[size] for team in teams])) for size in teams[0]}
    return replace(model, strangers=np.array([(n, t.knee, t.scale) for n, t in tails.items()]))


def _at_every_heading(seed: int, person: int) -> Floats:
    rng = np.random.default_rng((seed, 0, person))
    walker = Walker.random(rng)

    def one_period(heading: int) -> Period:
        while True:
            view = HEADING_STEP * (heading + rng.uniform(-0.5, 0.5)) * rng.choice((-1, 1))
            if periods := population.film_periods(
                population.on_any_day(walker, rng), view, 1.8, population.any_camera(rng),
                rng.choice(population.FRAME_RATES), Damage.random(rng), rng,
            ):  # fmt: skip
                return periods[rng.integers(len(periods))]

    periods = [one_period(heading) for heading in range(HEADINGS) for _ in range(TAKES)]
    return features(periods).astype(np.float16).reshape(HEADINGS, TAKES, -1)


def _floors(model: ViewModel, table: Floats) -> Floats:
    def at(heading: int, take: int) -> Embedding:
        return model.project(
            table[:, heading, take], np.full(len(table), float(HEADING_STEP * heading))
        )

    probes, floors = [at(heading, 1) for heading in range(HEADINGS)], []
    for heading in range(HEADINGS):
        walks = zip(*(each[:, None] for each in at(heading, 0)), strict=True)
        gallery = Gallery(model, [Enrolled([Embedding(*walk)]) for walk in walks])
        own = [gallery.score(probe).scores.diagonal() for probe in probes]
        floors.append(np.quantile(own, FLOOR_SHARES, axis=1))
    stacked = np.stack(floors, axis=1)
    return np.asarray((stacked + stacked.swapaxes(1, 2)) / 2)


def _look_alike_scores(model: ViewModel, seed: int, size: int, team: int) -> dict[int, Floats]:
    """Strangers' best scores, by gallery size, where everyone walks one path in one uniform.

    People on one site are more alike than people drawn at random, so this is the hard case.
    """
    rng = np.random.default_rng((seed, 1, team))
    leader, camera = Walker.random(rng), population.any_camera(rng)

    def film(walker: Walker) -> Embedding:
        while True:
            damage = replace(Damage.random(rng), roll=0, grow=0)
            view = TEAM_VIEWS[team]
            if seen := population.film_periods(
                walker.again(rng), view, 2.3, camera, 25, damage, rng
            ):
                return model.embed(seen)

    members = [population.look_alike(leader, rng) for _ in range(size)]
    walks = [[film(walker), film(walker)] for walker in members]
    people = [Enrolled(each) for each in walks]
    best: dict[int, list[float]] = {count: [] for count in GALLERY_SIZES if 2 * count <= size}
    for count, scores in best.items():
        while len(scores) < TRIALS:
            order = rng.permutation(size)
            gallery = Gallery(model, [people[n] for n in order[:count]])
            for stranger in order[count : count + 20]:
                walk = walks[stranger][rng.integers(2)]
                scores.append(gallery.score(walk).of_first(len(walk.headings))[0].max())
    return {count: np.array(scores) for count, scores in best.items()}
