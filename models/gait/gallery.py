"""Scoring a walk against everyone enrolled."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from thermogait.models.arrays import Floats, Ints
from thermogait.models.gait.pace import pace_scores
from thermogait.models.gait.view_model import (
    ALL_HEADINGS,
    HEADINGS,
    Embedding,
    ViewModel,
    unmirrored,
)
from thermogait.models.kernel import kernel

# An unusual walker is far from everyone, so distances are set against how unusual both sides
# are. This constant, in units of a typical squared length, keeps that from going too far.
SOFTENING = 0.5
SITE_WEIGHT = 2  # people that the whole site's average counts as, at any one heading
# The share that the site's own scatter has in the metric, reached with many times these periods.
ADAPTATION, ADAPTATION_PERIODS = 0.5, 50


class Enrolled:
    """One person's walks, reduced to a template for each walk and heading."""

    def __init__(self, walks: Sequence[Embedding]) -> None:
        self.walks = walks
        groups = [
            (heading, walk.vectors[walk.headings == heading].mean(axis=0))
            for walk in walks
            for heading in set(walk.headings.tolist())
        ]
        self.headings = np.array([heading for heading, _ in groups])
        self.templates = np.array([template for _, template in groups])
        vectors = np.concatenate([walk.vectors for walk in walks])
        self.centre = vectors.mean(axis=0)
        self.pace = np.concatenate([walk.paces for walk in walks]).mean(axis=0)
        self.deviations = vectors - self.centre


class Scores(NamedTuple):
    """For each period (row) and person: the score, and the least expected of their own walks."""

    scores: Floats
    floors: Floats

    def of_walk(self, count: int | None = None) -> tuple[Floats, Floats]:
        """The median over its periods, or the first so many (Makihara et al., eq. 4)."""
        return _median(self.scores[:count]), _median(self.floors[:count])


