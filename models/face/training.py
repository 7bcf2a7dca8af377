"""The shipped lighting model, learnt from our own rendered heads."""

from dataclasses import replace
from functools import partial

import numpy as np

from thermogait.models.arrays import Floats
from thermogait.models.calibration import Tail
from thermogait.models.face import chip
from thermogait.models.face.chip import Face
from thermogait.models.face.finder import faces_in
from thermogait.models.face.gallery import FaceGallery, FaceKit
from thermogait.models.face.lighting import LightModel
from thermogait.models.face.tensor import decompose
from thermogait.models.spread import Spread
from thermogait.models.synthetic.head import Looks, sculpt
from thermogait.models.synthetic.portrait import Lamp, light, photograph, window

HEADS, RANKS = 100, (30, 16)
ENROLLED, STRANGERS, COHORT = 100, 600, 48
LAMPS = [
    Lamp(azimuth, elevation)
    for elevation in (-35, -15, 0, 20, 45, 65)
    for azimuth in (-120, -95, -70, -50, -30, -12, 0, 12, 30, 50, 70, 95, 120)
    if elevation < 60 or abs(azimuth) in (0, 50, 120)
]


def train(seed: int, spread: Spread, heads: int = HEADS) -> LightModel:
    photos = np.array(list(spread(partial(_under_every_lamp, seed), range(heads), "Rendering")))
    tensor = decompose(photos.transpose(1, 0, 2), np.ones((len(LAMPS), heads), bool), RANKS)
    seen = spread(partial(_passer_by, seed), range(ENROLLED + STRANGERS), "Photographing")
    faces = [face for found in seen for face in found]
    cohort = np.array([_stand_in(seed, number).chip for number in range(COHORT)])
    model = LightModel(tensor, cohort, np.zeros(2))
    gallery = FaceGallery(FaceKit(model), [[face] for face in faces[:ENROLLED]])
    tail = Tail.of(np.array([gallery.leads(face).max() for face in faces[ENROLLED:]]))
    return replace(model, strangers=np.array([tail.knee, tail.scale]))


def _under_every_lamp(seed: int, number: int) -> Floats:
    head = sculpt(Looks.random(np.random.default_rng((seed, 11, number))))
    left, top = chip.CORE[1].start - chip.EYES[0], chip.CORE[0].start - chip.EYES[1]
    return np.array([window(light(head, lamp), left, top, 2, chip.GRID).ravel() for lamp in LAMPS])


def _passer_by(seed: int, number: int) -> list[Face]:
    rng = np.random.default_rng((seed, 12, number))
    lamp = Lamp.random(rng, 20 if number < ENROLLED else 70)
    return faces_in(photograph(sculpt(Looks.random(rng)), lamp, rng, rng.normal(0, 6)))[:1]


def _stand_in(seed: int, number: int) -> Face:
    """Faces that are equally coarse, or cropped equally wide, look alike. So these vary in both."""
    rng = np.random.default_rng((seed, 13, number))
    head = sculpt(Looks.random(rng))
    lit = light(head, Lamp.random(rng, 20)) * head.cover
    pixel, wide = rng.choice((2, 3, 4)), rng.choice((1, 1, 1.2, 1.35))
    shape = round(128 / pixel), round(112 / pixel)
    core = window(lit, -56 * wide, -28 * wide, pixel * wide, shape)
    return Face.cropped(np.asarray(240 * core / core.max(), np.uint8))
