"""Identities through crowded scenes, measured by py-motmetrics."""

import functools

import motmetrics
import numpy as np
import pytest

from support import film, follow
from thermogait.models.scene.geometry import Geometry, Optics
from thermogait.models.synthetic.parade import person
from thermogait.models.synthetic.projection import Projection
from thermogait.models.synthetic.walk import Route, Walk

GEOMETRY, FPS = Geometry(Optics(50, 2.5, 10), 240, 320), 15
SIZES, SEEDS = (2, 4, 6), range(12)


def crowd(seed, size):
    rng = np.random.default_rng(seed)
    for number in range(size):
        z, heading = rng.uniform(6, 12), rng.choice((90, 270)) + rng.uniform(-25, 25)
        route = Route(0, z, heading, 1.15 * z + 1, rng.uniform(-0.03, 0.03))
        yield Walk(person(10 * seed + number), route, rng.uniform(1, 6))


def true_boxes(walks, time):
    """Of everyone whose middle is in the picture, hidden or not."""
    for number, walk in enumerate(walks):
        if walk.start <= time < walk.end:
            at = np.array([time])
            seen = Projection(walk.figure(at), *walk.placement(at), GEOMETRY)
            rows, columns = seen.draw(0, np.zeros((240, 320), np.uint8))
            if columns.stop - columns.start > 6:
                yield number, (columns.start, rows.start, columns.stop, rows.stop)


def distance(one, other):
    """One less the overlap over the union, or NaN where that overlap is under a half."""
    shared = np.prod(np.maximum(np.minimum(one[2:], other[2:]) - np.maximum(one[:2], other[:2]), 0))
    overlap = shared / (sum((box[2] - box[0]) * (box[3] - box[1]) for box in (one, other)) - shared)
    return 1 - overlap if overlap >= 0.5 else np.nan


@functools.cache
def played(seed, size):
    walks = list(crowd(seed, size))
    return walks, follow(film(walks, GEOMETRY, FPS), GEOMETRY.optics)


@functools.cache
def scored(seed, size):
    walks, passages = played(seed, size)
    found = {}
    for number, passage in enumerate(passages):
        for seen in passage.silhouettes:
            found.setdefault(seen.time, {})[number] = seen.box
    accumulator = motmetrics.MOTAccumulator(auto_id=True)
    for time in np.arange(0, max(walk.end for walk in walks), 1 / FPS).tolist():
        truth, ours = dict(true_boxes(walks, time)), found.get(time, {})
        distances = [[distance(one, other) for other in ours.values()] for one in truth.values()]
        accumulator.update(list(truth), list(ours), distances)
    return accumulator


def walkers_in(passage, walks):
    """Whose box best fits the passage at the middle of each of its periods."""
    for period in passage.periods:
        middle = period.start + period.duration / 2
        seen = min(passage.recorded().silhouettes, key=lambda each: abs(each.time - middle))
        boxes = dict(true_boxes(walks, seen.time))
        yield min(boxes, key=lambda number: np.abs(np.subtract(boxes[number], seen.box)).sum())


def test_people_keep_their_identities():
    def idf1(sizes):
        scenes = [scored(seed, size) for seed in SEEDS for size in sizes]
        table = motmetrics.metrics.create().compute_many(
            scenes, metrics=["idf1"], generate_overall=True
        )
        print(f"IDF1 with {sizes} people: {table.idf1['OVERALL']:.3f}")
        return table.idf1["OVERALL"]

    assert idf1(SIZES) >= 0.9
    assert idf1(SIZES[-1:]) >= 0.87


@pytest.mark.parametrize("size", SIZES)
def test_no_track_has_two_peoples_periods(size):
    for walks, passages in (played(seed, size) for seed in SEEDS):
        assert all(len(set(walkers_in(passage, walks))) <= 1 for passage in passages)
