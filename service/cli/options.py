"""Options that several commands share."""

import os
import time
from collections.abc import Sequence
from datetime import date, datetime, timedelta, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from thermogait.service.errors import UsageError

if TYPE_CHECKING:
    from thermogait.service.settings import View
    from thermogait.service.site import Site

SiteFolder = Annotated[
    Path | None,
    Option("--site", envvar="THERMOGAIT_SITE", metavar="DIR", help="Default: the current folder."),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object a line.")]
Expires = Annotated[
    str | None, Option(metavar="YYYY-MM-DD", help="The last day on which they can be named.")
]
PLOT_SUFFIXES, VIDEO_SUFFIXES = (".png", ".svg", ".pdf"), (".mp4", ".mkv")

_PANEL = "The recording"
CameraName = Annotated[
    str | None,
    Option(
        "--camera", metavar="NAME", rich_help_panel=_PANEL,
        help="Take the settings below from this camera. Implied if the site has only one.",
    ),
]  # fmt: skip
Fps = Annotated[
    float | None, Option(rich_help_panel=_PANEL, help="Frame rate, for files with no timestamps.")
]
Hfov = Annotated[
    float | None,
    Option(rich_help_panel=_PANEL, help="Horizontal field of view in degrees. Default: 50."),
]
MountHeight = Annotated[
    float | None, Option(rich_help_panel=_PANEL, help="The camera's height in metres.")
]
Pitch = Annotated[
    float | None, Option(rich_help_panel=_PANEL, help="Degrees by which the camera looks down.")
]
Silhouettes = Annotated[
    bool, Option("--silhouettes", rich_help_panel=_PANEL, help="The frames are already masks.")
]


def open_site(folder: Path | None) -> "Site":
    from thermogait.service.site import Site

    return Site.at(folder or Path())


def site_if_any(folder: Path | None) -> "Site | None":
    """For commands that can do without one."""
    from thermogait.service.site import SETTINGS

    return open_site(folder) if folder or Path(SETTINGS).exists() else None


def choose_view(
    site: "Site | None", camera: str | None, **given: float | None
) -> "tuple[str | None, View]":
    """The camera that a recording is from, if known, and its settings under the given options."""
    from pydantic import ValidationError

    from thermogait.service.settings import View

    cameras = site.settings.cameras if site else {}
    if camera is None and len(cameras) == 1:
        (camera,) = cameras
    if camera is None and cameras and given["hfov"] is None:
        raise UsageError(
            f"Say which camera this is from with --camera ({', '.join(cameras)}), or give --hfov."
        )
    if camera is not None and camera not in cameras:
        raise UsageError(
            f"There is no camera {camera!r}. The site has: {', '.join(cameras) or 'none'}."
        )
    known = cameras[camera].model_dump(include=set(View.model_fields)) if camera else {}
    try:
        return camera, View(**known | {key: v for key, v in given.items() if v is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        raise UsageError(f"--{str(fault['loc'][0]).replace('_', '-')}: {fault['msg']}.") from error


def check_writable(path: Path | None, suffixes: Sequence[str] = ()) -> None:
    """Before long work, so that its result is not lost."""
    if path is None:
        return
    parent = path.absolute().parent
    if path.is_dir() or not parent.is_dir() or not os.access(parent, os.W_OK):
        raise UsageError(f"Cannot write {path}. Name a file in a folder that you can write to.")
    if suffixes and path.suffix.lower() not in suffixes:
        raise UsageError(f"Cannot write {path}. Its name must end in {' or '.join(suffixes)}.")


def end_of_day(day: str, zone: tzinfo | None) -> float:
    """The Unix time at which an --expires date is over."""
    try:
        end = datetime.combine(
            date.fromisoformat(day) + timedelta(days=1), datetime.min.time(), zone
        )
        moment = end.timestamp()
    except (ValueError, OverflowError) as error:
        raise UsageError(f"--expires {day} is not a date such as 2030-12-31.") from error
    if moment <= time.time():
        raise UsageError(f"--expires {day} is in the past.")
    return moment
