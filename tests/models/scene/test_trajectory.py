import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import film, follow
from thermogait.models.gait.periods import disjoint
from thermogait.models.scene.geometry import Geometry, Optics
from thermogait.models.scene.smoothing import local_fit
from thermogait.models.synthetic.parade import person
from thermogait.models.synthetic.walk import Route, Walk


@given(st.integers(0, 2**32))
def test_local_fit_agrees_with_a_weighted_polyfit(seed):
    rng = np.random.default_rng(seed)
    times = np.sort(rng.uniform(0, 6, 120))
    values, trust = rng.normal(size=(120, 2)), rng.uniform(0.2, 1, 120)
    apart = times - times[60]
    window = np.maximum(1 - apart**2, 0) * np.sqrt(trust)
    half_turn, rate, value = np.polyfit(apart, values, 2, w=window)
    fitted = local_fit(times, values, trust, 1.0)[:, 60]
    assert np.allclose(fitted, [value, rate, 2 * half_turn], atol=1e-5)


@pytest.mark.parametrize("optics", [Optics(57), Optics(57, 3.0, 15)])
@pytest.mark.parametrize("curvature", [1 / 3, -1 / 2.5])
def test_a_lap_is_measured_in_place_heading_tilt_and_period(optics, curvature):
    radius = 1 / curvature
    walk = Walk(person(1), Route(0, 8.5 - radius, 90, 2 * math.pi * abs(radius), curvature), 1)
    (passage,) = follow(film([walk], Geometry(optics, 240, 320)), optics)
    periods = disjoint(passage.periods)
    x, z, heading = walk.place(np.array([p.start + p.duration / 2 for p in periods]))
    scale = 1 if optics.mount_height else 1.7 / walk.walker.build.stature
    seen = np.array([(p.x, p.z, p.heading, p.tilt, p.duration) for p in periods]).T
    tilt = math.degrees(math.atan(walk.speed**2 * curvature / 9.8))

    assert len(periods) >= (walk.end - walk.start) / walk.walker.gait.period - 2
    assert np.median(np.hypot(seen[0] - scale * x, seen[1] - scale * z)) < 0.3
    assert np.median(abs((seen[2] - np.degrees(heading) + 180) % 360 - 180)) < 4
    assert np.median(abs(seen[3] - tilt)) < 0.6
    assert np.median(seen[4]) == pytest.approx(walk.walker.gait.period, rel=0.02)
