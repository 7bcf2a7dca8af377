"""The service's decisions on a recording or a photo."""

from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from thermogait.drivers.photo import is_photo
from thermogait.models.face.finder import Detector
from thermogait.service.errors import UserError
from thermogait.service.face_kit import detector
from thermogait.service.judge import Judge, view_model
from thermogait.service.photos import every_face
from thermogait.service.recording import Recording
from thermogait.service.site import Site


class Identifier:
    def __init__(
        self, site: Site, camera: str | None, recording: Callable[..., Recording], cropped: bool
    ) -> None:
        self._site, self._camera, self._recording, self._cropped = site, camera, recording, cropped
        self.judge = Judge.of(site, view_model(site))

    @cached_property
    def _detector(self) -> Detector:
        return detector(self._site)

    def outcomes(
        self, source: str, report: Callable[[float], object]
    ) -> Iterator[dict[str, Any] | UserError]:
        """Its decisions, and last what went wrong, if anything did."""
        try:
            yield from self._decisions(source, report)
        except UserError as error:
            yield error

    def _decisions(
        self, source: str, report: Callable[[float], object]
    ) -> Iterator[dict[str, Any]]:
        judge = self.judge
        if is_photo(Path(source)):
            faces = every_face(source, self._detector, self._cropped)
            for face in sorted(faces, key=lambda face: face.place or ()):
                verdict = judge.matcher.judge_photo(face)
                more = {
                    "file": source,
                    "candidates": judge.candidates(verdict),
                    "place": face.place,
                }
                yield judge.describe(None, None, verdict) | more
            return
        for evidence, verdict in self._recording(source, report=report).verdicts(judge.matcher):
            more = {"file": source, "candidates": judge.candidates(verdict)}
            yield judge.describe(self._camera, evidence, verdict) | more
