import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import LEVEL
from thermogait.models.gait.cadence import find_period
from thermogait.models.gait.periods import cut_periods, disjoint
from thermogait.models.gait.spectrum import GRID, harmonics
from thermogait.models.gait.volume import silhouette_volume
from thermogait.models.scene.runs import paint
from thermogait.models.synthetic.parade import person
from thermogait.models.synthetic.silhouettes import Damage, film_silhouettes
from thermogait.models.synthetic.walk import Route, Walk


def silhouettes_of(route, fps=30, walker=None):
    walk = Walk(walker or person(1), route)
    return film_silhouettes(walk, LEVEL, fps, Damage(), np.random.default_rng(0))


@given(st.integers(5, 50), st.integers(0, 2**32))
def test_harmonics_are_numpys_dft(frames, seed):
    volume = np.random.default_rng(seed).random((frames, 33), np.float32)
    found = harmonics(volume, np.arange(frames) / frames, 3)
    expected = np.fft.rfft(volume, axis=0)[:3] / frames
    assert np.allclose(found[:, 0] + 1j * found[:, 1], expected, atol=1e-5)


@pytest.mark.parametrize("lean", [0, 0.06, -0.2])
def test_the_volume_agrees_with_sampling_the_mask_in_numpy(lean):
    seen = silhouettes_of(Route(0, 5, 90, 2))[9]
    outline = np.array([[seen.centre, seen.top, seen.bottom]])
    (found,) = silhouette_volume([seen], outline, np.array([lean]), GRID)

    fine, cos, sin = 8, math.cos(lean), math.sin(lean)
    cell = (seen.bottom - seen.top) / cos / GRID[0]
    down, across = (np.indices((fine * GRID[0], fine * GRID[1])) + 0.5) / fine
    down, across = cell * (down - GRID[0] / 4), cell * (across - GRID[1] / 2)
    rows = 0.75 * seen.top + 0.25 * seen.bottom + across * sin + down * cos
    mask = paint(seen.runs, np.zeros((240, 320), np.uint8), 1).astype(np.float32)
    sampled = mask[rows.astype(int), (seen.centre + across * cos - down * sin).astype(int)]
    expected = cv2.resize(sampled, GRID[::-1], interpolation=cv2.INTER_AREA)
    assert abs(found - expected).max() < 0.2
    assert abs(found - expected).mean() < 0.01


@given(st.floats(0.8, 1.5), st.sampled_from((9, 25, 60)), st.integers(0, 2**32))
def test_the_period_is_found_at_any_rate_with_frames_missing(period, fps, seed):
    rng = np.random.default_rng(seed)
    times = np.arange(0, 3.5, 1 / fps)
    times = times[rng.random(len(times)) > 0.15]
    steps = np.sin(4 * np.pi * times[:, None, None] / period + rng.uniform(0, 7, (8, 6)))
    assert find_period(times, steps.astype(np.float32))[0] == pytest.approx(period, rel=0.03)


def test_correcting_tilt_makes_a_curve_look_like_a_straight_walk(monkeypatch):
    def middle(curvature):
        seen = silhouettes_of(Route(0, 6, 0, 4.5, curvature), walker=person(1).at_pace(1.3))
        periods = cut_periods(seen, LEVEL)
        return min(periods, key=lambda p: abs((p.view + 180) % 360 - 180))

    def blemish():
        curved = middle(0.35)
        mean = curved.spectrum[:, 0]
        return abs(mean - mean[:, ::-1]).sum()  # from the front, an upright walker is symmetric

    corrected = blemish()
    monkeypatch.setattr("thermogait.models.gait.periods.apparent_lean", lambda tilt, _: 0 * tilt)
    assert corrected < 0.6 * blemish()


def test_a_walk_to_the_left_has_the_features_of_its_mirror_image():
    right = silhouettes_of(Route(0, 6, 90, 4))
    flipped = [np.column_stack((s.runs[:, 0], 320 - s.runs[:, :0:-1])) for s in right]
    left = [type(s).of(s.time, runs) for s, runs in zip(right, flipped, strict=True)]
    for ours, theirs in zip(cut_periods(right, LEVEL), cut_periods(left, LEVEL), strict=True):
        assert ours.heading == pytest.approx(360 - theirs.heading)
        assert np.allclose(ours.spectrum, theirs.spectrum, atol=1e-3)


def test_whole_periods_follow_each_other_without_gap_or_overlap():
    periods = disjoint(cut_periods(silhouettes_of(Route(0, 8, 90, 15, 0.4)), LEVEL))
    ends = [p.start + p.duration for p in periods]
    assert len(periods) > 9
    assert np.allclose([p.start for p in periods[1:]], ends[:-1])


def test_something_that_glides_has_no_gait():
    seen = silhouettes_of(Route(0, 6, 90, 4))[0]
    gliding = [type(seen).of(n / 30, seen.runs + np.int16([0, 2 * n, 2 * n])) for n in range(90)]
    assert cut_periods(gliding, LEVEL) == []
