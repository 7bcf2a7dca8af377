"""`init`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from thermogait.service.cli.output import note


def init(
    folder: Annotated[Path, Argument(metavar="DIR", help="The folder to make.")],
    purpose: Annotated[str, Option(help="Why this site identifies people.")],
) -> None:
    """Make a site: a folder with settings and an empty database."""
    from thermogait.service.site import SETTINGS, Site

    Site.create(folder, purpose)
    note(f"Made {folder}. Add a camera to {folder / SETTINGS}, then `enroll` people and `run`.")