def _median(rows: Floats) -> Floats:
    ordered = np.sort(rows, axis=0)
    return (ordered[len(rows) // 2] + ordered[(len(rows) - 1) // 2]) / 2  # type: ignore[no-any-return]


class _Transformed(NamedTuple):
    """The gallery, made ready for probes at one heading."""

    maps: Floats  # (gallery heading, part, component, direction), for the probe
    centres: Floats  # (gallery heading, part, direction)
    templates: Floats  # (template, part, direction)
    rarities: Floats  # (template,)
    spreads: Floats  # (gallery heading,)
    far_floors: Floats  # (person,)


def _centres(people: Sequence[Enrolled], walked: NDArray[np.bool]) -> Floats:
    """The site's average walker at each heading, given who `walked` there: (headings, people).

    Walks in one direction share their shadows and their view of the body, so strangers who go
    the same way look more alike. Where few people tell, the whole site's average fills in, and
    behind that the simulator's, which is zero.
    """
    own = np.array([person.centre for person in people])
    site = own.sum(axis=0) / np.float32(len(people) + 1)
    weights = walked.astype(np.float32)
    local = np.tensordot(weights, own - site, 1)
    return np.asarray(site + local / (weights.sum(axis=1) + SITE_WEIGHT)[:, None, None])


class Gallery:
    """At least one person, under a metric adapted to how these people vary."""

    def __init__(self, model: ViewModel, people: Sequence[Enrolled], adapt: bool = True) -> None:
        self._model, self.size = model, len(people)
        walked = np.concatenate([person.headings for person in people])
        owners = np.repeat(np.arange(self.size), [len(person.headings) for person in people])
        self._covered = np.zeros((ALL_HEADINGS, self.size), bool)
        for step in (-1, 0, 1):
            self._covered[(walked + step) % ALL_HEADINGS, owners] = True
        order = np.argsort(walked, kind="stable")
        headings, self._groups, counts = np.unique(
            walked[order], return_inverse=True, return_counts=True
        )
        self._headings = unmirrored(headings)
        self._owners = owners[order]
        templates = np.concatenate([person.templates for person in people])[order]
        self._templates = np.split(templates.transpose(1, 0, 2), np.cumsum(counts)[:-1], axis=1)
        self._centres = adapt * _centres(people, self._covered[headings])
        deviations = np.concatenate([person.deviations for person in people]).transpose(1, 0, 2)
        self._paces = np.array([person.pace for person in people]).T.copy()
        self._scatter = deviations.transpose(0, 2, 1) @ deviations
        free = deviations.shape[1] - self.size
        self._adaptation = adapt * ADAPTATION * free / (free + ADAPTATION_PERIODS)
        self._transformed: dict[int, _Transformed] = {}

    def prepare(self) -> None:
        """Transform the gallery to every heading now, and not when each is first needed."""
        for heading in range(HEADINGS):
            self._at(heading)

    def score(self, probe: Embedding) -> Scores:
        """Each period's best score among each person's templates (Makihara et al., eq. 3)."""
        scores, floors = np.empty((2, len(probe.headings), self.size), np.float32)
        for n, heading in enumerate(unmirrored(probe.headings).tolist()):
            at = self._at(heading)
            seen = (probe.vectors[n, :, None] @ at.maps)[:, :, 0] - at.centres
            best_scores(
                seen, at.templates, at.rarities, at.spreads, self._groups, self._owners, scores[n]
            )
            floors[n] = np.where(
                self._covered[probe.headings[n]], self._model.near_floor, at.far_floors
            )
        return Scores(scores + pace_scores(probe.paces, self._paces), floors)

    def covers(self, probe: Embedding) -> NDArray[np.bool]:
        """For each person, whether they were enrolled near most of the probe's headings."""
        return np.asarray(self._covered[probe.headings].mean(axis=0) > 0.5)

    def _at(self, heading: int) -> _Transformed:
        if heading not in self._transformed:
            self._transformed[heading] = self._transform(heading)
        return self._transformed[heading]

    def _transform(self, heading: int) -> _Transformed:
        model = self._model
        ours, theirs = model.maps[self._headings, heading], model.maps[heading, self._headings]
        ours, theirs = ours.astype(np.float32), theirs.astype(np.float32)
        if self._adaptation:
            whitener = self._whitener(ours)
            ours, theirs = ours @ whitener, theirs @ whitener
        centres = self._centres[:, :, None] @ ours
        centres[abs(self._headings - heading) > 2] /= 2  # it says less of probes from elsewhere
        moved = [each @ ours[n] - centres[n] for n, each in enumerate(self._templates)]
        templates = np.ascontiguousarray(np.concatenate(moved, axis=1).transpose(1, 0, 2))
        rarities = np.prod(np.einsum("tpd,tpd->tp", templates, templates) + SOFTENING, axis=1)
        floors = np.full(self.size, -np.inf, np.float32)
        np.maximum.at(floors, self._owners, model.far_floors[heading, self._headings][self._groups])
        spreads = model.spreads[heading, self._headings]
        return _Transformed(theirs, centres[:, :, 0], templates, rarities, spreads, floors)

    def _whitener(self, maps: Floats) -> Floats:
        """Shrinks the directions in which this site's people differ from themselves."""
        scatter = maps.swapaxes(2, 3) @ self._scatter @ maps
        size = scatter.shape[-1]
        scatter *= size / (np.trace(scatter, axis1=2, axis2=3)[..., None, None] + 1e-9)
        blend = self._adaptation * scatter + (1 - self._adaptation) * np.eye(size, dtype=np.float32)
        return np.linalg.inv(np.linalg.cholesky(blend)).swapaxes(2, 3)


@kernel
def best_scores(
    seen: Floats, templates: Floats, rarities: Floats, spreads: Floats,
    groups: Ints, owners: Ints, scores: Floats,
) -> None:  # fmt: skip
    """A template scores the sum over parts of log(distance expected of a stranger / distance)."""
    _, parts, directions = templates.shape
    own = np.ones(len(seen))
    for group in range(len(seen)):
        for part in range(parts):
            length = SOFTENING
            for n in range(directions):
                length += seen[group, part, n] * seen[group, part, n]
            own[group] *= length
    scores[:] = -np.inf
    for template in range(len(templates)):
        group = groups[template]
        ratio = np.sqrt(own[group] * rarities[template])
        for part in range(parts):
            distance = np.float32(1e-4)
            for n in range(directions):
                apart = seen[group, part, n] - templates[template, part, n]
                distance += apart * apart
            ratio *= 2 / (1 + SOFTENING) / distance
        scores[owners[template]] = max(scores[owners[template]], np.log(ratio) / spreads[group])
