import cv2
import numpy as np
import pytest

from thermogait.models.scene import background
from thermogait.models.scene.foreground import Foreground
from thermogait.models.scene.levels import fit_levels
from thermogait.models.scene.runs import paint

SHAPE = (48, 67)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(params=[np.uint8, np.uint16])
def state(request, rng):
    """A frame, and a model's mean and noise."""
    mean = rng.uniform(60, 160, SHAPE).astype(np.float32)
    frame = (mean + rng.normal(0, 12, SHAPE)).astype(request.param)
    return frame, mean, rng.uniform(1, 4, SHAPE).astype(np.float32)


def test_compare_agrees_with_numpy(state, rng):
    frame, mean, noise = state
    contrast, differs = np.empty(SHAPE, np.int16), np.empty(SHAPE, np.uint8)
    busy, sheltered = np.empty(SHAPE[0], np.int32), rng.integers(0, 2, SHAPE, np.uint8)
    background.compare(frame, mean, noise, sheltered, (1.1, -9.0), 2.0, contrast, differs, busy)
    away = abs(frame - (1.1 * mean - 9))
    threshold = background.THRESHOLD * 1.1 * np.where(sheltered, background.KEENNESS, 1)
    assert np.array_equal(differs, away > threshold * np.maximum(noise, 2))
    assert abs(contrast - away).max() <= 1
    assert np.array_equal(busy, differs.sum(axis=1) > 1)


def test_learn_agrees_with_numpy(state, rng):
    frame, mean, noise = state
    differs, sheltered = rng.random((2, *SHAPE)) < 0.3
    ages = rng.choice(np.uint8([0, 3, background.PATIENCE]), SHAPE)
    strange = differs & ~sheltered
    absorbed, flickered = (
        strange & (ages == background.PATIENCE),
        ~sheltered & (strange != (ages > 0)),
    )
    expected, step = 1.1 * mean - 9, 0.2 * ~differs * np.where(sheltered, background.SHELTER, 1)
    surprise = abs(frame - expected) - 1.1 * noise
    wanted_noise = 1.1 * noise + surprise * np.where(surprise < 0, 0.2, step)
    wanted_ages = (ages + 1) * (strange & ~absorbed)
    background.learn(
        frame,
        mean,
        noise,
        (1.1, -9.0),
        differs.view("u1"),
        ages,
        sheltered.view("u1"),
        0.2,
        background.FLICKER,
    )
    assert np.allclose(mean, expected + np.maximum(step, absorbed) * (frame - expected), atol=1e-3)
    assert np.allclose(noise, wanted_noise * background.FLICKER**flickered, atol=1e-3)
    assert np.array_equal(ages, wanted_ages)


def test_trim_halo_agrees_with_numpy(rng):
    contrast = rng.integers(0, 100, SHAPE).astype(np.int16)
    differs, mask = (contrast > 15).astype(np.uint8), np.empty(SHAPE, np.uint8)
    background.trim_halo(contrast, differs, np.ones(SHAPE[0], np.int32), mask)

    def around(picture, step):
        return [np.roll(picture, way * step, axis) for way in (1, -1) for axis in (0, 1)]

    kept = np.all(around(differs, 2), axis=0) | (
        contrast >= np.max(around(contrast, 1), axis=0) // 2
    )
    kept &= np.sum(around(differs, 1), axis=0) > 1
    assert np.array_equal(mask[2:-2, 2:-2], (differs & kept)[2:-2, 2:-2])


def test_levels_are_fitted_as_if_nobody_were_there(rng):
    mean = rng.uniform(1000, 3000, (240, 320)).astype(np.float32)
    frame = (0.8 * mean + 500 + rng.normal(0, 3, mean.shape)).astype(np.uint16)
    gain, offset = np.polyfit(mean.ravel(), frame.ravel(), 1)
    frame[40:220, 100:170] = 6000
    assert fit_levels(frame, mean)[:2] == pytest.approx((gain, offset), rel=0.01)


@pytest.mark.parametrize("contrast", [-800, 300, 2000])
def test_a_body_has_the_same_outline_at_any_contrast(rng, contrast):
    def frame(body):
        blurred = cv2.GaussianBlur(contrast * body.astype(np.float32), (0, 0), 0.7)
        return (28500 + blurred + rng.normal(0, 5, SHAPE)).astype(np.uint16)

    body = np.zeros(SHAPE, bool)
    scene = Foreground(list)
    for count in range(20):
        scene.find(frame(body), count / 30)
    body[10:40, 20:32] = True
    found = paint(scene.find(frame(body), 1), np.zeros(SHAPE, np.uint8)) > 0
    assert found[body].all()
    assert np.sum(found & ~body) <= 8
