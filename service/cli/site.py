"""`init`, `check`, `alerts test` and `nomad`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from thermogait.service.cli import options
from thermogait.service.cli.output import Failures, emit, note
from thermogait.service.errors import UsageError, UserError


def init(
    folder: Annotated[Path, Argument(metavar="DIR", help="The folder to make.")],
    purpose: Annotated[str, Option(help="Why this site identifies people.")],
) -> None:
    """Make a site: a folder with settings and an empty database."""
    from thermogait.service.site import SETTINGS, Site

    Site.create(folder, purpose)
    note(f"Made {folder}. Add a camera to {folder / SETTINGS}, then `enroll` people and `run`.")


def check(
    settings: Annotated[bool, Option("--settings", help="Try only the settings.")] = False,
    folder: options.SiteFolder = None,
    as_json: options.Json = False,
) -> None:
    """Try the settings, cameras, clock, disk and alerts, and say what to mend."""
    from thermogait.service.checkup import findings

    failed = False
    for finding in findings(options.open_site(folder), settings):
        emit(finding._asdict(), as_json, f"{finding.state:8}{finding.subject}: {finding.detail}")
        failed |= finding.state == "failed"
    raise Exit(int(failed))


def try_alerts(
    name: Annotated[str | None, Argument(metavar="NAME", help="Default: every alert.")] = None,
    folder: options.SiteFolder = None,
) -> None:
    """Send a test message, whatever the hour."""
    site = options.open_site(folder)
    alerts = {key: each for key, each in site.settings.alerts.items() if name in (None, key)}
    if not alerts:
        raise UsageError(f"There is no [alerts.{name or 'NAME'}] in site.toml.")
    from thermogait.service.sinks.alerts import send_test

    failures = Failures()
    for key, alert in alerts.items():
        with failures.noted():
            try:
                send_test(site, key, alert)
            except UserError as error:
                raise UserError(f"alerts.{key}: {error}") from None
            note(f"Sent a test of alerts.{key}.")
    failures.exit()


def nomad(
    program: Annotated[
        str, Option(metavar="PATH", help="Where thermogait is installed on every machine.")
    ] = "/opt/thermogait/bin/thermogait",
    user: Annotated[str, Option(help="Who runs it there; they must own the site.")] = "thermogait",
    folder: options.SiteFolder = None,
) -> None:
    """Make a Nomad job, and keys, for a site on several machines. Prints what to run."""
    from thermogait.service.nomad import write_job

    for words in write_job(options.open_site(folder), program, user):
        print(shlex.join(words))
