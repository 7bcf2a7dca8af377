"""Recordings through the tracker, with no sockets and as fast as the CPU allows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from thermogait.drivers.address import is_live, shown
from thermogait.drivers.protocol import ENDLESS, Driver, Frame, Hints, MissingRateError, SourceError
from thermogait.drivers.sources import read_frames
from thermogait.models.evidence import Evidence
from thermogait.models.face.finder import Detector
from thermogait.models.matcher import Matcher, Verdict
from thermogait.models.passage import Passage
from thermogait.models.tracker import Tracker
from thermogait.service.errors import UsageError, UserError
from thermogait.service.settings.cameras import View, Visible

REPORT_EVERY = 64  # frames


@dataclass
class Recording:
    source: str
    view: View
    silhouettes: bool = False
    report: Callable[[float], object] = lambda share_done: None
    visible: Visible | None = None
    detector: Detector | None = None

    def frames(self) -> Iterator[Frame]:
        return _read(self.source, self.view.hints(), self.report)

    def _pictures(self) -> Iterator[Frame]:
        if self.visible:
            yield from _read(self.visible.source, self.visible.hints(), lambda share_done: None)

    def play(self, keep: bool = False) -> Iterator[tuple[Tracker, Frame | None, list[Evidence]]]:
        """Each frame with the evidence that it brought; last, with no frame, that of open tracks.

        If the recording breaks off, its open tracks still come before the error.
        """
        tracker, failure = None, None
        try:
            pictures = self._pictures()
            picture = next(pictures, None)
            for frame in self.frames():
                tracker = tracker or self.view.tracker(
                    frame.pixels.shape, self.silhouettes, keep, self.visible, self.detector
                )
                news = tracker.step(*frame)
                while picture and picture.time <= frame.time:
                    tracker.see(*picture)
                    picture = next(pictures, None)
                yield tracker, frame, news
        except UserError as error:
            failure = error
        if tracker:
            yield tracker, None, tracker.finish()
        if failure:
            raise failure

    def verdicts(self, matcher: Matcher) -> Iterator[tuple[Evidence, Verdict]]:
        for tracker, _, news in self.play():
            for evidence in news:
                if verdict := matcher.judge(evidence):
                    tracker.mark_decided(evidence.track)
                    yield evidence, verdict

    def passages(self) -> list[Passage]:
        """Everyone who passed, each with all of their silhouettes and periods."""
        return [passage for tracker, _, _ in self.play(keep=True) for passage in tracker.collect()]


def _read(source: str, hints: Hints, report: Callable[[float], object]) -> Iterator[Frame]:
    lengths: list[int | None] = []

    def opened(driver: Driver) -> None:
        if driver.length == ENDLESS:
            raise SourceError("it never ends. Add a number of walks, such as walks=2")
        lengths.append(driver.length)

    if is_live(source):
        raise UsageError(
            f"{shown(source)} is a live camera, and this command reads recordings. "
            "Make one with `thermogait record`."
        )
    try:
        for count, frame in enumerate(read_frames(source, hints, opened)):
            yield frame
            if count % REPORT_EVERY == 0 and lengths[0]:
                report(min(count / lengths[0], 1))
    except SourceError as error:
        kind = UsageError if isinstance(error, MissingRateError) else UserError
        raise kind(f"{shown(source)}: {error}.") from error
