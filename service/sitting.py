"""Enrolling from a live camera: the walks seen so far, and what speaks against each."""

import threading
from dataclasses import dataclass

import numpy as np

from thermogait.drivers.protocol import Frame
from thermogait.models.arrays import Pixels
from thermogait.models.evidence import Evidence
from thermogait.models.gait.likeness import one_walker
from thermogait.models.gait.periods import RecordedWalk, disjoint
from thermogait.models.passage import Passage
from thermogait.models.scene.runs import paint
from thermogait.models.tracker import Tracker
from thermogait.service.enrolment import Material, Terms, people_among, together
from thermogait.service.errors import UserError
from thermogait.service.face_kit import detector
from thermogait.service.judge import Judge, view_model
from thermogait.service.site import Site
from thermogait.service.store.walks import headings_of
from thermogait.service.tap import Tap

LONGEST = 600.0  # seconds


@dataclass(frozen=True)
class Sighting:
    track: str
    material: Material
    start: float
    doubt: str | None  # why it may be someone else's

    @property
    def walk(self) -> RecordedWalk:
        return self.material.walks[0]

    @property
    def periods(self) -> int:
        return len(disjoint(self.walk.periods))

    @property
    def headings(self) -> list[int]:
        return headings_of(self.walk)

    def figure(self) -> Pixels:
        """Their silhouette at its widest stride, cut out."""
        seen = max(self.walk.silhouettes, key=lambda s: (s.right - s.left) / (s.bottom - s.top))
        geometry = self.walk.geometry
        mask = paint(seen.runs, np.zeros((geometry.rows, geometry.columns), np.uint8))
        rows, columns = np.nonzero(mask)
        return mask[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


class Sitting:
    """It holds everyone who passes in memory, and stores nothing."""

    def __init__(self, site: Site, camera: str, name: str) -> None:
        self._view, self._name, self._model = site.camera(camera), name, view_model(site)
        self._judge, self._detector = Judge.of(site, self._model), detector(site)
        self._tracker: Tracker | None = None
        self._passages: list[Passage] = []

    def step(self, frame: Frame, pictures: list[Frame]) -> list[Passage]:
        """Returns the passages that ended."""
        self._tracker = self._tracker or self._view.tracker(
            frame.pixels.shape, keep=True, visible=self._view.visible, detector=self._detector
        )
        self._tracker.step(*frame)
        for picture in pictures:
            self._tracker.see(*picture)
        self._passages += (ended := self._tracker.collect())
        return ended

    def periods_in_view(self) -> int:
        passages = list(self._tracker.passages.values()) if self._tracker else []
        return sum(len(disjoint(passage.periods)) for passage in passages)

    def finish(self) -> None:
        if self._tracker:
            self._tracker.finish()
            self._passages += self._tracker.collect()

    def sightings(self) -> list[Sighting]:
        people = people_among(self._passages)
        return [
            Sighting(passage.id, material, passage.track.first_seen, self._doubt(passage, people))
            for passage in people
            if (material := Material.seen_in(passage)).walks[0].periods
        ]

    def of_one_person(self, sightings: list[Sighting]) -> bool:
        return one_walker(self._model, [self._model.embed(each.walk.periods) for each in sightings])

    def _doubt(self, passage: Passage, people: list[Passage]) -> str | None:
        if any(other is not passage and together(passage, other) for other in people):
            return "someone else was in view"
        evidence = Evidence(
            passage.id, 0, 0, 0, True, passage.periods, passage.flaw, (), passage.album.faces
        )
        verdict = self._judge.matcher.judge(evidence)
        known = self._judge.names[verdict.person] if verdict and verdict.person else self._name
        return None if known == self._name else f"it is recognised as {known}"


class WatchedSitting:
    """A sitting in a thread of its own, for a page that asks how it is going."""

    def __init__(self, site: Site, camera: str, name: str, terms: Terms) -> None:
        self.name, self.terms = name, terms
        self.seen: list[Sighting] = []
        self.in_view, self.alike = 0, True
        self.ended: str | None = None  # why it is watching no longer
        self._stopped = threading.Event()
        work = Sitting(site, camera, name), Tap.of(site, camera)
        threading.Thread(target=self._watch, args=work, daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def _watch(self, sitting: Sitting, tap: Tap) -> None:
        try:
            for frame, pictures in tap.paired(LONGEST):
                if self._stopped.is_set():
                    break
                if sitting.step(frame, pictures):
                    self.seen = sitting.sightings()
                    self.alike = sitting.of_one_person([s for s in self.seen if not s.doubt])
                self.in_view = sitting.periods_in_view()
            self.ended = "Its time is up."
        except UserError as error:
            self.ended = str(error)
        self._stopped.wait(LONGEST)  # then nobody is coming back for the passers-by that we hold
        self.seen = []
