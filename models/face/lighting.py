"""The lighting model, and a person's own basis images from one photo (Hu and Hao, eq. 13)."""

import io
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from thermogait.models.arrays import Floats, Pixels
from thermogait.models.face.chip import GRID

SHIPPED = Path(__file__).with_name("light_model.npz")
FORMAT = 1
PHOTO_BASES = 9  # that describe an enrolment photo's own light; more would explain its face away
RIDGE = 1e-3  # pulls an identity toward the mean: the squared error expected along one direction
DARK = 0.1  # of a photo's mean; where it is darker, its ratio to the model is mostly noise


class Likeness(NamedTuple):
    """One photo as the model sees it."""

    identity: Floats  # starts with 1, for the mean face
    explained: Floats  # the model's picture of them under the photo's light, in the photo's levels
    detail: Floats  # the photo over that, which is what is theirs alone


@dataclass(frozen=True)
class LightModel:
    tensor: Floats  # (identity direction, lighting basis, pixel); the first direction is the mean
    cohort: Pixels  # chips of simulated people, who stand in where few are enrolled
    strangers: Floats  # the knee and scale of the lead that simulated strangers get

    @classmethod
    def load(cls, path: Path = SHIPPED) -> "LightModel":
        with np.load(path) as stored:
            if stored["light_format"] != FORMAT or stored["tensor"].shape[2] != GRID[0] * GRID[1]:
                raise ValueError("it has another format")
            return cls(stored["tensor"].astype(np.float32), stored["cohort"], stored["strangers"])

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        np.savez_compressed(
            buffer, light_format=FORMAT, tensor=self.tensor.astype(np.float16),
            cohort=self.cohort, strangers=self.strangers,
        )  # fmt: skip
        return buffer.getvalue()

    @property
    def bases(self) -> int:
        return int(self.tensor.shape[1])

    def likeness(self, photo: Floats) -> Likeness:
        """Its light and its identity are solved for in turn."""
        scale = float(np.linalg.norm(photo)) + 1e-6
        pixels, count = photo.ravel() / scale, len(self.tensor)
        # All that the least squares need is in these, so the loop touches no pixel.
        gram, seen = self._gram, self._few @ pixels
        identity, ridge = np.eye(count)[0], RIDGE * np.eye(count - 1)
        for _ in range(3):
            light = np.linalg.solve(
                np.einsum("i,iajb,j->ab", identity, gram, identity), identity @ seen
            )
            own = np.einsum("a,iajb,b->ij", light, gram, light)
            identity[1:] = np.linalg.solve(own[1:, 1:] + ridge, (seen @ light)[1:] - own[1:, 0])
        weights = np.outer(scale * identity, light).astype(np.float32)
        explained = np.maximum(np.tensordot(weights, self._few, 2), 0).reshape(GRID)
        return Likeness(identity.astype(np.float32), explained, detail(photo, explained))

    def shapes(self, identity: Floats, bases: int) -> Floats:
        """The model's basis images of that identity, (bases, pixels), as yet without detail."""
        return np.asarray(identity @ self.tensor[:, :bases].reshape(len(identity), -1)).reshape(
            bases, -1
        )

    @cached_property
    def _few(self) -> Floats:
        return np.ascontiguousarray(self.tensor[:, :PHOTO_BASES])

    @cached_property
    def _gram(self) -> Floats:
        flat = self._few.reshape(-1, self._few.shape[2]).astype(np.float64)
        return (flat @ flat.T).reshape(*self._few.shape[:2] * 2)


def detail(photo: Floats, explained: Floats) -> Floats:
    dark = DARK * photo.mean() + 1e-6
    return np.asarray((photo + dark) / (explained + dark), np.float32)


def fit_light(bases: Floats, probe: Floats, weights: Floats) -> Floats:
    """How much of each basis image gives the probe, by weighted least squares."""
    weighted = bases * weights
    gram = (weighted @ bases.T).astype(np.float64)
    gram += np.diag(1e-6 * np.diag(gram) + 1e-12)  # for bases that are all but the same
    return np.linalg.solve(gram, weighted @ probe).astype(np.float32)
