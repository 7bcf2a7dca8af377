import math

import numpy as np
import pytest

from support import LEVEL
from thermogait.models.scene.geometry import Geometry, Optics
from thermogait.models.synthetic.parade import person
from thermogait.models.synthetic.silhouettes import Damage, film_silhouettes
from thermogait.models.synthetic.walk import Route, Walk


def heights(walk, geometry):
    seen = film_silhouettes(walk, geometry, 30, Damage(), np.random.default_rng(0))
    return [each.bottom - each.top for each in seen]


def test_people_walk_at_human_speeds():
    speeds = [Walk(person(n), Route(0, 5, 90, 1)).speed for n in range(100)]
    assert 1.0 < np.mean(speeds) < 1.4
    assert 0.08 < np.std(speeds) < 0.25


def test_a_walker_is_drawn_as_tall_as_a_pinhole_camera_sees_them():
    expected = LEVEL.focal * person(3).build.stature / 6
    assert max(heights(Walk(person(3), Route(0, 6, 90, 2)), LEVEL)) == pytest.approx(
        expected, rel=0.03
    )


def test_a_high_camera_foreshortens():
    high = Geometry(Optics(50, 5.85, 45), 240, 320)
    steep = np.mean(heights(Walk(person(3), Route(0, 5, 90, 1)), high))
    level = np.mean(heights(Walk(person(3), Route(0, math.hypot(5, 5), 90, 1)), LEVEL))
    assert 0.7 < steep / level < 0.9


def test_a_walker_leans_into_the_curve():
    walk = Walk(person(1), Route(0, 6, 0, 2, curvature=0.4))
    up = walk.placement(np.array([walk.end / 2]))[1][0, 2]
    assert up[0] / up[1] == pytest.approx(walk.speed**2 * 0.4 / 9.8)
