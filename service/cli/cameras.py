"""`cameras`, `cameras test` and `record`."""

import json
import signal
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

from typer import Argument, Context, Option

from thermogait.service.cli import options
from thermogait.service.cli.output import counted, emit, note, progress
from thermogait.service.errors import UsageError, UserError

LONGEST_RECORDING = 24 * 3600  # seconds


def cameras(context: Context, as_json: options.Json = False) -> None:
    """List USB and GigE Vision cameras, with lines to paste into site.toml."""
    if context.invoked_subcommand:
        return
    found = list(_attached())
    for number, camera in enumerate(found, 1):
        section = f"camera{number}" if camera["thermal"] else "NAME.visible"
        lines = [
            f"# {camera['model']!r}, at {camera['at']}",
            f"[cameras.{section}]",
            f"source = {json.dumps(camera['source'])}",
        ]
        if camera["thermal"]:
            lines += [f"hfov = {camera['hfov']}" if camera["hfov"] else "# hfov = that of its lens"]
        emit(camera, as_json, "\n".join(lines) + "\n")
    if not found:
        note("No camera was found. RTSP cameras are not searched for: see their own settings page.")


def _attached() -> Iterator[dict[str, Any]]:
    from thermogait.drivers import gige, usb
    from thermogait.drivers.aravis import MissingAravisError
    from thermogait.drivers.usb_models import MODELS

    plugged = usb.attached()
    for camera in plugged:
        model = MODELS.get(camera.id)
        yield {
            "source": camera.address(plugged),
            "model": model.name if model else camera.product,
            "at": str(camera.node),
            "thermal": model is not None,
            "hfov": model and model.hfov,
        }
    try:
        for name, address in gige.discover():
            source = f"gige://{quote(name, safe='')}"
            yield {"source": source, "model": name, "at": address, "thermal": True, "hfov": None}
    except MissingAravisError as error:
        note(f"{error}.")


def try_camera(
    source: Annotated[str, Argument(metavar="SOURCE", help="An address, or a camera's name.")],
    seconds: Annotated[float, Option(min=1, max=600, help="How long to watch.")] = 3,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="The picture. Default: a new camera-TIME.png.")
    ] = None,
    password_file: Annotated[Path | None, Option(metavar="FILE", help="Its password.")] = None,
    fps: Annotated[float | None, Option(min=1, max=240, help="If it has no timestamps.")] = None,
    folder: options.SiteFolder = None,
    as_json: options.Json = False,
) -> None:
    """Measure a camera's size, frame rate, depth and noise, and save a picture."""
    out = (out or _new_name("camera", ".png")).absolute()
    options.check_writable(out, (".png", ".jpg"))
    if not source.strip():
        raise UsageError("SOURCE is empty. Give an address, a recording or a camera's name.")
    site = None if "/" in source or Path(source).exists() else options.site_if_any(folder)
    from thermogait.service import pictures
    from thermogait.service.probe import probe
    from thermogait.service.settings.cameras import Camera
    from thermogait.service.tap import Tap

    if site:
        if password_file or fps:
            raise UsageError("A camera of the site takes its password and rate from site.toml.")
        tap = Tap.trying(site, source)
    else:
        tap = Tap(Camera(source=source, password_file=password_file, fps=fps))
    found, last = probe(tap, seconds)
    picture = pictures.in_colour(pictures.Contrast().grey(last))
    pictures.write_private(out, pictures.encoded(picture, out.suffix))
    record = asdict(found) | {"picture": str(out), "warnings": found.warnings()}
    emit(record, as_json, "\n".join([found.text(), *found.warnings(), f"Saved {out}"]))


def record(
    camera: Annotated[str, Argument(metavar="CAMERA")],
    seconds: Annotated[float, Option(min=0.1, max=LONGEST_RECORDING, help="Ctrl-C ends it early.")],
    out: Annotated[
        Path | None, Option(metavar="FILE", help="A new .mkv file. Default: CAMERA-TIME.mkv.")
    ] = None,
    folder: options.SiteFolder = None,
    as_json: options.Json = False,
) -> None:
    """Record a camera without loss, whether or not the service is running."""
    site = options.open_site(folder)
    out = (out or _new_name(camera, ".mkv")).absolute()
    options.check_writable(out, (".mkv",))
    files = [out, out.with_suffix(".visible.mkv")] if site.camera(camera).visible else [out]
    for file in files:
        options.check_new(file)
    from thermogait.service.store.audit import Audit, local_user
    from thermogait.service.tap import Tap
    from thermogait.service.video_writer import Reel

    with site.database() as database:
        Audit(database).note(local_user(), "record", None, f"{camera}, up to {seconds:g} s")
    view, tap, interrupts = site.camera(camera), Tap.of(site, camera), []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: interrupts.append(True))
    thermal, visible = Reel(out, view.hints()), Reel(files[-1], (view.visible or view).hints())
    try:
        with closing(thermal), closing(visible), progress("Recording", seconds) as advance:
            for frame, pictures in tap.paired(seconds):
                thermal.add(frame)
                for picture in pictures:
                    visible.add(picture)
                advance(frame.time)
                if interrupts:
                    break
    except UserError as error:
        kept = f" The first {thermal.seconds:.1f} s are in {out}." if thermal.frames else ""
        raise UserError(f"{error}{kept}") from None
    if view.visible:
        note(
            f"Its visible camera is in {files[1]}."
            if visible.frames
            else "Its visible camera sent nothing."
        )
    lost = f" {counted(tap.lost, 'frame')} came broken or late." if tap.lost else ""
    result = {"file": str(out), "frames": thermal.frames, "seconds": round(thermal.seconds, 3)}
    text = f"Wrote {counted(thermal.frames, 'frame')}, {thermal.seconds:.1f} s, to {out}.{lost}"
    emit(result | {"lost": tap.lost}, as_json, text)


def pair(
    camera: Annotated[str, Argument(metavar="CAMERA")],
    out: Annotated[
        Path | None, Option(metavar="FILE", help="The picture. Default: a new pair-TIME.png.")
    ] = None,
    seconds: Annotated[float, Option(min=1, max=600, help="Wait, to walk into view.")] = 2,
    folder: options.SiteFolder = None,
) -> None:
    """Draw a camera and its visible one with a grid, to read off and check their `points`."""
    site = options.open_site(folder)
    out = (out or _new_name("pair", ".png")).absolute()
    options.check_writable(out, (".png", ".jpg"))
    if not (visible := site.camera(camera).visible):
        raise UsageError(f"There is no [cameras.{camera}.visible] in site.toml yet.")
    from thermogait.service import pictures
    from thermogait.service.drawing import draw_pair
    from thermogait.service.tap import Tap

    latest = None
    for frame, came in Tap.of(site, camera).paired(seconds):
        latest = (frame.pixels, came[-1].pixels) if came else latest
    if latest is None:
        raise UserError(f"No picture came. Try `thermogait cameras test {camera}.visible`.")
    pictures.write_private(out, pictures.encoded(draw_pair(*latest, visible.points), out.suffix))
    note(
        f"Saved {out}. Read the places of two or more things in both pictures, such as a head and "
        "hands where people pass, and set points = [[thermal x, y, visible x, y], ...]. "
        "On the right, the warm outlines should then lie on the person."
    )


def _new_name(stem: str, suffix: str) -> Path:
    return Path(f"{stem}-{time.strftime('%Y%m%d-%H%M%S')}{suffix}")
