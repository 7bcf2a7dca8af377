"""A simulated head seen from the front: its relief and how much light its skin gives back.

Lengths are millimetres, from between the pupils: x to the picture's right, y down, z toward us.
"""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from thermogait.models.arrays import Floats
from thermogait.models.synthetic.traits import draw, trait, vary

PITCH = 1.5  # millimetres a pixel
LEFT, TOP, COLUMNS, ROWS = -105.0, -120.0, 140, 172
_X = (LEFT + PITCH * (np.arange(COLUMNS, dtype=np.float32) + 0.5))[None, :]
_Y = (TOP + PITCH * (np.arange(ROWS, dtype=np.float32) + 0.5))[:, None]


@dataclass(frozen=True)
class Looks:
    width: float = trait(75, 3.5)  # from the middle to the temple
    jaw: float = trait(2.5, 0.3)  # 2 is an oval, and more is square
    chin: float = trait(116, 5)
    roundness: float = trait(0.5, 0.05)  # less is a flatter face
    hairline: float = trait(-62, 11, 3)
    hair: float = trait(0.16, 0.06)
    skin: float = trait(0.55, 0.1, 0.02)
    shine: float = trait(0.12, 0.04, 0.03)
    eye_apart: float = trait(31.5, 1.2)
    eye_size: Floats = trait((13.5, 4.8), 0.8, 0.3)
    eye_slant: float = trait(0.04, 0.06)
    gaze: float = trait(0, 0, 1.5)
    socket: float = trait(9, 2.5)
    lid: float = trait(0.25, 0.12)
    brow_height: float = trait(-16, 2.2, 1)
    brow_arch: float = trait(0.008, 0.004, 0.001)
    brow_slant: float = trait(0.02, 0.09, 0.02)
    brow_size: Floats = trait((19, 3.6), 1.0)
    brow_shade: float = trait(0.58, 0.14)
    ridge: float = trait(4.5, 1.5)
    nose_length: float = trait(41, 2.8)
    nose_height: float = trait(21, 3)
    bridge: float = trait(8, 2.5)
    nose_width: float = trait(9, 1.1)
    wings: float = trait(14.5, 1.6, 0.4)
    cheeks: float = trait(5, 2, 0.7)
    folds: float = trait(1.2, 0.7, 0.5)
    mouth_height: float = trait(73, 3, 0.7)
    mouth_width: float = trait(25, 2.3, 1.2)
    smile: float = trait(0, 0.002, 0.002)
    lips: Floats = trait((6.5, 8.5), 1.4, 0.4)
    lip_shade: float = trait(0.22, 0.07)
    muzzle: float = trait(8, 2)
    beard: float = trait(0.0, 0.22, 0.03)
    blemishes: float = trait(0, 1)  # only a seed, for what is theirs alone

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Looks":
        return draw(cls, rng)

    def again(self, rng: np.random.Generator) -> "Looks":
        """On another day."""
        return vary(self, rng)


class Head(NamedTuple):
    relief: Floats
    albedo: Floats
    gloss: Floats
    cover: Floats  # 1 on the head, and 0 beside it


def sculpt(looks: Looks) -> Head:
    rng = np.random.default_rng(int(abs(looks.blemishes) * 2**40))
    # Nobody is symmetric, and no line of a face is a formula.
    x, y = _X + 1.1 * _field(rng, 16), _Y + 1.1 * _field(rng, 16)
    across = abs(x)
    down = np.where(y > 5, (y - 5) / (looks.chin - 5), (5 - y) / 112)
    inside = 1 - (across / looks.width) ** 2.3 - down ** np.where(y > 5, looks.jaw, 2.4)
    relief = 88 * np.maximum(inside, 0) ** looks.roundness + 0.9 * _field(rng, 9)
    albedo = 1 + 0.04 * _field(rng, 9) + 0.03 * _field(rng, 3) + 0.025 * _field(rng, 1.2)
    albedo -= 0.5 * np.maximum(_field(rng, 1.8) - 2.7, 0)  # moles
    for part in (_eyes, _nose, _mouth):
        rise, shade = part(looks, across, y)
        relief, albedo = relief + rise, albedo * shade

    whiskers = _step(y - looks.nose_length - 14 + 0.004 * across**2 * (across > 45), 5)
    albedo *= looks.skin * (1 - max(looks.beard, 0) * whiskers * (1 + 0.3 * _field(rng, 1.5)))
    opening, eyeball = _eyeballs(looks, x, y)
    albedo += opening * (eyeball - albedo)
    hair = _step(looks.hairline + 8e-5 * across**3 * (1 + across / 60) - y + 2 * _field(rng, 4), 3)
    albedo += hair * (looks.hair * (1 + 0.25 * _field(rng, 1.5)) - albedo)
    cover = _step(inside, 0.03)
    parts = (
        relief * cover,
        np.clip(albedo, 0.02, 1),
        looks.shine * (1 - hair) * (1 + opening),
        cover,
    )
    return Head(*(part.astype(np.float32) for part in parts))


