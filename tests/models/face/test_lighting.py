import numpy as np
import pytest

from thermogait.models.face import chip, elastic, texture
from thermogait.models.face.chip import Face
from thermogait.models.face.lighting import LightModel
from thermogait.models.face.relighting import relight
from thermogait.models.face.tensor import decompose
from thermogait.models.face.training import LAMPS
from thermogait.models.synthetic.daylight import looks_of
from thermogait.models.synthetic.head import sculpt
from thermogait.models.synthetic.portrait import Lamp, light, unshadowed, window


def core(number, lamp):
    picture = window(light(sculpt(looks_of(number)), lamp), -56, -28, 1, (128, 112))
    return (240 * picture / picture.max()).astype(np.uint8)


def cosine(one, other):
    one, other = one.ravel().astype(float), other.ravel().astype(float)
    return one @ other / np.linalg.norm(one) / np.linalg.norm(other)


def test_a_wall_casts_a_shadow_as_long_as_the_lamp_is_low():
    relief = np.zeros((8, 100))
    relief[:, 80:] = 20
    seen = unshadowed(relief, *Lamp(63.4).direction)[4]  # one up for every two across
    assert np.flatnonzero(seen < 0.5)[[0, -1]] == pytest.approx([40, 79], abs=2)


@pytest.mark.parametrize("lamp", [Lamp(-77, 10), Lamp(40, 55), Lamp(20, -25)])
def test_a_relit_photo_is_like_the_real_one_and_stays_that_person(lamp):
    model, real = LightModel.load(), core(1, lamp)
    own, other = (
        relight(model, Face.cropped(core(n, Lamp())), Face.cropped(real), 20) for n in (1, 2)
    )
    assert cosine(own, real) > max(0.97, cosine(other, real), cosine(core(1, Lamp()), real))


def test_missing_photos_cost_the_model_little():
    heads, lamps = [sculpt(looks_of(n)) for n in range(8)], LAMPS[::3]
    photos = np.array(
        [[window(light(h, lamp), -56, -28, 2, chip.GRID).ravel() for h in heads] for lamp in lamps]
    )
    present = np.random.default_rng(0).random(photos.shape[:2]) > 0.25
    present[:, 0], real = True, core(20, Lamp(50, 20))
    likenesses = []
    for given in (np.ones_like(present), present):
        model = LightModel(decompose(photos * given[..., None], given, (12, 6)), None, None)
        relit = relight(model, Face.cropped(core(20, Lamp())), Face.cropped(real), 12)
        likenesses.append(cosine(relit, real))
    assert min(likenesses) > 0.97
    assert likenesses[1] > likenesses[0] - 0.005


def test_the_kernels_agree_with_numpy():
    rng = np.random.default_rng(0)
    fields, probe = (
        rng.standard_normal((2, 2, 64, 56), "f4"),
        rng.standard_normal((2, 80, 72), "f4"),
    )
    windows = np.lib.stride_tricks.sliding_window_view(probe, (64, 56), (1, 2))[:, 2:-2, 2:-2]
    products = np.einsum("fcyx,cijyx->fijyx", fields, windows).reshape(2, 169, 8, 8, 7, 8)
    sums = elastic.correlate(fields, probe)
    assert np.allclose(sums, products.sum(axis=(3, 5)).reshape(2, 169, 56), atol=1e-3)

    expected, shifts = (
        rng.standard_normal((2, 2, 56), "f4"),
        np.mgrid[-6:7, -6:7][::-1].reshape(2, -1),
    )
    paid = sums - 0.5 * ((shifts[None, :, :, None] - expected[:, :, None]) ** 2).sum(axis=1)
    scores, chosen = elastic.best_shifts(sums, expected, 0.5)
    assert np.allclose(scores, paid.max(axis=1), atol=1e-3)
    assert np.array_equal(chosen, shifts[:, paid.argmax(axis=1)].transpose(1, 0, 2))


def test_alignment_finds_a_shift_and_a_stretch():
    grid, bend = Face.cropped(core(3, Lamp())).grid(8), np.array([[0.06, 0, -3], [0, -0.04, 2]])
    ours = texture.of_unit_power(texture.directions(chip.warped(grid, bend)[8:-8, 8:-8]))
    _, (found,) = elastic.align(ours[None], texture.of_unit_power(texture.directions(grid), 8))
    assert np.allclose(found, bend, atol=[0.025, 0.025, 0.5])
