"""`init` and `check`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from thermogait.service.cli import options
from thermogait.service.cli.output import emit, note


def init(
    folder: Annotated[Path, Argument(metavar="DIR", help="The folder to make.")],
    purpose: Annotated[str, Option(help="Why this site identifies people.")],
) -> None:
    """Make a site: a folder with settings and an empty database."""
    from thermogait.service.site import SETTINGS, Site

    Site.create(folder, purpose)
    note(f"Made {folder}. Add a camera to {folder / SETTINGS}, then `enroll` people and `run`.")


def check(folder: options.SiteFolder = None, as_json: options.Json = False) -> None:
    """Try the settings, cameras, clock and disk, and say what to mend."""
    from thermogait.service.checkup import findings

    failed = False
    for finding in findings(options.open_site(folder)):
        emit(finding._asdict(), as_json, f"{finding.state:8}{finding.subject}: {finding.detail}")
        failed |= finding.state == "failed"
    raise Exit(int(failed))
