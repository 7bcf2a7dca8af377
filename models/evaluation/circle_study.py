"""The paper's experiment: straight walks, and a circle with and without tilt correction."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from thermogait.models.arrays import Floats
from thermogait.models.evaluation.figures import Chart, Figure, share
from thermogait.models.evaluation.methods import METHODS, Method
from thermogait.models.evaluation.subjects import ARENA, Subject
from thermogait.models.gait.periods import Period, disjoint
from thermogait.models.gait.view_model import ViewModel
from thermogait.models.spread import Spread

PEOPLE = 40
GALLERY_HEADINGS, SECTOR, MOST_PERIODS = (0, 90, 180), 30, 6
# Each method's shares of false accepts. At the paper's 10 per cent ours has little left to miss.
MEASURES = {"paper": (0.1,), "thermogait": (0.1, 0.01)}

_Claims = list[tuple[int, Floats]]  # who walked, and their scores against everyone


def study(model: ViewModel, spread: Spread, people: int = PEOPLE) -> Iterator[Figure]:
    for name, rates in MEASURES.items():
        filmed = list(spread(partial(_film, METHODS[name]), range(people), f"Walking ({name})"))
        gallery = {str(number): walks.pop("gallery") for number, walks in enumerate(filmed)}
        scorer = METHODS[name].enroll(model, gallery, 1)
        for series in filmed[0]:
            by_heading: defaultdict[int, _Claims] = defaultdict(list)
            by_length: defaultdict[int, _Claims] = defaultdict(list)
            for who, walk in ((n, w) for n, walks in enumerate(filmed) for w in walks[series]):
                scores = scorer.period_scores(walk)
                for period, row in zip(walk, scores, strict=True):
                    by_heading[SECTOR * round(period.view / SECTOR) % 360].append((who, row))
                for count in range(1, MOST_PERIODS + 1):
                    for end in range(count, len(walk) + 1, count):
                        by_length[count].append((who, np.median(scores[end - count : end], axis=0)))
            for rate in rates:
                title = f"{name}: verified at {rate:.0%} false accepts"
                yield from _verified(Chart(title, "heading, degrees"), series, by_heading, rate)
                yield from _verified(Chart(title, "periods"), series, by_length, rate)


def _film(method: Method, number: int) -> dict[str, list[list[Period]]]:
    subject = Subject(number)
    gallery = [subject.straight(ARENA, heading, 4) for heading in GALLERY_HEADINGS * 2]
    straight = [subject.straight(ARENA, h, MOST_PERIODS + 0.5) for h in range(0, 360, SECTOR)]
    laps = subject.laps()
    walks = {
        "gallery": map(method.periods, gallery),
        "straight": map(method.periods, straight),
        "circle, corrected": [method.periods(laps)],
        "circle, not corrected": [replace(method, correct_tilt=False).periods(laps)],
    }
    return {series: [disjoint(walk) for walk in own if walk] for series, own in walks.items()}


def _verified(
    chart: Chart, series: str, groups: dict[int, _Claims], rate: float
) -> Iterator[Figure]:
    for x, claims in sorted(groups.items()):
        false: Sequence[Floats] = [np.delete(scores, who) for who, scores in claims]
        threshold = np.quantile(np.concatenate(false), 1 - rate)
        yield from share(chart, series, x, [(str(who), s[who] > threshold) for who, s in claims])
