import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from thermogait.models.scene import bodies
from thermogait.models.scene.runs import RunFinder, paint


@st.composite
def masks(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape = draw(st.integers(1, 40)), draw(st.integers(1, 40))
    return (rng.random(shape) < draw(st.sampled_from((0, 0.1, 0.4, 0.9, 1)))).astype(np.uint8)


def runs_of(mask):
    return RunFinder(*mask.shape).find(mask)


@given(masks())
def test_runs_are_those_that_numpy_finds(mask):
    edges = np.diff(np.pad(mask.astype(int), ((0, 0), (1, 1))))
    (rows, starts), (_, stops) = np.nonzero(edges > 0), np.nonzero(edges < 0)
    assert runs_of(mask).tolist() == np.column_stack((rows, starts, stops)).tolist()
    assert np.array_equal(paint(runs_of(mask), np.zeros_like(mask), 1), mask)


@given(masks())
def test_pieces_are_the_connected_components(mask):
    _, pieces = bodies.label_pieces(runs_of(mask))
    expected = [
        (left, top, left + width, top + height, area)
        for left, top, width, height, area in cv2.connectedComponentsWithStats(mask)[2][1:].tolist()
        if area >= bodies.LEAST_PIECE
    ]
    assert sorted(map(tuple, pieces[:, :5].tolist())) == sorted(expected)
    assert np.all(np.diff(pieces[:, bodies.AREA]) <= 0)


@given(masks())
def test_every_kept_run_goes_to_exactly_one_body(mask):
    runs = runs_of(mask)
    table, ordered, _ = bodies.find_bodies(runs, np.empty((0, 4)), 0)
    assert sorted(ordered.tolist()) == runs[bodies.label_pieces(runs)[0] >= 0].tolist()
    assert table[:, bodies.AREA].sum() == np.sum(ordered[:, 2] - ordered[:, 1])


def boxes_in(mask):
    return sorted(bodies.find_bodies(runs_of(mask), np.empty((0, 4)), 0)[0][:, :4].tolist())


def test_a_broken_silhouette_is_put_together():
    mask = np.zeros((140, 200), np.uint8)
    mask[10:22, 54:66] = mask[27:60, 48:72] = mask[68:110, 50:70] = mask[55:61, 78:84] = 1
    assert boxes_in(mask) == [[48, 10, 84, 110]]


def test_neighbours_and_specks_stay_apart():
    mask = np.zeros((140, 200), np.uint8)
    mask[20:120, 48:72] = mask[22:120, 80:104] = mask[8:11, 58:61] = 1
    assert boxes_in(mask) == [[48, 20, 72, 120], [58, 8, 61, 11], [80, 22, 104, 120]]
