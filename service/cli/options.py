"""Options that several commands share."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from thermogait.service.errors import UsageError

if TYPE_CHECKING:
    from thermogait.service.site import Site

SiteFolder = Annotated[
    Path | None,
    Option("--site", envvar="THERMOGAIT_SITE", metavar="DIR", help="Default: the current folder."),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object a line.")]
Yes = Annotated[bool, Option("--yes", help="Do not ask.")]
Cropped = Annotated[bool, Option("--cropped", help="The photos show the face alone.")]
Expires = Annotated[
    str | None, Option(metavar="YYYY-MM-DD", help="The last day on which they can be named.")
]
PLOT_SUFFIXES, VIDEO_SUFFIXES = (".png", ".svg", ".pdf"), (".mp4", ".mkv")


def open_site(folder: Path | None) -> "Site":
    from thermogait.service.site import Site

    return Site.at(folder or Path())


def site_if_any(folder: Path | None) -> "Site | None":
    """For commands that can do without one."""
    from thermogait.service.site import SETTINGS

    return open_site(folder) if folder or Path(SETTINGS).exists() else None


def check_writable(path: Path | None, suffixes: Sequence[str] = ()) -> None:
    """Before long work, so that its result is not lost."""
    if path is None:
        return
    parent = path.absolute().parent
    if path.is_dir() or not parent.is_dir() or not os.access(parent, os.W_OK):
        raise UsageError(f"Cannot write {path}. Name a file in a folder that you can write to.")
    if suffixes and path.suffix.lower() not in suffixes:
        raise UsageError(f"Cannot write {path}. Its name must end in {' or '.join(suffixes)}.")


def confirm(question: str, yes: bool) -> None:
    """For what cannot be undone."""
    if not yes and not sys.stdin.isatty():
        raise UsageError("This cannot be undone. Add --yes to go ahead.")
    if not yes:
        typer.confirm(f"{question} This cannot be undone", abort=True, err=True)


def check_new(path: Path) -> None:
    check_writable(path)
    if path.exists():
        raise UsageError(f"{path} exists already. Name a new file.")
