"""`identify` and `track`."""

import sys
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from thermogait.service.cli import options
from thermogait.service.cli.described import Described, takes_recordings
from thermogait.service.cli.output import Failures, counted, decision_text, emit, note, progress
from thermogait.service.errors import UsageError, UserError

if TYPE_CHECKING:
    from thermogait.models.passage import Passage
    from thermogait.service.recording import Recording

Sources = Annotated[
    list[str], Argument(metavar="PATH", help="Videos, .npy stacks, folders of frames or photos.")
]


@takes_recordings
def identify(
    sources: Sources,
    folder: options.SiteFolder = None,
    as_json: options.Json = False,
    *,
    described: Described,
) -> None:
    """Decide who is in recordings or photos, as the service would. Stores nothing."""
    site = options.open_site(folder)
    from thermogait.service.cli.workers import in_parallel
    from thermogait.service.folders import opened
    from thermogait.service.identification import Identifier

    sources = opened(sources, described.cropped, described.of_frames)
    identifier = Identifier(site, *described.recordings(site, sources), described.cropped)
    if not identifier.judge.names:
        note("Nobody is enrolled on this site, so nobody can be named.")
    failures = Failures()
    with progress("Identifying", len(sources)) as advance:

        def here(number: int) -> Iterable[dict[str, Any] | UserError]:
            return identifier.outcomes(sources[number], partial(advance, number))

        def there(number: int) -> Iterable[dict[str, Any] | UserError]:
            return list(identifier.outcomes(sources[number], lambda share_done: None))

        for number, outcomes in enumerate(in_parallel(here, there, range(len(sources)))):
            with failures.noted():
                _print_decisions(sources[number], outcomes, as_json)
            advance(number + 1)
    failures.exit()


def _print_decisions(
    source: str, outcomes: Iterable[dict[str, Any] | UserError], as_json: bool
) -> None:
    from thermogait.drivers.photo import is_photo

    decision = None
    for decision in outcomes:
        if isinstance(decision, UserError):
            raise decision
        seen = decision["first_seen"], decision["last_seen"]
        when = "photo" if None in seen else "{:.1f}-{:.1f} s".format(*seen)
        emit(decision, as_json, f"{source}  {when:13}  {decision_text(decision)}")
    if decision is None and is_photo(Path(source)):
        note(f"{source}: no face found. If it is all face, give --cropped.")
    elif decision is None:
        _nobody_in(source, as_json)


@takes_recordings
def track(
    sources: Sources,
    masks: Annotated[
        Path | None, Option(metavar="DIR", help="Write each frame's foreground here.")
    ] = None,
    video: Annotated[
        Path | None, Option(metavar="FILE", help="Write the clip with boxes and paths drawn on.")
    ] = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the paths, headings and tilts.")
    ] = None,
    folder: options.SiteFolder = None,
    as_json: options.Json = False,
    *,
    described: Described,
) -> None:
    """Show what the tracker sees in recordings, for setting a camera up."""
    _, view = described.view(options.site_if_any(folder))
    if (masks or video) and len(sources) > 1:
        raise UsageError("--masks and --video take one recording at a time.")
    options.check_writable(video, options.VIDEO_SUFFIXES)
    options.check_writable(plot, options.PLOT_SUFFIXES)
    if masks and masks.exists() and (not masks.is_dir() or any(masks.iterdir())):
        raise UsageError(f"--masks needs a new or empty folder, and {masks} is not one.")
    for output in filter(None, (video, plot)):
        if any(output.resolve().is_relative_to(Path(source).resolve()) for source in sources):
            raise UsageError(f"{output} is part of the recording itself. Write somewhere else.")
    from thermogait.service.recording import Recording

    failures, paths = Failures(), []
    with progress("Tracking", len(sources)) as advance:
        for done, source in enumerate(sources):
            recording = Recording(source, view, described.silhouettes, partial(advance, done))
            with failures.noted():
                passages = _follow(recording, masks, as_json, keep=bool(video or plot))
                paths += [passage.periods for passage in passages]
                if video:
                    from thermogait.service.drawing import write_video

                    write_video(video, recording.frames(), passages, view.areas())
    if plot and paths:
        from thermogait.service.plots import plot_tracks

        plot_tracks(plot, paths, view.hfov)
    elif plot:
        note(f"There is no track to draw, so {plot} was not written.")
    failures.exit()


def _follow(
    recording: "Recording", masks: Path | None, as_json: bool, keep: bool
) -> "list[Passage]":
    """Print each track as it ends."""
    kept, record = [], None
    for count, (tracker, frame, _) in enumerate(recording.play(keep=True)):
        if masks and frame:
            from thermogait.service.drawing import write_mask

            masks.mkdir(parents=True, exist_ok=True)
            write_mask(masks / f"{count:06}.png", tracker.foreground, frame.pixels.shape)
        for passage in tracker.collect():
            record = _track_record(recording.source, passage)
            emit(record, as_json, _track_text(record))
            kept += [passage] if keep else []
    if record is None:
        _nobody_in(recording.source, as_json)
    return kept


def _nobody_in(source: str, as_json: bool) -> None:
    """Only for a person at a terminal; to a program, an empty scene says nothing."""
    if sys.stderr.isatty() and not as_json:
        note(f"{source}: nobody seen. If someone is there, check rotate and ignore.")


def _track_record(source: str, passage: "Passage") -> dict[str, Any]:
    from thermogait.models.gait.periods import disjoint

    periods = [
        {
            **{
                name: round(getattr(p, name), 3)
                for name in ("start", "duration", "x", "z", "speed")
            },
            "heading": round(p.heading, 1) % 360,
            "tilt": round(p.tilt, 2),
        }
        for p in disjoint(passage.periods)
    ]
    return {
        "file": source,
        "track": passage.id,
        "first_seen": round(passage.track.first_seen, 3),
        "last_seen": round(passage.track.latest.time, 3),
        "reason": None if periods else passage.flaw,
        "periods": periods,
    }


def _track_text(record: dict[str, Any]) -> str:
    what = record["reason"] or counted(len(record["periods"]), "period")
    lines = [f"{record['file']}  {record['first_seen']:.1f}-{record['last_seen']:.1f} s  {what}"]
    template = (
        "  from {start:6.2f} s for {duration:.2f} s  x {x:5.1f} m  z {z:4.1f} m  {speed:.2f} m/s"
        "  heading {heading:3.0f}  tilt {tilt:+.1f}"
    )
    return "\n".join(lines + [template.format(**period) for period in record["periods"]])
