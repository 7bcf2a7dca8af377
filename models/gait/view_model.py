"""The view transformation model: how a gait seen at one heading relates to any other heading.

There are 24 headings. A walk to the left is the mirror image of one to the right, so the 13 from
0 to 180 degrees stand for them all. Each part of the body is compared by itself, so that a bag or
a lost head spoils one part and not the whole.
"""

import hashlib
import io
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from thermogait.models.arrays import Floats, Ints
from thermogait.models.gait.periods import Period
from thermogait.models.gait.spectrum import SHAPE
from thermogait.models.scene.geometry import ASSUMED_STATURE

Number = TypeVar("Number", bound=np.number[Any])

SHIPPED = Path(__file__).with_name("view_model.npz")
FORMAT = 1  # rises when the features change, since a model then has to be trained again

HEADING_STEP = 15
ALL_HEADINGS = 360 // HEADING_STEP
HEADINGS = ALL_HEADINGS // 2 + 1  # those that are not another's mirror image
_ROW = SHAPE[1] * SHAPE[2]
# Head, trunk, thighs and shins, as slices of a flattened spectrum.
PARTS = tuple(slice(top * _ROW, end * _ROW) for top, end in pairwise((0, 6, 16, 24, SHAPE[0])))


class Embedding(NamedTuple):
    """Periods in the model's coordinates."""

    vectors: Floats  # (periods, parts, components)
    headings: Ints  # of each period, as an index below ALL_HEADINGS
    paces: Floats  # (periods, 2): logarithms of the duration, and of the stride in statures

    def take(self, periods: slice) -> "Embedding":
        return Embedding(self.vectors[periods], self.headings[periods], self.paces[periods])

    def first(self, count: int) -> "Embedding":
        return self.take(slice(count))


class Samples(NamedTuple):
    """Periods as a table, one a row."""

    spectra: Floats
    views: Floats  # degrees
    paces: Floats

    @classmethod
    def of(cls, periods: Sequence[Period], dtype: type = np.float32) -> "Samples":
        spectra: Floats = np.array([period.spectrum.ravel() for period in periods], dtype)
        paces = [
            (p.duration, p.duration * p.speed / (p.stature or ASSUMED_STATURE)) for p in periods
        ]
        return cls(spectra, np.array([p.view for p in periods]), np.log(paces).astype(np.float32))


def unmirrored(headings: NDArray[Number]) -> NDArray[Number]:
    """Each heading's place among the first HEADINGS."""
    return np.asarray(np.minimum(headings, ALL_HEADINGS - headings))


@dataclass(frozen=True, eq=False)
class ViewModel:
    means: Floats  # (headings, features): the average walker
    basis: Floats  # (features, components): principal components, each part's in its own rows
    # (heading, other, part, component, direction): a period at `heading` goes through [heading,
    # other], one at `other` through [other, heading], and they meet in what the two views share.
    maps: Floats
    spreads: Floats  # (heading, other): how much strangers' raw scores vary
    # Scores that a person's own walks seldom fall below: at a heading that they were enrolled at
    # (one number), and at one that they were not (heading, other).
    near_floor: Floats
    far_floors: Floats
    strangers: Floats  # rows of gallery size, and the knee and scale of strangers' best scores

    def embed(self, periods: Sequence[Period]) -> Embedding:
        return self.project(Samples.of(periods))

    def project(self, samples: Samples) -> Embedding:
        """Take the average walker at each period's heading from it, and reduce each part."""
        places = samples.views / HEADING_STEP
        nearness = np.maximum(1 - abs(unmirrored(places)[:, None] - np.arange(HEADINGS)), 0)
        centred = samples.spectra - nearness.astype(np.float32) @ self.means
        vectors = np.stack([centred[:, part] @ self.basis[part] for part in PARTS], axis=1)
        return Embedding(vectors, np.rint(places).astype(np.int64) % ALL_HEADINGS, samples.paces)

    def to_bytes(self) -> bytes:
        arrays = {each.name: getattr(self, each.name).astype(np.float16) for each in fields(self)}
        buffer = io.BytesIO()
        np.savez(buffer, format=FORMAT, **arrays)
        return buffer.getvalue()

    @classmethod
    def load(cls, path: Path = SHIPPED) -> "ViewModel":
        with np.load(path) as stored:
            if stored["format"] != FORMAT:
                raise ValueError(f"it has format {stored['format']}, and this needs {FORMAT}")
            arrays = {each.name: stored[each.name] for each in fields(cls)}
        # The maps are most of the model, and a gallery widens the few that it uses.
        return cls(**{k: v if k == "maps" else v.astype(np.float32) for k, v in arrays.items()})

    @cached_property
    def digest(self) -> str:
        """Names the coordinates of this model's embeddings, for those who keep them."""
        return hashlib.sha256(b"%d" % FORMAT + self.means.data + self.basis.data).hexdigest()[:16]
