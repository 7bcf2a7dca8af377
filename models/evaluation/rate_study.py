"""Whether `false_match_rate` holds, in small and large galleries, for short and long walks."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from thermogait.models.evaluation.figures import Figure
from thermogait.models.evaluation.methods import Method, Walks
from thermogait.models.evaluation.report import PROMISE, RATES, promise
from thermogait.models.evaluation.subjects import ARENA, Subject
from thermogait.models.evaluation.trials import Probe, Trial, try_walks
from thermogait.models.evidence import LOOKS
from thermogait.models.gait.view_model import ViewModel
from thermogait.models.spread import Spread

PEOPLE = 1000
HEADINGS = (90, 270, 0, 180)
GALLERIES = 25  # of each size, as far as there are people, so that no few people decide a figure
NEAR = replace(ARENA, distance=6.0)


def study(model: ViewModel, spread: Spread, people: int = PEOPLE) -> Iterator[Figure]:
    enrolled = list(spread(_enrol, range(people), "Enrolling"))
    strangers = {
        "short walks": list(spread(_short, range(people, 5 * people), "Walking")),
        "three laps": list(spread(_long, range(5 * people, 6 * people), "Walking laps")),
    }
    for length, probes in strangers.items():
        chart = replace(PROMISE, title=f"Strangers named, {length}")
        for size in sorted({1, min(30, people), people}):
            count = min(GALLERIES, people // size)
            jobs = [
                (dict(enrolled[n * size : (n + 1) * size]), probes[n::count]) for n in range(count)
            ]
            done = map(partial(_try, model), jobs)
            yield from promise(chart, f"{size} enrolled", [t for trials in done for t in trials])


def _enrol(number: int) -> tuple[str, Walks]:
    subject = Subject(number)
    walks = (subject.straight(NEAR, heading).periods for heading in HEADINGS)
    return subject.name, [walk for walk in walks if walk]


def _short(number: int) -> Probe:
    return str(number), Subject(number).straight(NEAR, HEADINGS[number % len(HEADINGS)]).periods


def _long(number: int) -> Probe:
    return str(number), Subject(number).laps().periods[: LOOKS[-1]]  # no decision uses more


def _try(model: ViewModel, job: tuple[dict[str, Walks], list[Probe]]) -> list[Trial]:
    return try_walks(Method(), model, *job, RATES)
