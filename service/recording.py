"""Recordings through the tracker, with no sockets and as fast as the CPU allows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from thermogait.drivers.address import is_live, shown
from thermogait.drivers.protocol import ENDLESS, Driver, Frame, MissingRateError, SourceError
from thermogait.drivers.sources import read_frames
from thermogait.models.evidence import Evidence
from thermogait.models.matcher import Matcher, Verdict
from thermogait.models.passage import Passage
from thermogait.models.tracker import Tracker
from thermogait.service.errors import UsageError, UserError
from thermogait.service.settings import View

REPORT_EVERY = 64  # frames


@dataclass
class Recording:
    source: str
    view: View
    silhouettes: bool = False
    report: Callable[[float], object] = lambda share_done: None

    def frames(self) -> Iterator[Frame]:
        lengths: list[int | None] = []

        def opened(driver: Driver) -> None:
            if driver.length == ENDLESS:
                raise SourceError("it never ends. Add a number of walks, such as walks=2")
            lengths.append(driver.length)

        if is_live(self.source):
            raise UsageError(
                f"{shown(self.source)} is a live camera, and this command reads recordings. "
                "Make one with `thermogait record`."
            )
        try:
            for count, frame in enumerate(read_frames(self.source, self.view.hints(), opened)):
                yield frame
                if count % REPORT_EVERY == 0 and lengths[0]:
                    self.report(min(count / lengths[0], 1))
        except SourceError as error:
            kind = UsageError if isinstance(error, MissingRateError) else UserError
            raise kind(f"{shown(self.source)}: {error}.") from error

    def play(self, keep: bool = False) -> Iterator[tuple[Tracker, Frame | None, list[Evidence]]]:
        """Each frame with the evidence that it brought; last, with no frame, that of open tracks.

        If the recording breaks off, its open tracks still come before the error.
        """
        tracker, failure = None, None
        try:
            for frame in self.frames():
                tracker = tracker or self.view.tracker(frame.pixels.shape, self.silhouettes, keep)
                yield tracker, frame, tracker.step(*frame)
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


def clips_by_person(root: Path) -> dict[str, list[str]]:
    """Each subfolder is a person. It holds their clips, or else the frames of one clip."""
    from thermogait.drivers.folder import SUFFIXES
    from thermogait.drivers.tiff import has_pages

    found = {}
    for person in filter(Path.is_dir, _entries(root)):
        entries = _entries(person)
        clips = [str(e) for e in entries if e.suffix.lower() not in SUFFIXES or has_pages(e)]
        found[person.name] = clips or [str(person)]
    if not found:
        raise UserError(f"{root} has no subfolders. Make one for each person, named after them.")
    return found


def _entries(folder: Path) -> list[Path]:
    """All but what file managers and archivers leave behind."""
    litter = ("thumbs.db", "desktop.ini", "__macosx", ".")
    return sorted(each for each in folder.iterdir() if not each.name.lower().startswith(litter))
