"""Scoring a face against everyone enrolled: a short list, alignment, then relighting."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from thermogait.models.arrays import Floats
from thermogait.models.face import texture
from thermogait.models.face.chip import (
    CORE,
    GRID,
    MARGIN,
    Face,
    blurred,
    resized,
    warped,
    with_margin,
)
from thermogait.models.face.elastic import align
from thermogait.models.face.embedder import Embedder
from thermogait.models.face.finder import Detector, cascade
from thermogait.models.face.lighting import LightModel, Likeness, fit_light

Method = Literal["thermogait", "no-relighting", "tan-triggs"]

ALIGNED, RELIT = 20, 8  # photos that are aligned, and people among those who are then relit
RIVALS = 5  # runners-up whose mean is the level that a lead is measured from
USUAL_LEVEL = 0.2  # above it the faces share much, and strangers' scores spread in proportion
GUIDES = 3  # photos whose alignment says how the probe should have been cut out
BASES = 12  # more would fit the probe's face as well as its light
FILL = 1.5  # of the photo's own light, kept so that the model's deep shadows hide no detail
EDGE = 8.0  # a predicted shadow's edge this many times the usual power halves a pixel's power
# By how much real strangers outscore our simulated ones against a real face, at the most.
COHORT_HANDICAP = 0.05
# The spread of strangers' scores, and the least that is assumed of an embedder's cosines.
SPREAD, LEAST_COSINE_SPREAD = 0.024, 0.1
_INSIDE = np.s_[:, MARGIN:-MARGIN, MARGIN:-MARGIN]


@dataclass(frozen=True)
class FaceKit:
    """What faces are found and compared with."""

    light: LightModel
    detector: Detector = cascade
    embedder: Embedder | None = None
    method: Method = "thermogait"


class FaceGallery:
    """At least one person, each with at least one photo."""

    def __init__(self, kit: FaceKit, people: Sequence[Sequence[Face]]) -> None:
        self._kit, self.size = kit, len(people)
        self._describe = texture.tan_triggs if kit.method == "tan-triggs" else texture.directions
        stand_ins = [[Face(chip, 0)] for chip in kit.light.cohort if len(people) < RELIT]
        everyone = [*people, *stand_ins]
        # The lead that a person's own face seldom falls below.
        self.floor = kit.light.strangers[0] - COHORT_HANDICAP * max(1 - (self.size - 1) / RIVALS, 0)
        faces = [face for own in everyone for face in own]
        self._owners = np.repeat(np.arange(len(everyone)), list(map(len, everyone)))
        self._grids = np.array([face.grid() for face in faces])
        self._likenesses: dict[int, Likeness] = {}
        fields, vectors = [], []
        for face in faces:
            field = self._field(face)
            fields.append(field[_INSIDE])
            vectors.append(self._vectors(face, field, (0,))[0])
        self._fields, self._rough = np.array(fields), np.array(vectors)
        self._chips = [face.chip for face in faces] if kit.embedder else []
        if kit.embedder:
            some = self._rough[: min(200, np.searchsorted(self._owners, self.size))]
            apart = (some @ some.T)[np.not_equal.outer(*[self._owners[: len(some)]] * 2)]
            self._scale = SPREAD / max(apart.std() if apart.size else 0, LEAST_COSINE_SPREAD)
        else:  # less what all faces share
            self._rough -= self._rough.mean(axis=0)
            self._rough /= np.linalg.norm(self._rough, axis=1, keepdims=True) + 1e-9

    def prepare(self) -> None:
        """Solve for every identity now, and not when each is first needed."""
        for photo in range(len(self._grids)):
            self._likeness(photo)
        self.leads(Face(self._kit.light.cohort[0], 0))

    def leads(self, face: Face, without: int | None = None) -> Floats:
        """By how much each person outscores the runners-up; 0 for those who are not among them.

        Harsh light or a small face lowers everyone's score, and a large gallery raises the best
        stranger's. Neither changes the lead that a stranger gets. `without` leaves a photo out.
        """
        face = face if self._kit.embedder else self._recut(face, without)
        field = self._field(face)
        vectors = self._vectors(face, field, texture.SHIFTS)
        listed, rough = self._short_list(vectors, without)
        scores, bends = align(self._fields[listed], field)
        order = np.argsort(-(rough[listed] if self._kit.embedder else scores), kind="stable")
        best = order[self._one_each(listed[order])]
        photos, scores, bends, grid = listed[best], scores[best], bends[best], face.grid()
        if self._kit.method == "thermogait":
            relit = [self._relit(*each, grid) for each in zip(photos.tolist(), bends, strict=True)]
            if self._kit.embedder:
                scores = self._cosines(self._kit.embedder, photos, relit, vectors[0])
            else:
                fields = [self._relit_field(*each) for each in zip(photos, relit, strict=True)]
                scores = align(np.array(fields), field)[0]
        owners = self._owners[photos]
        enrolled = owners < self.size
        rivals = np.delete(scores + COHORT_HANDICAP * ~enrolled, np.argmax(scores - 9 * ~enrolled))
        level = float(np.sort(rivals)[-RIVALS:].mean())
        leads = np.full(self.size, min(scores.min() - level, 0))
        leads[owners[enrolled]] = scores[enrolled] - level
        return np.asarray(leads / max(level / USUAL_LEVEL, 1))

    def _recut(self, face: Face, without: int | None) -> Face:
        """A finder's box is often a tenth too large or small, which is more than patches mend."""
        field = self._field(face)
        listed, _ = self._short_list(texture.rough(field, texture.SHIFTS), without)
        scores, bends = align(self._fields[listed[:RELIT]], field)
        return face.recut(np.median(bends[np.argsort(-scores)[:GUIDES]], axis=0))

    def _short_list(self, vectors: Floats, without: int | None) -> tuple[np.ndarray, Floats]:
        """The best photo of each of the likeliest people, then other photos; and rough scores."""
        rough = (self._rough @ vectors.T).max(axis=1)
        order = np.argsort(-rough, kind="stable")
        order = order[order != without]
        firsts = self._one_each(order)
        return np.concatenate((order[firsts], np.delete(order, firsts)))[:ALIGNED], rough

    def _one_each(self, photos: np.ndarray) -> np.ndarray:
        """The places of the first photos of the first few people; stand-ins only fill up."""
        owners, places = np.unique(self._owners[photos], return_index=True)
        return np.asarray(places[np.lexsort((places, owners >= self.size))][:RELIT])

    def _field(self, face: Face) -> Floats:
        return texture.of_unit_power(self._describe(face.grid(MARGIN)), MARGIN)

    def _vectors(self, face: Face, field: Floats, shifts: tuple[int, ...]) -> Floats:
        if self._kit.embedder:
            return self._kit.embedder.embed(face.chip.astype(np.float32))[None]
        return texture.rough(field, shifts)

    def _likeness(self, photo: int) -> Likeness:
        if photo not in self._likenesses:
            self._likenesses[photo] = self._kit.light.likeness(self._grids[photo])
        return self._likenesses[photo]

    def _relit(self, photo: int, bend: Floats, grid: Floats) -> Floats:
        """The person under the probe's light, as bright on average as their own photo."""
        likeness, model = self._likeness(photo), self._kit.light
        bases = model.shapes(likeness.identity, min(BASES, model.bases)) * likeness.detail.ravel()
        probe = warped(grid, bend) / (grid.mean() + 1e-6)
        light = fit_light(bases, probe.ravel(), 1 / (blurred(probe, 3).ravel() + 0.1))
        return np.asarray(np.maximum(light @ bases, 0).reshape(GRID) * self._grids[photo].mean())

    def _relit_field(self, photo: int, relit: Floats) -> Floats:
        """No model puts a shadow's edge in quite the right place, so pixels near one count less."""
        own = self._grids[photo]
        edges = blurred(np.square(texture.slopes(_shading(own, relit) + 0.1)).sum(axis=0), 1)
        trust = 1 / np.sqrt(1 + edges / (EDGE * np.median(edges[::2, ::2]) + 1e-9))
        return texture.of_unit_power(trust * texture.directions(np.hypot(relit, FILL * own)))

    def _cosines(
        self, embedder: Embedder, photos: np.ndarray, relit: list[Floats], probe: Floats
    ) -> Floats:
        cosines = []
        for photo, picture in zip(photos, relit, strict=True):
            chip = self._chips[photo]
            shading = resized(_shading(self._grids[photo], picture), chip[CORE].shape)
            cosines.append(embedder.embed(chip * with_margin(shading)) @ probe)
        return np.asarray(self._scale * np.array(cosines))


def _shading(own: Floats, relit: Floats) -> Floats:
    return np.asarray(blurred(relit, 1.5) / (blurred(own, 1.5) + 0.01 * own.mean() + 1e-6))