def _eyes(looks: Looks, across: Floats, y: Floats) -> tuple[Floats, Floats]:
    out = across - looks.eye_apart
    brow = y - looks.brow_height - looks.brow_arch * (out - 4) ** 2 + looks.brow_slant * out
    rise = (
        looks.ridge * _bump(out + 4, brow, 30, 9)
        - looks.socket * _bump(out + 5, y + 1, 20, 13)
        + 4.5 * _bump(out, y, 12, 8)
        + looks.cheeks * _bump(out - 9, y - 33, 19, 19)
    )
    length, thickness = looks.brow_size
    hairs = np.exp(-(((out - 1) / (length + 3)) ** 4) - (brow / max(thickness, 2)) ** 2)
    crease = _bump(out, y + looks.eye_size[1] + 3 - 0.018 * out**2, 15, 1.6)
    shade = (1 - looks.brow_shade * hairs) * (1 - looks.lid * crease)
    return rise, shade * (1 - 0.22 * _bump(out + 2, y - 1, 19, 11))


def _eyeballs(looks: Looks, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Where the eyes are open, and what shows there."""
    (length, height), out = looks.eye_size, abs(x) - looks.eye_apart
    gap = height * (1 - (out / length) ** 2) - abs(y + looks.eye_slant * out)
    iris = _step(6 - np.hypot(out - np.sign(x) * looks.gaze, y), 0.7)
    lashes = _step(1 - gap, 0.6) * np.where(y < 0, 0.9, 0.45)
    return _step(gap + 0.8, 0.5), (0.55 - 0.47 * iris) * (1 - lashes)


def _nose(looks: Looks, across: Floats, y: Floats) -> tuple[Floats, Floats]:
    tip = y - looks.nose_length
    along = np.clip(y / looks.nose_length, 0, 1)
    height = (looks.bridge + along * (looks.nose_height - looks.bridge)) * _step(y + 12, 6)
    width = looks.nose_width * (1 + 0.35 * along)
    rise = height * np.exp(-((across / width) ** 2) - (np.maximum(tip, 0) / 8) ** 2)
    rise += 7 * np.exp(-((((across - looks.wings + 2) / 6.5) ** 2 + ((tip - 3) / 7) ** 2) ** 1.5))
    rise -= looks.folds * _bump(across - looks.wings - 8 - 0.45 * tip, tip - 16, 3.5, 18)
    return rise, 1 - 0.7 * _bump(across - 0.62 * looks.wings, tip - 8, 4.5, 2.4)


def _mouth(looks: Looks, across: Floats, y: Floats) -> tuple[Floats, Floats]:
    below = y - looks.mouth_height + looks.smile * across**2
    fullness = np.maximum(1 - (across / looks.mouth_width) ** 2, 0)
    upper, lower = looks.lips
    lips = _step(np.where(below < 0, upper, lower) * fullness - abs(below) - 0.3, 0.8)
    line = np.exp(-((below / 1.3) ** 2) - (across / looks.mouth_width) ** 8)
    rise = (
        looks.muzzle * _bump(across, below + 4, 30, 24)
        + 3
        * fullness
        * (
            _bump(0 * across, below + upper / 2, 1, 4.5)
            + _bump(0 * across, below - lower / 2, 1, 5)
        )
        - 2 * line
        - 3 * _bump(across, below - lower - 7, 20, 6)
        + 9 * _bump(across, y - looks.chin + 15, 22, 14)
    )
    return rise, (1 - looks.lip_shade * lips) * (1 - 0.6 * line)


def _bump(x: Floats, y: Floats, width: float, height: float) -> Floats:
    return np.asarray(np.exp(-((x / width) ** 2) - (y / height) ** 2))


def _step(distance: Floats, softness: float) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(distance / softness))


def _field(rng: np.random.Generator, grain: float) -> Floats:
    """Smooth noise of unit spread."""
    noise = cv2.GaussianBlur(
        rng.standard_normal((ROWS, COLUMNS), np.float32), (0, 0), grain / PITCH
    )
    return np.asarray((noise - noise.mean()) / noise.std())
